import json
import signal

import numpy as np
import pytest
import torch

import tse
from tests.helpers import SMALL, metrics_of, sample
from tse import cli
from tse.training.checkpoints import LastCheckpoint, Stopped
from tse.training.data.datamodule import TrainingBatch
from tse.training.devices.graphs import training_loss

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")

GPU = "trainer.gpus=1"
GRAPHS = ["trainer.cuda_graphs=false", "trainer.cuda_graphs=true"]


def final_loss(folder):
    return json.loads((folder / "history.json").read_text())[-1]["train/loss"]


@pytest.fixture(params=["bilstm_crf", "bilstm_classifier", "roberta_span"])
def model(request, backbone):
    sizes = [f"model.backbone={backbone}"] if request.param == "roberta_span" else SMALL
    return [f"model={request.param}", *sizes]


@pytest.mark.parametrize("graphs", GRAPHS)
@pytest.mark.parametrize("precision", ["auto", "16-mixed"])
def test_mixed_precision_learns_and_answers_as_the_cpu_does(train, model, precision, graphs):
    recipe = ["trainer.max_epochs=8", "optimizer.lr=0.005", "loss.adversarial=0.1"]
    folder = train(*model, *recipe, GPU, graphs, f"trainer.precision={precision}")
    results = metrics_of(folder)
    assert results["device"] == torch.cuda.get_device_name()
    assert results["precision"].endswith("16-mixed")
    # Dropout differs between the devices. The loss falls by a third in these epochs.
    assert final_loss(folder) == pytest.approx(final_loss(train(*model, *recipe)), rel=0.05)

    texts = list(sample().text)
    on_gpu, on_cpu = (tse.load(folder, device=each).answer(texts) for each in ("cuda", "cpu"))
    np.testing.assert_allclose(on_gpu.probabilities, on_cpu.probabilities, atol=2e-3)
    assert (on_gpu.spans == on_cpu.spans).all(1).mean() > 0.99


@pytest.mark.parametrize("adversarial", [0, 0.1])
def test_cuda_graphs_take_the_same_steps(train, model, adversarial, monkeypatch):
    # Padding changes which numbers dropout draws.
    monkeypatch.setattr("torch.nn.functional.dropout", lambda input, *_, **__: input)
    attention = torch.nn.functional.scaled_dot_product_attention
    monkeypatch.setattr(
        "torch.nn.functional.scaled_dot_product_attention",
        lambda *arguments, **options: attention(*arguments, **options | {"dropout_p": 0}),
    )
    recipe = [*model, GPU, f"loss.adversarial={adversarial}", "trainer.precision=32-true"]
    recipe += ["trainer.max_epochs=3", "trainer.accumulate_grad_batches=2"]
    plain, graphed = (final_loss(train(*recipe, each)) for each in GRAPHS)
    assert graphed == pytest.approx(plain, rel=1e-3)


def test_graphs_are_the_default_and_work_under_ddp(train, model, monkeypatch):
    replay, replays = torch.cuda.CUDAGraph.replay, []
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda self: replays.append(replay(self)))
    alone = train(*model, GPU)
    assert len(replays) > metrics_of(alone)["steps"]

    monkeypatch.setenv("LOCAL_RANK", "0")
    shared = train(*model, GPU, "trainer.strategy=ddp", "trainer.cuda_graphs=true")
    torch.distributed.destroy_process_group()
    assert final_loss(shared) == pytest.approx(final_loss(alone), rel=0.01)


@pytest.mark.parametrize("graphs", GRAPHS)
def test_a_stopped_run_ends_with_the_same_weights(train, model, graphs, tmp_path, monkeypatch):
    def interrupt(self, trainer, *arguments):
        if trainer.global_step == 3:
            signal.raise_signal(signal.SIGINT)
        step_ended(self, trainer, *arguments)

    recipe = [*model, GPU, graphs, "trainer.max_epochs=2", "+trainer.deterministic=true"]
    step_ended = LastCheckpoint.on_train_batch_end
    monkeypatch.setattr(LastCheckpoint, "on_train_batch_end", interrupt)
    with pytest.raises(Stopped):
        train(*recipe, folder=tmp_path)
    monkeypatch.undo()
    resumed, uninterrupted = (
        torch.load(folder / "checkpoints" / "last.ckpt", weights_only=True)["state_dict"]
        for folder in (train(f"resume={tmp_path}", folder=tmp_path), train(*recipe))
    )
    torch.testing.assert_close(resumed, uninterrupted, rtol=0, atol=0)


def test_a_student_is_taught_on_a_gpu_and_exported(train, roberta_run, crf_run, tmp_path):
    teaching = [f"model.vectors={roberta_run}", f"teacher.models=[{roberta_run},{crf_run}]"]
    student = train("model=compact", *teaching, GPU)
    cli.main(["export", str(student), "-o", str(tmp_path / "out"), "--precision", "fp32"])
    texts = list(sample().text[:50])
    np.testing.assert_allclose(
        tse.load(tmp_path / "out").answer(texts).probabilities,
        tse.load(student, device="cuda").answer(texts).probabilities,
        atol=2e-3,
    )


@pytest.mark.parametrize(
    "wait",
    [lambda values: values.sum().item(), lambda values: torch.cuda.current_stream().query()],
    ids=["seen by torch", "seen only by CUDA"],
)
def test_training_goes_on_after_a_failed_recording(wait):
    def loss(batch):
        wait(values := torch.dropout(batch.inputs["values"], 0.5, True))
        return (values * weight).sum()

    weight = torch.ones((), device="cuda", requires_grad=True)
    ones = torch.ones(5, 4, 16, device="cuda")
    batch = TrainingBatch({"values": ones[0]}, *ones[1:])
    graphed, gradients = training_loss(loss, [weight], cuda_graphs="auto"), []
    for function in (graphed, graphed, loss):
        torch.cuda.manual_seed(0)
        gradients.append(torch.autograd.grad(function(batch), weight)[0].item())
    assert graphed.gave_up
    assert len(set(gradients)) == 1
