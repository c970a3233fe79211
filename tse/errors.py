"""Faults that the user can put right, which commands report without a traceback."""

import io
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_CLOSED_PIPE = 141
# Control characters, halves of surrogate pairs, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\ud800-\udfff\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]"
)


class InputError(ValueError):
    """A file, column or setting that the user can put right. The message names it."""


class Unworkable(InputError):
    """Settings that can't work together. A sweep skips the job and carries on."""


def printable(text: str) -> str:
    """With a space for each character by which a file's text could steer a terminal."""
    return _UNPRINTABLE.sub(" ", text)


@contextmanager
def short_errors() -> Iterator[None]:
    """End a command with one message and the usual status. Bugs keep their traceback."""
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        with suppress(OSError):
            sys.stdout.flush()
        # Python flushes again on exit, and would report the same failure at length.
        sys.stdout = io.StringIO()
        sys.exit(_CLOSED_PIPE if isinstance(error, BrokenPipeError) else f"Error: {error}")
