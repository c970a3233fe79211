"""JSON documents of any size, read an item of their array at a time.

The json module decodes each item, and this only steps from one to the next. A streaming parser
such as ijson would refuse the NaN that Python writes and the half emoji of a cut post.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tse.errors import InputError
from tse.tables.formats.lines import LONGEST_LINE, Text
from tse.tables.formats.pages import Pages, is_id
from tse.tables.formats.table import Numeral
from tse.tables.shapes import ASIDES

DECODER = json.JSONDecoder(parse_float=Numeral)
ASSIGNMENT = re.compile(r"\s*(?:window\.|var |Grailbird\.)[\w.]+\s*=")  # as X archives open

_SPACE = re.compile(r"[ \t\r\n]*")
_OPENING = re.compile(r'\{\s*"[^"]*"')  # up to an object's first key
_UNFINISHED = re.compile(r"[^\n]{0,16}\Z")  # room for part of a number, an escape or "false"
_DEEPEST = 8
_LONGEST_INDENT = 80


class Values(NamedTuple):
    lines: list[int]  # on which each starts, or in a run of objects the first
    items: list[Any]


class _Malformed(Exception):
    """With what is wrong, and where."""


class _CutShort(_Malformed):
    """The file ends before its JSON does."""


class _TooLong(Exception):
    """A value is too long to decode whole, though its parts may not be."""


class Document:
    """Iterating gives the values that may hold posts, some at a time."""

    def __init__(self, text: Text, pages: Pages, blocks: Iterator[str]) -> None:
        self._text, self._pages, self._blocks = text, pages, blocks
        self._buffer, self._at = "", 0
        self._line, self._counted = 1, 0  # the line of the buffer's character `_counted`
        self.characters = 0  # read so far
        self._tried = 0  # how many had been, when a run of objects was last tried

    def __iter__(self) -> Iterator[Values]:
        while len(self._buffer) < _LONGEST_INDENT and self._read_more():
            pass
        if opening := ASSIGNMENT.match(self._buffer):
            self._at = opening.end()
        try:
            while mark := self._peek():
                if mark in ",;":
                    self._at += 1
                elif mark == "[":
                    yield from self._items()
                elif mark == "{":
                    yield from self._whole_or_parts(0)
                else:
                    self._expect("{")
        except _CutShort as fault:  # which can be skipped, as no rows follow
            self._text.bad_rows.reject(str(fault))
        except _Malformed as fault:
            raise InputError(str(fault)) from None

    def _items(self, depth: int = 0) -> Iterator[Values]:
        """The items of the array that opens here."""
        self._at += 1
        while self._peek() != "]":
            if self._tried != self.characters:
                yield from self._run_of_objects()
            indent = self._indent()
            try:
                yield from self._whole_or_parts(depth + 1)
            except _Malformed as fault:
                if indent is None or isinstance(fault, _CutShort):
                    raise
                self._text.bad_rows.reject(str(fault))
                if not self._skip_to(re.compile(rf"\n{indent}(?=\{{)")):
                    return
                continue
            if self._peek() != "]":
                self._expect(",")
        self._at += 1

    def _run_of_objects(self) -> Iterator[Values]:
        """Most of the buffer's items in one call, which is three times as fast as one for each.

        The last is taken to open as this one does. If that is wrong, the run won't be valid JSON.
        """
        self._tried = self.characters
        if not (opening := _OPENING.match(self._buffer, self._at)):
            return
        last = self._buffer.rfind(opening[0], self._at)
        run = self._buffer[self._at : last].rstrip(" \t\r\n")
        if run.endswith(","):
            try:
                items = DECODER.decode(f"[{run[:-1]}]")
            except (ValueError, RecursionError):
                return
            line, self._at = self._line_at(self._at), last
            yield Values([line] * len(items), items)

    def _whole_or_parts(self, depth: int) -> Iterator[Values]:
        line = self._line_at(self._at)
        try:
            yield Values([line], [self._value()])
        except _TooLong:
            yield from self._parts("", depth)

    def _parts(self, path: str, depth: int) -> Iterator[Values]:
        """The posts in a value that is too long to hold: an array, or the object around one."""
        if depth > _DEEPEST or (mark := self._peek()) not in "[{":
            raise self._past_the_limit()
        if mark == "[":
            is_page = None
            for values in self._items(depth):
                if is_page is None and (is_page := self._is_page(path, values.items[0])):
                    self._pages.path = self._pages.path or path
                if is_page:
                    items = [self._pages.as_record(path, item) for item in values.items]
                    yield Values(values.lines, items)
            return
        self._at += 1
        while self._peek() != "}":
            if self._peek() != '"':
                self._expect('"')
            key = self._scalar()
            self._expect(":")
            if is_id(key) and self._peek() == "{":
                yield from self._whole_or_parts(depth + 1)
            elif self._peek() in ("[", "{") and depth < _DEEPEST:
                if key == "includes":
                    self._text.note_once(
                        f"{self._text.name} is too large a page to look up its retweets' texts."
                    )
                yield from self._parts(f"{path}.{key}" if path else key, depth + 1)
            else:
                self._pass_over(path, key, self._scalar())
            if self._peek() != "}":
                self._expect(",")
        self._at += 1

    def _pass_over(self, path: str, key: str, value: Any) -> None:
        """Tell the user if a plain value in an object that is too long to hold is a post's text."""
        if not isinstance(value, str) or not ASIDES.isdisjoint(path.split(".")):
            return
        too_long = f"{self._text.name} has an object past the limit of {LONGEST_LINE:,} characters"
        if is_id(key) and self._pages.holds_text({path: value}):
            raise InputError(
                f"{too_long}, which holds a table by columns. Save it by rows, as pandas does with "
                'to_json(orient="records").'
            )
        if self._pages.holds_text({key: value}):
            self._text.note_once(f"{too_long}, so its own {key!r} isn't read.")

    def _is_page(self, path: str, first: Any) -> bool:
        return not path or (
            ASIDES.isdisjoint(path.split(".")) and self._pages.is_page(path, [first])
        )

    def _scalar(self) -> Any:
        try:
            return self._value()
        except _TooLong:
            raise self._past_the_limit() from None

    def _value(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
                is_closed = isinstance(value, dict | list | str)
                if is_closed or not _UNFINISHED.match(self._buffer, end) or not self._read_more():
                    self._at = end
                    return value
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated")
                if not is_open and not _UNFINISHED.match(self._buffer, error.pos):
                    reason = error.msg.removesuffix(" at").lower()
                    where = self._place(error.pos)
                    raise _Malformed(f"{where} isn't valid JSON: {reason}.") from None
                if len(self._buffer) - self._at > LONGEST_LINE:
                    raise _TooLong from None
                if not self._read_more():
                    raise self._cut_short() from None
            except (ValueError, RecursionError):
                raise _Malformed(
                    f"{self._place()} is too deep, or has too long a number."
                ) from None

    def _peek(self) -> str:
        """The next character that isn't a space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def _expect(self, mark: str) -> None:
        if not (found := self._peek()):
            raise self._cut_short()
        if found != mark:
            raise _Malformed(f"{self._place()} isn't valid JSON: expecting {mark!r}.")
        self._at += 1

    def _indent(self) -> str | None:
        """The spaces before this item, if it opens its line. The next item will have the same."""
        before = self._buffer[max(self._at - _LONGEST_INDENT, 0) : self._at]
        _, newline, indent = before.rpartition("\n")
        return indent if newline and not indent.strip(" \t") else None

    def _skip_to(self, pattern: re.Pattern[str]) -> bool:
        while not (found := pattern.search(self._buffer, self._at)):
            self._at = max(self._at, len(self._buffer) - _LONGEST_INDENT)
            if not self._read_more():
                self._at = len(self._buffer)
                return False
        self._at = found.end()
        return True

    def _read_more(self) -> bool:
        """Drop what has been read, but for an indent, and at least double what hasn't."""
        more, wanted = [], len(self._buffer) - self._at
        for block in self._blocks:
            more.append(block)
            self.characters += len(block)
            if (wanted := wanted - len(block)) < 0:
                break
        if not any(more):
            return False
        self._line_at(self._at)
        kept = min(self._at, _LONGEST_INDENT)
        self._buffer = "".join([self._buffer[self._at - kept :], *more])
        self._at = self._counted = kept
        return True

    def _line_at(self, position: int) -> int:
        self._line += self._buffer.count("\n", self._counted, position)
        self._counted = position
        return self._line

    def _place(self, position: int | None = None) -> str:
        position = self._at if position is None else position
        line = self._line_at(self._at) + self._buffer.count("\n", self._at, position)
        character = self.characters - len(self._buffer) + position + 1
        return f"{self._text.name}, line {line} (character {character:,} of the file)"

    def _past_the_limit(self) -> _Malformed:
        return _Malformed(f"{self._place()} is past the limit of {LONGEST_LINE:,} characters.")

    def _cut_short(self) -> _CutShort:
        return _CutShort(f"{self._place()} is cut short: the file ends before its JSON does.")
