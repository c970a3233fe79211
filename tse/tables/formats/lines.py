"""The lines of a text file or a pipe, decoded a block at a time."""

import codecs
import gzip
import io
import math
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, islice
from pathlib import Path

from tse.errors import InputError
from tse.tables.formats.table import Table

PIPE = Path("-")
LONGEST_LINE = 10_000_000
HEAD_LINES = 1000

_BLOCK_BYTES = 1 << 18
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ENCODING_OPTION = "--encoding (data.encoding in training)"


class Lines:
    """Each keeps its ending. `str.splitlines` would also cut at characters that tweets contain."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path, self._encoding = path, encoding
        self.name = source_name(path)
        self.rereadable = path != PIPE and path.is_file()
        self._rest = self._read()
        self.head = list(islice(self._rest, HEAD_LINES))
        if self.head and "\0" in self.head[0][:8]:
            raise InputError(
                f"{self.name} isn't text, or needs its encoding named with {_ENCODING_OPTION}."
            )

    def __iter__(self) -> Iterator[str]:
        return self._read() if self.rereadable else chain(self.head, self._rest)

    def preview(self) -> Iterator[str]:
        """As much as can be seen before the real reading: a whole file, or a pipe's first lines."""
        return iter(self if self.rereadable else self.head)

    def as_table(self) -> Table:
        return Table(
            ["text"],
            lambda: enumerate(([line.rstrip("\r\n")] for line in self), 1),
            self.rereadable,
        )

    def _read(self) -> Iterator[str]:
        unfinished, count = "", 0
        for number, block in enumerate(self._decoded()):
            text = unfinished + (block if number else block.removeprefix("\ufeff"))
            *lines, unfinished = io.StringIO(text, newline="").readlines() or [""]
            yield from lines
            count += len(lines)
            if len(unfinished) > LONGEST_LINE:
                raise InputError(
                    f"{self.name}, line {count + 1} is past the limit of "
                    f"{LONGEST_LINE:,} characters."
                )
        if unfinished:
            yield unfinished

    def _decoded(self) -> Iterator[str]:
        try:
            "".encode(self._encoding or "ascii")  # refuses codecs that aren't for text, as base64
            decoder = codecs.getincrementaldecoder(self._encoding)() if self._encoding else None
            for block in self._blocks():
                if decoder is None and not block.isascii():  # ASCII would fit any encoding
                    decoder = codecs.getincrementaldecoder(_encoding_of(block))()
                yield decoder.decode(block) if decoder else block.decode()
            yield decoder.decode(b"", final=True) if decoder else ""
        except (LookupError, UnicodeError) as error:
            raise InputError(
                f"Can't decode {self.name}: {error}. Name its encoding with {_ENCODING_OPTION}."
            ) from error

    def _blocks(self) -> Iterator[bytes]:
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        with (
            reading(self.path),
            nullcontext(sys.stdin.buffer) if self.path == PIPE else opener(self.path, "rb") as file,
        ):
            while block := bytearray(file.read(_BLOCK_BYTES)):
                while not block[-2:].isascii() and (more := file.read(2)):
                    block += more  # so as not to end inside a character
                yield bytes(block)


def source_name(path: Path) -> str:
    return "The input" if path == PIPE else str(path)


@contextmanager
def reading(path: Path, *faults: type[Exception]) -> Iterator[None]:
    """Name the file in any failure to read it."""
    faults = (OSError, EOFError, zlib.error, *faults)
    try:
        yield
    except InputError:
        raise
    except faults as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Can't read {path}: {str(reason).rstrip('.')}.") from error


def _encoding_of(content: bytes) -> str:
    import charset_normalizer

    # Tweets look like noise to the library, whose own ranking takes Kaggle's UTF-8 for
    # Windows-1252. So ask it for every encoding that fits, and prefer them in our order.
    fits = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    return min((fit.encoding for fit in fits), key=_ENCODINGS.index, default="utf_8")
