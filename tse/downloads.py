"""Downloads that parallel jobs share, that outlast a passing fault, and that never hang."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from threading import Thread
from typing import TypeVar

import tenacity
from filelock import FileLock

from tse.errors import InputError

ATTEMPTS = 4
FIRST_WAIT_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 300
_TRY_LATER = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)

Result = TypeVar("Result")

log = logging.getLogger("tse")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Let one process at a time make `path`. A process that dies gives up its turn."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        yield


def with_retries(fetch: Callable[[], Result], what: str) -> Result:
    """Call `fetch` until it works, and raise an `InputError` with the cause if it never does.

    It waits as long as a server's Retry-After asks. A refusal, such as a 403, is not tried again,
    and an `InputError` from `fetch` passes through.
    """

    def wait(state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        seconds = max(_retry_after(error), FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1))
        return float(min(seconds, _LONGEST_WAIT_SECONDS))

    def announce(state: tenacity.RetryCallState) -> None:
        log.info(f"Downloading {what} failed. Trying again in {state.upcoming_sleep:.0f} s.")

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=wait,
        before_sleep=announce,
        reraise=True,
    )
    try:
        return retrying(fetch)
    except InputError:
        raise
    except Exception as error:  # the errors of the services' clients share no other base
        cause = " ".join(str(error).split()) or type(error).__name__
        raise InputError(f"Can't download {what}: {cause}") from error


def within(seconds: float, fetch: Callable[[], Result]) -> Result:
    """Call `fetch`, for a client with no time limit of its own. A late call is left behind."""
    outcome: Future[Result] = Future()

    def work() -> None:
        try:
            outcome.set_result(fetch())
        except Exception as error:
            outcome.set_exception(error)

    # An executor's thread would keep the process from exiting.
    thread = Thread(target=work, daemon=True)
    thread.start()
    thread.join(seconds)
    if not outcome.done():
        raise TimeoutError(f"no answer within {seconds:g} s")
    return outcome.result()


def is_refusal(error: BaseException) -> bool:
    """Whether a server answered, and would answer the same again."""
    status = getattr(getattr(error, "response", None), "status_code", 0)
    return 400 <= status < 500 and status not in _TRY_LATER


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Exception) and not (isinstance(error, InputError) or is_refusal(error))


def _retry_after(error: BaseException | None) -> int:
    asked = getattr(getattr(error, "response", None), "headers", {}).get("Retry-After", "")
    return int(asked) if asked.isdecimal() else 0
