"""When steps are replayed and when they aren't, with a stand-in for CUDA graphs on the CPU."""

import json
from types import SimpleNamespace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from tests.helpers import SMALL
from tse.errors import InputError
from tse.training.data.datamodule import TrainingBatch
from tse.training.devices import graphs
from tse.training.devices.graphs import GraphedLoss, padded, training_loss

aten = torch.ops.aten


class Tape(TorchDispatchMode):
    """Like a CUDA graph: repeats operations on the same memory, and runs none of their Python."""

    def __init__(self):
        super().__init__()
        self.operations = []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        if operation.overloadpacket in (aten._local_scalar_dense, aten.is_nonzero, aten.nonzero):
            raise RuntimeError("called a synchronizing operation\nand more about it")
        results = operation(*arguments, **options or {})
        self.operations.append((operation, arguments, options or {}, results))
        return results

    def replay(self):
        for operation, arguments, options, results in self.operations:
            if not operation.is_view:
                detached = [each.data if torch.is_tensor(each) else each for each in arguments]
                with torch.autocast("cpu", enabled=False):
                    fresh = operation(*detached, **options)
                for kept, new in zip(tree_leaves(results), tree_leaves(fresh), strict=True):
                    if torch.is_tensor(kept) and kept.data_ptr() != new.data_ptr():
                        kept.data.copy_(new.data)


class CpuRecorder:
    generator = torch.default_generator

    def rehearse(self, work):
        work()

    def record(self, work):
        with Tape() as tape, pytest.MonkeyPatch.context() as patch:
            patch.setattr(torch.cuda, "is_current_stream_capturing", lambda: True)
            work()
        return tape.replay


def batch_of(seed, width=5):
    values = torch.randn(4, width, generator=torch.Generator().manual_seed(seed))
    return TrainingBatch({"values": values}, *torch.ones(4, 4, 1))


@pytest.fixture
def weight():
    return torch.tensor([1.0, -2.0], requires_grad=True)


def squares(weight, batch):
    return (batch.inputs["values"][..., None] * weight).square().sum()


def step(loss, weight, batch):
    return (value := loss(batch)), *torch.autograd.grad(value, weight)


@pytest.fixture
def warnings(monkeypatch):
    monkeypatch.setattr(graphs.log, "warning", (lines := []).append)
    return lines


@pytest.mark.parametrize("scaler", [None, torch.GradScaler("cpu")], ids=["plain", "loss scaling"])
def test_replays_follow_new_batches_and_new_weights(weight, warnings, scaler):
    graphed = GraphedLoss(lambda batch: squares(weight, batch), [weight], CpuRecorder(), scaler)
    for seed, width in enumerate([5, 7, 20, 3, 30]):
        batch = batch_of(seed, width)
        torch.testing.assert_close(step(graphed, weight, batch), step(graphed.loss, weight, batch))
        weight.data += 0.5
    assert (len(graphed.recordings), warnings) == (2, [])


def test_recording_leaves_dropout_as_it_would_have_been(weight):
    def loss(batch):
        return (torch.dropout(batch.inputs["values"], 0.5, True)[..., None] * weight).sum()

    graphed, outcomes = GraphedLoss(loss, [weight], CpuRecorder()), []
    for function in (graphed, graphed, loss):  # recording, only replaying, and neither
        torch.manual_seed(0)
        outcomes.append(step(function, weight, padded(batch_of(0))))
    torch.testing.assert_close(outcomes[:2], [outcomes[2]] * 2)


def reads_a_value(weight):
    return lambda batch: squares(weight, batch) * (1 + 0 * batch.labels.sum().item())


def branches_while_recording(weight):
    def loss(batch):
        is_recording = torch.cuda.is_current_stream_capturing.__name__ == "<lambda>"
        return squares(weight, batch) * (1.5 if is_recording else 1)

    return loss


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (reads_a_value, "called a synchronizing operation"),
        (branches_while_recording, "a replay differs from an ordinary step"),
    ],
)
def test_auto_falls_back_with_one_line_and_true_stops(weight, warnings, fault, reason):
    graphed = GraphedLoss(loss := fault(weight), [weight], CpuRecorder())
    for batch in (batch_of(0), batch_of(1, 20)):
        torch.testing.assert_close(step(graphed, weight, batch), step(loss, weight, batch))
    assert warnings == [f"Training without CUDA graphs, which is slower: {reason}"]
    with pytest.raises(InputError, match=reason):
        GraphedLoss(loss, [weight], CpuRecorder(), required=True)(batch_of(0))


def test_a_replay_that_does_nothing_is_caught(weight, warnings, monkeypatch):
    monkeypatch.setattr(Tape, "replay", lambda self: None)
    GraphedLoss(lambda batch: squares(weight, batch), [weight], CpuRecorder())(batch_of(0))
    assert len(warnings) == 1


@pytest.mark.parametrize(
    ("device", "setting", "weights_stay", "required"),
    [
        ("cuda", "auto", True, False),
        ("cuda", True, True, True),
        ("cuda", False, True, None),
        ("cuda", "auto", False, None),
        ("cpu", "auto", True, None),
        ("cpu", True, True, None),
    ],
)
def test_the_choice(monkeypatch, device, setting, weights_stay, required):
    monkeypatch.setattr(graphs, "CudaRecorder", lambda device: None)
    monkeypatch.setattr(graphs, "GraphedLoss", lambda *_, required: required)
    weights = [SimpleNamespace(device=torch.device(device))]
    assert training_loss(None, weights, cuda_graphs=setting, weights_stay=weights_stay) is required


@pytest.mark.parametrize("model", ["bilstm_crf", "roberta_span"])
def test_a_network_learns_from_replays_as_from_ordinary_steps(train, backbone, model, monkeypatch):
    sizes = [f"model.backbone={backbone}"] if model == "roberta_span" else SMALL
    recipe = [f"model={model}", *sizes, "loss.adversarial=0.1", "trainer.precision=32-true"]
    recipe += ["trainer.limit_train_batches=6", "optimizer.lr=0.01"]
    ways = [
        lambda loss, weights, **_: GraphedLoss(loss, weights, CpuRecorder(), required=True),
        lambda loss, weights, **_: lambda batch: loss(padded(batch)),  # for the same dropout
    ]
    losses = []
    for way in ways:
        monkeypatch.setattr("tse.training.module.training_loss", way)
        losses.append(json.loads((train(*recipe) / "history.json").read_text())[-1]["train/loss"])
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)
