"""A loss and its gradients as one CUDA graph.

A batch of posts is so little work that a GPU spends most of a step waiting for Python to launch
the next kernel. A graph launches them all at once, but only for the shapes that it recorded.
"""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple

import torch
from torch import GradScaler, Tensor
from torch.nn import functional

from tse.errors import InputError
from tse.training.data.datamodule import TrainingBatch
from tse.training.devices.recorder import CudaRecorder, Recorder, Work
from tse.training.losses import gradients_of, with_gradients

Loss = Callable[[TrainingBatch], Tensor]
GraphSetting = bool | Literal["auto"]

# Of the gradients' length. In bf16, two kernels for the same sum differ by a few hundredths.
_TOLERANCE = 0.1
# Padding costs a small batch nothing, so it is given fewer shapes to record.
_SMALL_BATCH, _SMALL_BATCH_WIDTH_STEP, _WIDTH_STEP = 128, 16, 8

log = logging.getLogger("tse")


def training_loss(
    loss: Loss,
    weights: Sequence[Tensor],
    *,
    cuda_graphs: GraphSetting,
    scaler: GradScaler | None = None,
    weights_stay: bool = True,
) -> Loss:
    """`loss`, replayed from graphs if the setting and the device of its trained `weights` allow."""
    device = weights[0].device
    if cuda_graphs and device.type == "cuda" and weights_stay:
        recorder = CudaRecorder(device)
        return GraphedLoss(loss, weights, recorder, scaler, required=cuda_graphs is True)
    if cuda_graphs is True:
        log.info("trainer.cuda_graphs=true has no effect without a GPU, used alone or with DDP.")
    return loss


class _Recording(NamedTuple):
    batch: TrainingBatch  # the tensors that `replay` reads
    replay: Work


class GraphedLoss:
    """Records `loss` once for each shape of padded batch, and checks each recording's first replay.

    If that fails, it calls `loss` from then on, or raises an `InputError` if graphs are `required`.
    The gradients reach the weights by an ordinary `backward`, so DDP and loss scaling still work.
    """

    def __init__(
        self,
        loss: Loss,
        weights: Sequence[Tensor],
        recorder: Recorder,
        scaler: GradScaler | None = None,
        *,
        required: bool = False,
    ) -> None:
        self.loss, self.weights, self.recorder = loss, weights, recorder
        self.scaler, self.required = scaler, required
        self.recordings: dict[tuple[torch.Size, ...], _Recording] = {}
        self.gave_up = False
        self._loss = torch.empty((), device=weights[0].device)
        self._gradients = [torch.empty_like(weight) for weight in weights]

    def __call__(self, batch: TrainingBatch) -> Tensor:
        if self.gave_up:
            return self.loss(batch)
        regular = padded(batch)
        shapes = tuple(each.shape for each in _tensors(regular))
        if shapes not in self.recordings:
            try:
                self.recordings[shapes] = self._record(regular)
            except RuntimeError as error:
                self._give_up(str(error).partition("\n")[0])
            return self(batch)
        recording = self.recordings[shapes]
        for recorded, new in zip(_tensors(recording.batch), _tensors(regular), strict=True):
            recorded.copy_(new)
        recording.replay()
        return with_gradients(self._loss, self.weights, self._gradients)

    def _record(self, batch: TrainingBatch) -> _Recording:
        step, generator = partial(self._step, batch), self.recorder.generator
        ordinary = partial(self.recorder.rehearse, step)
        # These steps' dropout must not show: a resumed run records at other times.
        seeded = generator.get_state()
        try:
            expected, drawn = self._outcome(ordinary), generator.get_state()
            replay = self.recorder.record(step)
            generator.set_state(seeded)
            distance = (self._outcome(replay) - expected).norm()
            allowed = _TOLERANCE * expected.norm()
            if not torch.equal(generator.get_state(), drawn):
                # Outside a graph, attention over no padding takes a kernel with other dropout.
                allowed += 2 * (self._outcome(ordinary) - expected).norm()
        finally:
            generator.set_state(seeded)
        # In fp16, gradients overflow until the loss scale has settled, and show nothing.
        if allowed.isfinite() and not distance <= allowed:
            raise RuntimeError("a replay differs from an ordinary step")
        return _Recording(batch, replay)

    def _step(self, batch: TrainingBatch) -> None:
        kind = self._loss.device.type
        # A cached copy of a weight in bf16 would be stale in every replay.
        with torch.autocast(kind, enabled=torch.is_autocast_enabled(kind), cache_enabled=False):
            loss = self.loss(batch)
        gradients = gradients_of(loss, self.weights, self.scaler)
        self._loss.copy_(loss.detach())
        for kept, gradient in zip(self._gradients, gradients, strict=True):
            kept.copy_(gradient)

    def _outcome(self, step: Work) -> Tensor:
        """The step's gradients as one vector, with NaN for any that it fails to write."""
        for gradient in self._gradients:
            gradient.fill_(torch.nan)
        step()
        return torch.cat([gradient.flatten() for gradient in self._gradients])

    def _give_up(self, reason: str) -> None:
        if self.required:
            raise InputError(f"trainer.cuda_graphs=true can't record this model: {reason}")
        log.warning(f"Training without CUDA graphs, which is slower: {reason}")
        self.gave_up, self.recordings, self._gradients = True, {}, []


def padded(batch: TrainingBatch) -> TrainingBatch:
    """A copy in one of few shapes, and with the same loss: networks ignore padding."""
    posts = len(batch.labels)
    step = _SMALL_BATCH_WIDTH_STEP if posts <= _SMALL_BATCH else _WIDTH_STEP

    def pad(array: Tensor) -> Tensor:
        rows, *widths = array.shape
        # Rows that aren't posts are a table of distinct words.
        more_rows = 0 if rows == posts else (1 << rows.bit_length()) - rows
        extras = [more_rows, *(-width % step for width in widths)]
        return functional.pad(array, [side for extra in reversed(extras) for side in (0, extra)])

    inputs = {name: pad(array) for name, array in batch.inputs.items()}
    return TrainingBatch(inputs, *(targets.clone() for targets in batch[1:]))


def _tensors(batch: TrainingBatch) -> list[Tensor]:
    return [*batch.inputs.values(), *batch[1:]]
