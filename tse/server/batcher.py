"""Gathering concurrent requests into batches, behind a bounded queue.

No timer waits for a batch to fill: it starts as soon as no more requests are arriving.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_TURNS_TO_ARRIVE = 3  # of the event loop, to take a request from its socket to the queue


class Overloaded(Exception):
    """The queue is too long, or too slow."""


class _Job(NamedTuple, Generic[Item, Result]):
    item: Item
    size: int
    deadline: float
    result: asyncio.Future[Result]


class Batcher(Generic[Item, Result]):
    def __init__(
        self,
        work: Callable[[Sequence[Item]], list[Result]],
        *,
        max_queue: int,
        max_wait: float,
        batch_size: int,
        inline_size: int = 0,
    ) -> None:
        """`work` gives a result for each item, a batch at a time, in another thread.

        Batches up to `inline_size` are too brief to be worth that, and run on the event loop.
        """
        self._batch_size, self._inline_size = batch_size, inline_size
        self._work, self._max_queue, self._max_wait = work, max_queue, max_wait
        self._queue: deque[_Job[Item, Result]] = deque()
        self._runner: asyncio.Task[None] | None = None
        self.queued = 0  # the sum of the waiting items' sizes

    def is_full(self, size: int = 1) -> bool:
        """Whether an item of `size` would overfill the queue, or its first is already too late."""
        # An empty queue takes an item of any size, or a large one could never be served.
        return bool(self._queue) and (
            self.queued + size > self._max_queue or self._queue[0].deadline < time.monotonic()
        )

    def submit(self, item: Item, size: int) -> asyncio.Future[Result]:
        """Queue an item, and return its future result.

        Raises `Overloaded` if the queue is full. So does the future, if its turn comes too late.
        """
        if self.is_full(size):
            raise Overloaded
        result = asyncio.get_running_loop().create_future()
        self._queue.append(_Job(item, size, time.monotonic() + self._max_wait, result))
        self.queued += size
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._run())
        return result

    async def _run(self) -> None:
        while self._queue:
            await self._gather()
            batch = self._next_batch()
            try:
                results = await self._results(batch) if batch else []
            except Exception as error:
                for job in batch:
                    _fail(job, error)
                continue
            for job, result in zip(batch, results, strict=True):
                if not job.result.cancelled():
                    job.result.set_result(result)

    async def _gather(self) -> None:
        """Wait until no more items are arriving, or there are enough for a batch."""
        # Without this, clients that wait for their answers would split into groups that take turns.
        seen = 0
        while seen < len(self._queue) and self.queued < self._batch_size:
            seen = len(self._queue)
            for _ in range(_TURNS_TO_ARRIVE):
                await asyncio.sleep(0)

    async def _results(self, batch: list[_Job[Item, Result]]) -> list[Result]:
        items = [job.item for job in batch]
        if sum(job.size for job in batch) <= self._inline_size:
            return self._work(items)
        return await asyncio.to_thread(self._work, items)

    def _next_batch(self) -> list[_Job[Item, Result]]:
        batch: list[_Job[Item, Result]] = []
        size, now = 0, time.monotonic()
        while self._queue and (not batch or size + self._queue[0].size <= self._batch_size):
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
