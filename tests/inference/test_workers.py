import multiprocessing
import operator
import os
import pickle
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest

from tse.errors import InputError
from tse.inference.workers import Workers


def where(shared):
    return os.getpid(), threading.get_ident()


def die_in_a_worker(parent):
    if os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)


def test_results_keep_their_order_and_a_copy_works():
    workers = pickle.loads(pickle.dumps(Workers(10, 2)))
    assert list(workers.map(operator.add, zip(range(50)))) == list(range(10, 60))


def test_one_core_starts_nothing_and_a_pool_outlives_a_call():
    assert set(Workers(None, 1).map(where, [()] * 9)) == {where(None)}
    workers = Workers(None, 2)
    used = {place for _ in range(5) for place in workers.map(where, [()] * 9)}
    assert where(None) not in used
    assert len(used) <= 2
    assert {thread for _, thread in used} <= {each.ident for each in threading.enumerate()}


def test_a_killed_worker_gives_a_short_error_and_is_replaced():
    workers = Workers(os.getpid(), 3, may_copy=True)
    with pytest.raises(InputError, match="A worker process was killed"):
        list(workers.map(die_in_a_worker, [()] * 40))
    assert {process for process, _ in workers.map(where, [()] * 40)} - {os.getpid()}


def processes_used(workers, batches):
    return [process for process, _ in workers.map(where, [()] * batches)]


def test_a_long_job_gets_processes_from_its_first_batch_and_the_caller_joins_in():
    used = processes_used(Workers(None, 2, may_copy=True), 20)
    assert used[0] != os.getpid()
    assert set(used) == {used[0], os.getpid()}


def test_short_jobs_get_processes_only_while_they_keep_coming(monkeypatch):
    workers = Workers(None, 2, may_copy=True)
    firsts = [processes_used(workers, 2)[0] == os.getpid() for _ in range(5)]
    assert firsts == [True, True, False, False, False]
    assert processes_used(workers, 1) == [os.getpid()]
    monkeypatch.setattr("tse.inference.workers._IDLE_SECONDS", 0)
    assert set(processes_used(workers, 2)) == {os.getpid()}


def test_many_small_batches_are_not_a_long_job():
    places = Workers(None, 8, may_copy=True).map(where, [()] * 30, fullness=lambda: 0.1)
    assert {process for process, _ in places} == {os.getpid()}


def test_an_error_comes_after_the_results_before_it():
    results = Workers(6, 2, may_copy=True).map(operator.truediv, zip([1, 0, "a", 3, 3]))
    assert next(results) == 6
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_another_pools_worker_starts_no_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        used = pool.submit(processes_used, Workers(None, 2, may_copy=True), 20).result()
    assert len(set(used)) == 1


def test_threads_stand_in_where_there_are_no_semaphores(monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(38, "Function not implemented")

    monkeypatch.setattr("loky.backend.synchronize.SemLock.__init__", refuse)
    assert set(processes_used(Workers(None, 2, may_copy=True), 20)) == {os.getpid()}
