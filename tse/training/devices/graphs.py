"""A loss and its gradients as one CUDA graph.

A batch of tweets is so little work that a GPU spends most of a step waiting for Python to launch
the next kernel. A graph launches them all at once, but only for the shapes that it recorded.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tse.errors import InputError
from tse.training.data.datamodule import TrainingBatch
from tse.training.devices.hardware import Hardware
from tse.training.losses import with_gradients

_WIDTH_STEP = 8


def uses_graphs(options: dict[str, Any], hardware: Hardware) -> bool:
    """From the `trainer.*` keys. fp16's changing loss scale and DDP's hooks aren't recorded."""
    if not isinstance(options["cuda_graphs"], bool):
        raise InputError("trainer.cuda_graphs must be true or false.")
    if not options["cuda_graphs"] or hardware.accelerator != "cuda":
        return False
    if hardware.devices * options["num_nodes"] > 1 or hardware.precision.startswith("16"):
        raise InputError("trainer.cuda_graphs needs a single GPU, in bf16 or fp32.")
    return True


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    arguments: list[Tensor]
    loss: Tensor


class GraphedLoss:
    """Calls `loss` only to record it, once for each shape of padded batch."""

    def __init__(self, loss: Callable[[TrainingBatch], Tensor], weights: Sequence[Tensor]) -> None:
        self.loss, self.weights = loss, weights
        self._recordings: dict[tuple[torch.Size, ...], _Recording] = {}
        # The graphs never run at once, so they can share their memory.
        self._gradients = [torch.empty_like(weight) for weight in weights]
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()

    def __call__(self, batch: TrainingBatch) -> Tensor:
        batch = padded(batch)
        arguments = [*batch.inputs.values(), *batch[1:]]
        if (shapes := tuple(each.shape for each in arguments)) not in self._recordings:
            self._recordings[shapes] = self._record(batch, arguments)
        recording = self._recordings[shapes]
        for recorded, given in zip(recording.arguments, arguments, strict=True):
            recorded.copy_(given)
        recording.graph.replay()
        return with_gradients(recording.loss, self.weights, self._gradients)

    def _record(self, batch: TrainingBatch, arguments: list[Tensor]) -> _Recording:
        graph = torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        # The rehearsal's dropout must not show: a resumed run records at other steps.
        with torch.random.fork_rng([batch.labels.device]), torch.cuda.stream(self._stream):
            self._work(batch)  # libraries choose their kernels on a first call
            try:
                with torch.cuda.graph(graph, self._pool, self._stream):
                    loss = self._work(batch)
            except RuntimeError as error:
                reason = str(error.__context__ or error).splitlines()[0]
                raise InputError(
                    f"trainer.cuda_graphs can't record this model: {reason}"
                ) from error
        torch.cuda.current_stream().wait_stream(self._stream)
        return _Recording(graph, arguments, loss)

    def _work(self, batch: TrainingBatch) -> Tensor:
        # A cached copy of a weight in bf16 would be stale in every replay.
        with torch.autocast("cuda", enabled=torch.is_autocast_enabled("cuda"), cache_enabled=False):
            loss = self.loss(batch)
        with torch.autocast("cuda", enabled=False):
            gradients = torch.autograd.grad(loss, self.weights, materialize_grads=True)
        for kept, gradient in zip(self._gradients, gradients, strict=True):
            kept.copy_(gradient)
        return loss.detach()


def padded(batch: TrainingBatch) -> TrainingBatch:
    """A copy in one of few shapes, and with the same loss: networks ignore padding."""

    def pad(array: Tensor) -> Tensor:
        rows, *widths = array.shape
        # Rows that aren't tweets are a table of distinct words.
        more_rows = 0 if rows == len(batch.labels) else (1 << rows.bit_length()) - rows
        extras = [more_rows, *(-width % _WIDTH_STEP for width in widths)]
        return functional.pad(array, [side for extra in reversed(extras) for side in (0, extra)])

    inputs = {name: pad(array) for name, array in batch.inputs.items()}
    return TrainingBatch(inputs, *(targets.clone() for targets in batch[1:]))
