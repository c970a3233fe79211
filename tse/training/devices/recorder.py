"""Recording a GPU's work as a CUDA graph, in a way that a process survives if it fails."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

import torch

Work = Callable[[], None]


class Recorder(Protocol):
    generator: torch.Generator  # the one that the work's dropout draws from

    def rehearse(self, work: Work) -> None:
        """Do the work in the ordinary way, which lets libraries choose their kernels."""

    def record(self, work: Work) -> Work:
        """Return what repeats the work on the same tensors, or raise a RuntimeError."""


class CudaRecorder:
    """Its graphs share their memory, so they must keep results only in tensors made beforehand."""

    def __init__(self, device: torch.device) -> None:
        self.generator: torch.Generator = torch.cuda.default_generators[device.index]
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream(device)

    def rehearse(self, work: Work) -> None:
        with self._own_stream():
            work()

    def record(self, work: Work) -> Work:
        graph, unspoilt = torch.cuda.CUDAGraph(), self.generator.clone_state()
        # In the default mode, a query by NCCL's watchdog thread would spoil the recording.
        recording = torch.cuda.graph(graph, self._pool, self._stream, "thread_local")
        try:
            with self._own_stream(), recording, _refusing_to_wait():
                work()
        except RuntimeError as error:
            # A recording that CUDA aborts leaves the generator refusing all further use, and the
            # allocator with a pointer to the graph.
            self.generator.graphsafe_set_state(unspoilt)
            _failed_graphs.append(graph)
            raise RuntimeError(str(error.__context__ or error)) from error
        return graph.replay

    @contextmanager
    def _own_stream(self) -> Iterator[None]:
        usual = torch.cuda.current_stream()
        self._stream.wait_stream(usual)
        with torch.cuda.stream(self._stream):
            yield
        usual.wait_stream(self._stream)


_failed_graphs: list[torch.cuda.CUDAGraph] = []


@contextmanager
def _refusing_to_wait() -> Iterator[None]:
    """Make `.item()` and its like raise in Python, before CUDA sees them and aborts."""
    mode = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings(action="ignore"):  # that the mode is a prototype
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode(mode)
