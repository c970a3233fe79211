"""Using every core: threads where networks take the time, and processes where Python does."""

import gc
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Thread
from typing import Any, TypeVar

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
Result = TypeVar("Result")

_job: Callable[..., Any]  # in a worker process, what it was started to do


def available_cores() -> int:
    """Those that this process may use, which on a cluster are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def threads(count: int) -> Iterator[Map]:
    """A `map` that starts all its calls at once, unless there is one thread."""
    if count == 1:
        yield map
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C needn't wait for the queue


def may_start_processes() -> bool:
    import multiprocessing

    return not multiprocessing.current_process().daemon


def in_processes(
    job: Callable[..., Result], arguments: Iterable[tuple[Any, ...]], count: int
) -> Iterator[Result]:
    """Like `itertools.starmap`, and reading only a little ahead. The job is pickled just once."""
    # Unlike multiprocessing, loky neither forks the caller's threads nor runs its script again.
    from loky import ProcessPoolExecutor

    waiting: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(count, initializer=_start, initargs=(job, os.getpid())) as pool:
        for each in arguments:
            waiting.append(pool.submit(_work, *each))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def collect_garbage_rarely() -> None:
    """For tse's own processes. Rows make no cycles, and looking for some takes a tenth longer."""
    gc.set_threshold(200_000)


def _start(job: Callable[..., Any], parent: int) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    collect_garbage_rarely()
    Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """One that is killed can't dismiss its workers."""
    while os.name != "posix" or os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _work(*arguments: Any) -> Any:
    return _job(*arguments)
