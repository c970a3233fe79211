"""JSON and JSON Lines as tables: a post a row, whose keys are the columns."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from json.encoder import encode_basestring
from typing import IO

from tse.errors import InputError
from tse.tables.formats.documents import ASSIGNMENT, DECODER, Document, Values
from tse.tables.formats.lines import HEAD_LINES, Text
from tse.tables.formats.pages import Pages, Record
from tse.tables.formats.table import ROWS_AT_ONCE, Batch, Cells, EmptyFile, Table, as_json

MOST_KEYS = 2000

_CHARACTERS_AT_ONCE = 1 << 20
_OPENING = re.compile(
    r"""\s*(?: \{\s*"(?:[^"\\\n]|\\.)*+"\s*: | \[\s*(?:\[\s*)?\{\s*["}]
             | \[\s*"(?:[^"\\\n]|\\.)*+"\s*, | \[\s*\]?\s*\Z | \{\s*\Z )""",
    re.VERBOSE,
)

_Posts = tuple[list[int], list[Record]]


def begins(text: Text) -> bool:
    """Whether a .txt file or a pipe holds JSON, and not posts such as "[deleted]"."""
    start = "".join(line[:1000] for line in text.head[:50])
    return bool(_OPENING.match(start) or ASSIGNMENT.match(start))


def read(text: Text, expect: Collection[str], *, named_lines: bool) -> Table:
    """`named_lines` says that the file's name or an option calls it JSON Lines."""
    pages, by_line = Pages(expect), _is_by_line(text, named_lines)

    def posts() -> Iterator[_Posts]:
        values = _line_values(text) if by_line else _document_values(text, pages)
        return (_posts(each, pages, text) for each in values)

    # A flat file needs every column before its first row, so a file is read twice for its keys.
    names: list[str] = []
    rest, seen = posts(), []
    is_line_a_post, count, has_paused = by_line, 0, False
    for lines, records in rest:
        names = _keys(names, records, text)
        is_line_a_post &= len(set(lines)) == len(lines)
        count += len(lines)
        if not text.rereadable:
            seen.append((lines, records))
            if count > HEAD_LINES or (has_paused := count > 0 and not lines):
                break
    if not names:
        raise EmptyFile(f"{text.name} is empty, or has no JSON objects.")

    def batches() -> Iterator[Batch]:
        first = 1
        for lines, records in posts() if text.rereadable else chain(seen, rest):
            keys = names if text.rereadable else _keys(names, records, text)
            columns = [[record.get(key) for record in records] for key in keys]
            numbers = range(first, first := first + len(lines))
            yield Batch(lines if is_line_a_post else numbers, keys, columns)

    unit = "line" if is_line_a_post else "post"
    return Table(
        text.name, names, batches, text.rereadable, unit, page=pages.path, may_widen=has_paused
    )


def write(file: IO[bytes], batches: Iterable[Batch], *, as_array: bool) -> None:
    """An object a line, and if `as_array` with the brackets and commas of one JSON document."""
    is_first = True
    for batch in filter(None, batches):
        keys = (encode_basestring(name).replace("%", "%%") for name in batch.names)
        template = "{" + ", ".join(f"{key}: %s" for key in keys) + "}"
        rows = map(template.__mod__, zip(*map(_encoded, batch.columns), strict=True))
        if as_array:
            text = ("[\n" if is_first else ",\n") + ",\n".join(rows)
        else:
            text = "\n".join(rows) + "\n"
        file.write(text.encode(errors="backslashreplace"))  # which is JSON's own escape
        is_first = False
    if as_array:
        file.write(b"[]\n" if is_first else b"\n]\n")


def _encoded(cells: Cells) -> list[str]:
    return [
        encode_basestring(cell) if type(cell) is str else "null" if cell is None else as_json(cell)
        for cell in cells
    ]


def _is_by_line(text: Text, named_lines: bool) -> bool:
    first = next(filter(None, map(str.strip, text.head)), "")
    if first.startswith("[") or first == "{":
        return False
    with suppress(ValueError, RecursionError):
        return named_lines or isinstance(json.loads(first), dict)
    return False


def _keys(known: list[str], records: list[Record], text: Text) -> list[str]:
    if set(known).issuperset(set().union(*records)):
        return known
    keys = list(dict.fromkeys(chain(known, *records)))
    if len(keys) > MOST_KEYS:
        raise InputError(f"{text.name} is past the limit of {MOST_KEYS:,} different keys.")
    return keys


def _line_values(text: Text) -> Iterator[Values]:
    first = 1
    for lines in text.lines():
        values = _decoded_lines(lines, first, text)
        first += len(lines)
        if values.items or not lines:
            yield values


def _decoded_lines(lines: list[str], first: int, text: Text) -> Values:
    with suppress(ValueError, RecursionError):  # in one call, unless some line is blank or bad
        if len(items := DECODER.decode(f"[{','.join(lines)}]")) == len(lines):
            return Values(list(range(first, first + len(lines))), items)
    values = Values([], [])
    for number, line in enumerate(lines, first):
        try:
            values.items.append(DECODER.decode(line))
            values.lines.append(number)
        except (ValueError, RecursionError):
            if line.strip():
                text.bad_rows.reject(f"{text.name}, line {number}{_fault(line)}")
    return values


def _fault(line: str) -> str:
    if line.lstrip().startswith("{") and not line.rstrip().endswith("}"):
        which = "" if line.endswith(("\n", "\r")) else ", the last line,"
        return f"{which} is cut short: it ends before its JSON object does."
    return ': expected one JSON object a line, such as {"text": "hi"}.'


def _document_values(text: Text, pages: Pages) -> Iterator[Values]:
    document, values, read = Document(text, pages, text.blocks()), Values([], []), 0
    for lines, items in document:
        values.lines.extend(lines)
        values.items.extend({"text": item} if type(item) is str else item for item in items)
        if len(values.lines) >= ROWS_AT_ONCE or document.characters - read > _CHARACTERS_AT_ONCE:
            yield values
            values, read = Values([], []), document.characters
    if values.items:
        yield values


def _unquoted(value: object) -> object:
    """The object in a line that was encoded twice, as by json.dumps of a stream's raw post."""
    if type(value) is str and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            return DECODER.decode(value)
    return value


def _posts(values: Values, pages: Pages, text: Text) -> _Posts:
    if pages.are_posts(values.items):
        return values
    lines, records = [], []
    for line, value in zip(*values, strict=True):
        for item in value if type(value) is list else (_unquoted(value),):
            try:
                found = pages.posts(item) if type(item) is dict else None
            except RecursionError:
                found = None
            if found is None:
                text.bad_rows.reject(
                    f'{text.name}, line {line}: expected an object, such as {{"text": "hi"}}, '
                    f"but found {type(item).__name__.replace('NoneType', 'null')}."
                )
                continue
            records += found
            lines += [line] * len(found)
    return lines, records
