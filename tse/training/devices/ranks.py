"""One process for each device: which one this is, and starting and watching them."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import NamedTuple, TypeVar

import torch
from lightning_fabric.plugins.environments.lightning import find_free_network_port
from lightning_fabric.plugins.environments.slurm import SLURMEnvironment
from lightning_fabric.plugins.environments.torchelastic import TorchElasticEnvironment

from tse.errors import InputError
from tse.training.errors import TrainingFailed

Result = TypeVar("Result")

_SECONDS_TO_EXIT = 30


def started_by_slurm() -> bool:
    """Whether SLURM's tasks are the ranks. Under `torchrun` in an allocation, they aren't."""
    return SLURMEnvironment.detect() and not TorchElasticEnvironment.detect()


def started_as_rank() -> bool:
    """Whether a launcher has started a process for each device already."""
    return "LOCAL_RANK" in os.environ or started_by_slurm()


def global_rank() -> int:
    """This process's rank, before Lightning has started. Rank 0 owns the run's folder."""
    for name in ("RANK", "SLURM_PROCID" if started_by_slurm() else "", "NODE_RANK"):
        if name in os.environ:
            return int(os.environ[name])
    return 0


class _Rank(NamedTuple):
    number: int
    process: BaseProcess
    outcome: Connection  # yields what the work returned or raised, or ends if the process dies


def run_ranks(count: int, work: Callable[[], Result]) -> Result:
    """Run `work` in `count` new processes as this node's ranks, and return the first one's result.

    When one fails the others are killed, and the error gives the reason. This process does
    none of the work, as it couldn't be interrupted while it waited for a dead rank. Lightning's
    own launcher repeats the command line, which under a multirun is the whole sweep.
    """
    first = int(os.environ.get("NODE_RANK", 0)) * count
    shared = {
        "MASTER_PORT": os.environ.get("MASTER_PORT") or str(find_free_network_port()),
        "OMP_NUM_THREADS": str(max(torch.get_num_threads() // count, 1)),
    }
    ranks: list[_Rank] = []
    try:
        for local, number in enumerate(range(first, first + count)):
            reader, writer = multiprocessing.Pipe(duplex=False)
            process = multiprocessing.get_context("spawn").Process(
                target=_work_as_rank, args=(work, writer)
            )
            with writer, _environment(**shared, LOCAL_RANK=str(local), RANK=str(number)):
                process.start()
            ranks.append(_Rank(number, process, reader))
        with _passing_on_signals(ranks[0].process):
            results = _results(ranks)
        for rank in ranks:
            rank.process.join(_SECONDS_TO_EXIT)
        return results[first]  # type: ignore[return-value]
    finally:
        for rank in ranks:
            rank.process.kill()
            rank.process.join()


def _results(ranks: list[_Rank]) -> dict[int, object]:
    results: dict[int, object] = {}
    while pending := {rank.outcome: rank for rank in ranks if rank.number not in results}:
        ready = wait(list(pending))
        # All are read first: a death is the cause of the errors that it gives the other ranks.
        arrived = {rank.number: _receive(rank) for end, rank in pending.items() if end in ready}
        for outcome in arrived.values():
            if isinstance(outcome, Exception):
                raise outcome
        results |= arrived
        if stops := [each for each in results.values() if isinstance(each, SystemExit)]:
            ranks[0].process.join(_SECONDS_TO_EXIT)  # it has a log to close
            raise stops[0]
    return results


def _receive(rank: _Rank) -> object:
    try:
        return rank.outcome.recv()
    except EOFError:
        rank.process.join()
        status = rank.process.exitcode or 0
        how = (
            f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited ({status})"
        )
        hint = " The machine may be out of memory." if status == -9 else ""
        raise TrainingFailed(f"The process of rank {rank.number} {how}.{hint}") from None


def _work_as_rank(work: Callable[[], object], outcome: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent passes Ctrl-C on
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        outcome.send(work())
    except InputError as error:
        outcome.send(error)
    except SystemExit as stop:
        outcome.send(SystemExit(stop.code))
    except Exception as error:
        traceback.print_exc()
        reason = traceback.format_exception_only(error)[0].partition("\n")[0]
        outcome.send(TrainingFailed(f"Rank {global_rank()} failed with {reason}"))
    else:
        if torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _passing_on_signals(process: BaseProcess) -> Iterator[None]:
    """Ask the ranks, through this one, to save and stop. A second Ctrl-C doesn't wait for that."""
    received: list[int] = []

    def pass_on(number: int, frame: object) -> None:
        if number == signal.SIGINT and received:
            raise KeyboardInterrupt
        received.append(number)
        process.terminate()

    usual = {number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        if received:  # however the ranks ended, that was why
            raise SystemExit(128 + received[0])


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    """A new process reads some variables as it imports, before any code of ours could set them."""
    usual = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(usual)
