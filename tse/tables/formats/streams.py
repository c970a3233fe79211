"""The bytes of a file or a pipe, a block at a time."""

import bz2
import gzip
import io
import lzma
import select
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, cast

from tse.errors import InputError
from tse.files import atomic_write, expanded

PIPE = Path("-")
COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

_BLOCK_BYTES = 1 << 19
_GATHER_SECONDS = 0.004  # how long a live feed's first line waits for company


def source_name(path: Path) -> str:
    return "The input" if path == PIPE else str(path)


def format_suffix(path: Path) -> str:
    """The suffix that gives the format: ".csv" for posts.CSV.gz."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSORS else path).suffix.lower()


def blocks(path: Path, *, live: bool) -> Iterator[bytes]:
    """If `live`, what has arrived is handed over at once, and then b"" before any wait for more."""
    opener = COMPRESSORS.get(path.suffix.lower(), open)
    with (
        reading(path),
        nullcontext(sys.stdin.buffer) if path == PIPE else opener(path, "rb") as file,
    ):
        if not live:
            yield from iter(lambda: file.read(_BLOCK_BYTES), b"")
            return
        pipe, block = cast(io.BufferedReader, file), bytearray()
        deadline = None  # none while it waits for a block's first bytes
        while True:
            if deadline and not _is_ready(pipe, deadline - time.monotonic()):
                yield from filter(None, [bytes(block)])
                yield b""
                block, deadline = bytearray(), None
            if not (more := pipe.read1(_BLOCK_BYTES)):
                yield from filter(None, [bytes(block)])
                return
            block += more
            if len(block) >= _BLOCK_BYTES:
                yield bytes(block)
                block, deadline = bytearray(), None
            deadline = deadline or time.monotonic() + _GATHER_SECONDS


def _is_ready(pipe: IO[bytes], seconds: float) -> bool:
    try:
        return bool(select.select([pipe], [], [], max(seconds, 0))[0])
    except OSError:  # Windows can't wait on a pipe
        return False


@contextmanager
def reading(path: object, *faults: type[Exception]) -> Iterator[None]:
    """Name the file in any failure to read it."""
    faults = (OSError, EOFError, zlib.error, lzma.LZMAError, *faults)
    try:
        yield
    except InputError:
        raise
    except faults as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Can't read {path}: {str(reason).rstrip('.')}.") from error


@contextmanager
def created(path: Path) -> Iterator[IO[bytes]]:
    """Standard output, or a file that appears whole and is compressed if its name says so."""
    if path == PIPE:
        yield sys.stdout.buffer
        return
    if expanded(path).is_dir():
        raise InputError(f"Can't write {path}: it is a folder.")
    with atomic_write(path) as draft, draft.open("wb") as file:
        match path.suffix.lower():
            case ".gz":  # which would otherwise record the draft's name
                packed: Any = gzip.GzipFile(path.name, "wb", compresslevel=4, fileobj=file)
            case suffix if suffix in COMPRESSORS:
                packed = COMPRESSORS[suffix](file, "wb")
            case _:
                packed = nullcontext(file)
        with packed as target:
            yield target
