"""Spreading batches over cores: in threads, or in processes if the job is long."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, pairwise, starmap
from typing import Any, Generic, Self, TypeVar

from tse.errors import InputError

Shared = TypeVar("Shared")
Result = TypeVar("Result")
Batch = tuple[Any, ...]

# Threads queue for Python's lock, but a process takes a while to start.
_BATCHES_WORTH_PROCESSES = 4  # full ones
_MOST_PROCESSES = 8  # one reader of rows can't keep more than these busy
_IDLE_SECONDS = 60

_shared: Any  # in a worker process, its copy of what every batch needs


def available_cores() -> int:
    """Those that this process may use, which on a cluster are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(Generic[Shared]):
    """Pools that start when first needed, and last as long as this object."""

    def __init__(self, shared: Shared, cores: int, *, may_copy: bool = False) -> None:
        """`shared` goes to every call. `may_copy` allows processes, which each get a copy."""
        self.shared, self.cores, self.may_copy = shared, cores, may_copy
        self._pools: dict[tuple[int, bool], Executor] = {}  # by process, as none survives a fork
        self._recent_work, self._last_busy = 0.0, 0.0

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Shared, int]]:
        return partial(type(self), may_copy=self.may_copy), (self.shared, self.cores)

    def map(
        self,
        function: Callable[..., Result],
        batches: Iterable[Batch],
        fullness: Callable[..., float] = lambda *batch: 1,
    ) -> Iterator[Result]:
        """`function(shared, *batch)` for each batch, in order, reading only a little ahead.

        `fullness(*batch)` is its share of a full batch, by which a long job is known.
        """
        batches = iter(batches)
        first, work = self._read_ahead(batches, fullness)
        if len(first) < 2:
            yield from starmap(partial(function, self.shared), chain(first, batches))
            return
        pool = self._pool(processes=self._is_long(work) and self.may_copy)
        try:
            yield from self._spread(function, chain(first, batches), pool)
        except BrokenExecutor:
            self._pools.pop((os.getpid(), True), None)
            raise InputError("A worker process was killed, perhaps for lack of memory.") from None
        finally:
            self._last_busy = time.monotonic()

    def _spread(
        self, function: Callable[..., Result], batches: Iterable[Batch], pool: Executor
    ) -> Iterator[Result]:
        here, in_threads = partial(function, self.shared), isinstance(pool, ThreadPoolExecutor)
        task = here if in_threads else partial(_call, function)
        waiting: deque[Future[Result]] = deque()
        try:
            for batch, is_last in _with_last_marked(batches):
                # Beside processes, the caller answers a batch whenever it would otherwise wait.
                is_full = sum(not each.done() for each in waiting) >= 2 * self._process_count
                joins_in = not in_threads and (is_full or is_last)
                waiting.append(_done_now(here, batch) if joins_in else pool.submit(task, *batch))
                if len(waiting) > 2 * min(self.cores, _MOST_PROCESSES + 1):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:  # so that Ctrl-C needn't wait for the queue
                future.cancel()

    def _is_long(self, work: float) -> bool:
        """Whether a job of so many full batches is long. A run of short ones counts as one."""
        if time.monotonic() - self._last_busy > _IDLE_SECONDS:
            self._recent_work = 0
        earlier, self._recent_work = self._recent_work, self._recent_work + work
        return max(work, earlier) >= _BATCHES_WORTH_PROCESSES

    def _read_ahead(
        self, batches: Iterator[Batch], fullness: Callable[..., float]
    ) -> tuple[list[Batch], float]:
        """Enough batches to show how the job is best run, and how many full ones they make."""
        first, work = [], 0.0
        for batch in batches if self.cores > 1 else ():
            first.append(batch)
            work += fullness(*batch)
            if len(first) >= 2 and (work >= _BATCHES_WORTH_PROCESSES or not self.may_copy):
                break
        return first, work

    @property
    def _process_count(self) -> int:
        return min(self.cores - 1, _MOST_PROCESSES)  # the caller has a core too

    def _pool(self, *, processes: bool) -> Executor:
        """Threads stand in for processes that can't be had."""
        if (key := (os.getpid(), processes)) not in self._pools:
            pool = self._start_processes() if processes else ThreadPoolExecutor(self.cores)
            self._pools.setdefault(key, pool or self._pool(processes=False))
        return self._pools[key]

    def _start_processes(self) -> Executor | None:
        from multiprocessing import parent_process

        # Unlike multiprocessing, loky neither forks the caller's threads nor runs its script again.
        from loky import ProcessPoolExecutor

        if parent_process():  # another pool's worker, which couldn't exit before its own had
            return None
        try:
            return ProcessPoolExecutor(  # type: ignore[no-any-return]
                self._process_count,
                timeout=_IDLE_SECONDS,
                initializer=_start,
                initargs=(self.shared, os.getpid()),
            )
        except (OSError, NotImplementedError):  # as without /dev/shm, on AWS Lambda
            return None


def collect_garbage_rarely() -> None:
    """For tse's own processes. Rows make no cycles, and looking for some takes a tenth longer."""
    gc.set_threshold(200_000)


def _with_last_marked(batches: Iterable[Batch]) -> Iterator[tuple[Batch, bool]]:
    for batch, following in pairwise(chain(batches, [None])):
        assert batch is not None
        yield batch, following is None


def _done_now(function: Callable[..., Result], batch: Batch) -> Future[Result]:
    """As a pool's future, so that an error too is raised in its turn."""
    future: Future[Result] = Future()
    try:
        future.set_result(function(*batch))
    except Exception as error:
        future.set_exception(error)
    return future


def _start(shared: object, parent: int) -> None:
    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    collect_garbage_rarely()
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """One that is killed can't dismiss its workers."""
    while os.name != "posix" or os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _call(function: Callable[..., Result], *batch: Any) -> Result:
    return function(_shared, *batch)
