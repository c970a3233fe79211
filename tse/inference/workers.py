"""Spreading batches over cores: in threads, or in processes if the job is long."""

import gc
import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, islice, starmap
from typing import Any, Generic, Self, TypeVar

from tse.errors import InputError

Shared = TypeVar("Shared")
Result = TypeVar("Result")

# Threads queue for Python's lock, but a process takes a while to start.
_BATCHES_WORTH_PROCESSES = 6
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
        self._recent_batches, self._last_busy = 0, 0.0

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[Shared, int]]:
        return partial(type(self), may_copy=self.may_copy), (self.shared, self.cores)

    def map(
        self, function: Callable[..., Result], batches: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """`function(shared, *batch)` for each batch, in order, reading only a little ahead."""
        batches = iter(batches)
        ahead = _BATCHES_WORTH_PROCESSES if self.may_copy else 2
        first = list(islice(batches, ahead)) if self.cores > 1 else []
        here = partial(function, self.shared)
        if len(first) < 2:
            yield from starmap(here, chain(first, batches))
            return
        if self._are_processes_worthwhile(len(first)):
            pool, task = self._pool(processes=True), partial(_call, function)
            # In a long job, each process has a second batch ready for when this one is busy.
            room: float = self._process_count * (2 if len(first) == ahead else 1)
        else:
            pool, task, room = self._pool(processes=False), here, math.inf
        waiting: deque[Future[Result]] = deque()
        try:
            for batch in chain(first, batches):
                # With no room in the pool, the caller answers a batch instead of waiting for one.
                has_room = sum(not each.done() for each in waiting) < room
                waiting.append(pool.submit(task, *batch) if has_room else _done(here(*batch)))
                if len(waiting) > 2 * min(self.cores, _MOST_PROCESSES):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenExecutor:
            self._pools.pop((os.getpid(), True), None)
            raise InputError("A worker process was killed, perhaps for lack of memory.") from None
        finally:
            self._last_busy = time.monotonic()
            for future in waiting:  # so that Ctrl-C needn't wait for the queue
                future.cancel()

    @property
    def _process_count(self) -> int:
        return min(self.cores - 1, _MOST_PROCESSES)  # the caller has a core too

    def _are_processes_worthwhile(self, batches: int) -> bool:
        """For a job of at least so many batches. A run of short jobs counts as a long one."""
        if time.monotonic() - self._last_busy > _IDLE_SECONDS:
            self._recent_batches = 0
        is_long = max(batches, self._recent_batches) >= _BATCHES_WORTH_PROCESSES
        self._recent_batches += batches
        return self.may_copy and is_long and _may_start_processes()

    def _pool(self, *, processes: bool) -> Executor:
        if (key := (os.getpid(), processes)) not in self._pools:
            pool = self._start_processes() if processes else ThreadPoolExecutor(self.cores)
            self._pools.setdefault(key, pool)
        return self._pools[key]

    def _start_processes(self) -> Executor:
        # Unlike multiprocessing, loky neither forks the caller's threads nor runs its script again.
        from loky import ProcessPoolExecutor

        return ProcessPoolExecutor(  # type: ignore[no-any-return]
            self._process_count,
            timeout=_IDLE_SECONDS,
            initializer=_start,
            initargs=(self.shared, os.getpid()),
        )


def collect_garbage_rarely() -> None:
    """For tse's own processes. Rows make no cycles, and looking for some takes a tenth longer."""
    gc.set_threshold(200_000)


def _done(result: Result) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(result)
    return future


def _may_start_processes() -> bool:
    import multiprocessing

    return not multiprocessing.current_process().daemon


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
