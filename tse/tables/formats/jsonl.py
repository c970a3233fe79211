"""JSON Lines: an object a line, whose keys are the columns."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from tse.errors import InputError
from tse.tables.formats.lines import HEAD_LINES, Lines
from tse.tables.formats.table import Cells, Numeral, Row, Table, as_text, is_missing

_decode = json.JSONDecoder(parse_float=Numeral).decode
_encode = json.JSONEncoder(ensure_ascii=False, default=as_text).encode


def begins(lines: Lines) -> bool:
    first = next(filter(str.strip, lines.head), "")
    return first.replace(" ", "").startswith('{"') and first.rstrip().endswith("}")


def read(lines: Lines) -> Table:
    keys: dict[str, Any] = {}
    for _, record in _records(lines.preview(), lines.name):
        keys.update(record)
    if not keys:
        raise InputError(f"{lines.name} is empty.")

    def rows() -> Iterator[Row]:
        for line, record in _records(lines, lines.name):
            if new := record.keys() - keys.keys():
                raise InputError(
                    f"{lines.name}, line {line}: the first {HEAD_LINES:,} lines have no key "
                    f"{min(new)!r}. Name the file with -i, as a pipe can't be read ahead."
                )
            yield line, list(map(record.get, keys))

    return Table(list(keys), rows, lines.rereadable)


def write(file: IO[bytes], names: Sequence[str], rows: Iterable[Cells]) -> None:
    keys = [f"{_encode(name)}: " for name in names]
    for row in rows:
        values = map(_value, row)
        line = "{" + ", ".join(map(str.__add__, keys, values)) + "}\n"
        file.write(line.encode(errors="backslashreplace"))  # which is JSON's own escape


def _value(cell: object) -> str:
    if type(cell) in (int, Numeral):
        return str(cell)
    return "null" if is_missing(cell) else _encode(cell)  # JSON has no NaN


def _records(lines: Iterable[str], source: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            record = _decode(text)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f'{source}, line {line}: expected one JSON object a line, such as {{"text": "hi"}}.'
            )
        yield line, record
