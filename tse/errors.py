"""Faults that the user can put right, which commands report without a traceback."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, column or setting that the user can put right. The message names it."""


class Unworkable(InputError):
    """Settings that can't work together. A sweep skips the job and carries on."""


@contextmanager
def short_errors() -> Iterator[None]:
    """End a command with one message and the usual status. Bugs keep their traceback."""
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        # Python flushes again on exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
