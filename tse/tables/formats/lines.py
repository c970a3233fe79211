"""A text file or a pipe, decoded and cut into lines a block at a time."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from tse.errors import InputError
from tse.files import expanded
from tse.tables.formats.streams import PIPE, blocks, source_name
from tse.tables.formats.table import BadRows, Batch, Table, note

LONGEST_LINE = 10_000_000
HEAD_LINES = 1000

_ENCODING_OPTION = "--encoding (data.encoding in training)"
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # as Python's "surrogateescape" marks them
_WINDOWS_1252 = {0xDC00 + n: bytes([n]).decode("cp1252", "replace") for n in range(128, 256)}


class Text:
    """`head` has its first lines, from which a reader can tell the format and the columns.

    Lines keep their endings. `str.splitlines` would also cut at characters that posts contain.
    """

    def __init__(self, path: Path, encoding: str | None, bad_rows: BadRows, *, live: bool) -> None:
        self.name, self.bad_rows = source_name(path), bad_rows
        self.rereadable = path != PIPE and path.is_file()
        self._path, self._encoding, self._live = path, encoding, live and not self.rereadable
        self._has_stray_bytes = False
        self._noted: set[str] = set()

        self._rest = self._decoded()
        self._first: list[str] = []
        self.is_whole = False  # whether the head is all of it
        self.head = self._read_head()
        if self.head and "\0" in self.head[0][:8]:
            raise InputError(
                f"{self.name} isn't text, or needs its encoding named with {_ENCODING_OPTION}."
            )

    def blocks(self) -> Iterator[str]:
        """All of it, with "" wherever a live feed pauses."""
        return self._decoded() if self.rereadable else chain(self._first, self._rest)

    def preview(self) -> Iterator[str]:
        """As many lines as can be seen before the real reading: a file's, or a pipe's head."""
        return chain.from_iterable(self.lines()) if self.rereadable else iter(self.head)

    def lines(self, skip: int = 0) -> Iterator[list[str]]:
        """All but the first `skip`, with [] wherever a live feed pauses."""
        for lines in self._lines():
            if skip == 0 or skip < len(lines) or not lines:
                yield lines[skip:]
            skip = max(skip - len(lines), 0)

    def note_once(self, message: str) -> None:
        """Tell the user, unless an earlier pass over the file has."""
        if message not in self._noted:
            self._noted.add(message)
            note(message)

    def release(self) -> None:
        """Free a file's handle and head, as thousands may be waiting their turn."""
        if self.rereadable:
            self._rest, self._first, self.head = iter([]), [], []

    def as_table(self) -> Table:
        """A post a line."""

        def batches() -> Iterator[Batch]:
            first = 1
            for lines in self.lines():
                texts = [line.rstrip("\r\n") for line in lines]
                yield Batch(range(first, first := first + len(lines)), ["text"], [texts])

        return Table(self.name, ["text"], batches, self.rereadable)

    def _read_head(self) -> list[str]:
        size = ends = 0
        has_line = False
        for block in self._rest:
            self._first.append(block)
            size += len(block)
            ends += block.count("\n") or block.count("\r")
            has_line = has_line or ("\n" in block and not "".join(self._first).isspace())
            is_paused = has_line and not block
            if is_paused or ends > HEAD_LINES or size > LONGEST_LINE:
                break
        else:
            self.is_whole = True
        lines = _split("".join(self._first))
        return lines[:-1] if not self.is_whole and lines[1:] and lines[-1][-1] != "\n" else lines

    def _lines(self) -> Iterator[list[str]]:
        unfinished, count, is_skipping = "", 0, False
        for block in self.blocks():
            lines = _split(unfinished + block)
            unfinished = lines.pop() if lines and lines[-1][-1] != "\n" else ""
            if is_skipping and lines:
                lines[0], is_skipping = "\n", False  # so that later lines keep their numbers
            if lines or not block:
                yield lines
            count += len(lines)
            if len(unfinished) > LONGEST_LINE:
                self.bad_rows.reject(
                    f"{self.name}, line {count + 1} is past the limit of "
                    f"{LONGEST_LINE:,} characters."
                )
                is_skipping = True
            unfinished = unfinished[-1:] if is_skipping else unfinished
        if unfinished and not is_skipping:
            yield [unfinished]

    def _decoded(self) -> Iterator[str]:
        content = blocks(self._path, live=self._live)
        first = next(content, b"")
        # The json module's test is for any text: UTF-8, unless a BOM or zero bytes say otherwise.
        encoding = self._encoding or json.detect_encoding(first)
        is_assumed = not self._encoding and encoding.startswith("utf-8")
        line, mark = 1, "\ufeff"
        try:
            "".encode(encoding)  # refuses codecs that aren't for text, as base64
            errors = "surrogateescape" if is_assumed else "strict"
            decode = codecs.getincrementaldecoder(encoding)(errors).decode
            for block in chain([first], content, [None]):
                text = decode(block or b"", block is None).removeprefix(mark)
                if text or block == b"":
                    yield self._mended(text, line) if is_assumed else text
                    line, mark = line + text.count("\n"), ""
        except (LookupError, UnicodeError) as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].decode(encoding, "replace").count("\n")
            raise InputError(
                f"Can't decode {self.name}, line {line}, as {encoding}. "
                f"Name its encoding with {_ENCODING_OPTION}."
            ) from error

    def _mended(self, text: str, line: int) -> str:
        """Each byte that isn't UTF-8 is read alone, so that it can't change any other row."""
        if text.isascii() or not (stray := _STRAY_BYTE.search(text)):
            return text
        if not self._has_stray_bytes:
            self._has_stray_bytes = True
            line += text.count("\n", 0, stray.start())
            note(
                f"{self.name} has bytes that aren't UTF-8, first on line {line}. They were read as "
                f"Windows-1252. If that is wrong, name the encoding with {_ENCODING_OPTION}."
            )
        return text.translate(_WINDOWS_1252)


def read_text(path: Path, encoding: str | None = None) -> str:
    """All of a small file that is no table."""
    return "".join(Text(expanded(path), encoding, BadRows(), live=False).blocks())


def _split(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()
