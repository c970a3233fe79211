"""Gathering concurrent requests into batches, behind a bounded queue.

Nothing waits for a batch to fill: the next batch is whatever arrived while the last one ran.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH_SIZE = 2048  # larger ones are hardly faster, and keep small requests waiting


class Overloaded(Exception):
    """The queue is too long, or too slow."""


class _Job(NamedTuple, Generic[Item, Result]):
    item: Item
    size: int
    deadline: float
    result: asyncio.Future[Result]


class Batcher(Generic[Item, Result]):
    def __init__(
        self, work: Callable[[Sequence[Item]], list[Result]], max_queue: int, max_wait: float
    ) -> None:
        """`work` gives a result for each item. It runs in a thread, on one batch at a time."""
        self._work, self._max_queue, self._max_wait = work, max_queue, max_wait
        self._queue: deque[_Job[Item, Result]] = deque()
        self._runner: asyncio.Task[None] | None = None
        self.queued = 0  # the sum of the waiting items' sizes

    def is_full(self, size: int = 1) -> bool:
        """An empty queue takes an item of any size, or else a large one could never be served."""
        return bool(self._queue) and (
            self.queued + size > self._max_queue or self._queue[0].deadline < time.monotonic()
        )

    def submit(self, item: Item, size: int) -> asyncio.Future[Result]:
        """Raises `Overloaded` at once if the queue is full, or later if its turn comes too late."""
        if self.is_full(size):
            raise Overloaded
        result = asyncio.get_running_loop().create_future()
        self._queue.append(_Job(item, size, time.monotonic() + self._max_wait, result))
        self.queued += size
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._run())
        return result

    async def _run(self) -> None:
        while batch := self._next_batch():
            try:
                results = await asyncio.to_thread(self._work, [job.item for job in batch])
            except Exception as error:
                for job in batch:
                    _fail(job, error)
                continue
            for job, result in zip(batch, results, strict=True):
                if not job.result.cancelled():
                    job.result.set_result(result)

    def _next_batch(self) -> list[_Job[Item, Result]]:
        batch: list[_Job[Item, Result]] = []
        size, now = 0, time.monotonic()
        while self._queue and (not batch or size + self._queue[0].size <= _BATCH_SIZE):
            job = self._queue.popleft()
            self.queued -= job.size
            if job.deadline < now:
                _fail(job, Overloaded())
            else:
                batch.append(job)
                size += job.size
        return batch


def _fail(job: _Job[Item, Result], error: Exception) -> None:
    if not job.result.cancelled():
        job.result.set_exception(error)
