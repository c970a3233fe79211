"""What every format's reader gives."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

Cells = Sequence[Any]  # strings, unless the format has types of its own
Row = tuple[int, Cells]  # with the line on which it starts


class Column(NamedTuple):
    name: str
    arrow_type: Any = None  # for Parquet, where None means text


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    # Otherwise `rows` is called once: a pipe can't be read twice, and a workbook is slow to.
    rereadable: bool
    arrow_types: Sequence[Any] = ()


class Numeral(float):
    """A JSON number that remembers its spelling, as the ID 1e10 isn't 10000000000.0."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __str__(self) -> str:
        return self.spelling


def as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):  # as Hive and Impala store text in Parquet
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=as_text)
    return "" if is_missing(cell) else str(cell)


def is_missing(cell: object) -> bool:
    """pandas and its users write NaN for an empty cell."""
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def encodable(text: str) -> str:
    """With "?" for half an emoji, which JSON can hold and UTF-8 can't."""
    return text if text.isascii() else text.encode(errors="replace").decode()
