"""What every format's reader gives, and every writer takes."""

import json
import logging
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

from tse.errors import InputError, printable

Cells = Sequence[Any]  # strings, unless the format has types of its own
Row = tuple[int, Cells]  # with the line on which it starts

ROWS_AT_ONCE = 4096

log = logging.getLogger("tse")


class EmptyFile(InputError):
    """An error if it is the only file, and among others only worth a note."""


class Column(NamedTuple):
    name: str
    arrow_type: Any = None  # for Parquet, where None means text


@dataclass(frozen=True)
class Batch:
    """Some rows, held a column at a time. One with no rows means that a live feed has paused."""

    lines: Sequence[int]
    names: Sequence[str]
    columns: Sequence[Cells]

    @classmethod
    def of_rows(cls, lines: Sequence[int], names: Sequence[str], rows: Sequence[Cells]) -> Self:
        return cls(lines, names, list(zip(*rows, strict=True)) if rows else [()] * len(names))

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self) -> Iterator[Cells]:
        return zip(*self.columns, strict=True)

    def column(self, name: str) -> Cells:
        return self.columns[self.names.index(name)]

    def plus(self, added: dict[str, Cells]) -> "Batch":
        return Batch(self.lines, [*self.names, *added], [*self.columns, *added.values()])

    def without(self, positions: Collection[int]) -> "Batch":
        kept = [position for position in range(len(self)) if position not in positions]
        lines, *columns = ([cells[n] for n in kept] for cells in (self.lines, *self.columns))
        return Batch(lines, self.names, columns)

    def arranged(self, names: Sequence[str], blank: object = None) -> "Batch":
        """With the columns `names`, `blank` where it lacks them, and then any others it has."""
        if self.names == names:
            return self
        own = dict(zip(_numbered(self.names), self.columns, strict=True))
        names = all_names([names, self.names])
        blanks = [blank] * len(self)
        return Batch(self.lines, names, [own.get(key, blanks) for key in _numbered(names)])


@dataclass(frozen=True)
class Table:
    """An open file. Unless it is `rereadable`, as a pipe isn't, `batches` is called only once."""

    name: str
    columns: list[str]
    batches: Callable[[], Iterator[Batch]]
    rereadable: bool = True
    unit: str = "line"  # what a batch's `lines` count
    arrow_types: Sequence[Any] = ()
    page: str = ""  # where JSON pages keep their posts, such as "data"
    cells_take_lines: bool = False  # a line break in a cell is one in the file, as in CSV
    may_widen: bool = False  # a live JSON feed, whose keys couldn't be looked at beforehand


class BadRows:
    """Stops at a row that can't be read or, if `skip`, lists it and carries on.

    `skip` is None for a command that has no such option.
    """

    def __init__(self, skip: bool | None = None) -> None:
        self._skip = skip
        self._listed: set[str] = set()  # a file may be read twice

    def reject(self, message: str) -> None:
        if not self._skip:
            advice = " --skip-bad-rows (data.skip_bad_rows in training) keeps the other rows."
            raise InputError(message + ("" if self._skip is None else advice))
        if message not in self._listed:
            self._listed.add(message)
            note(f"Skipped {message}")

    def summarise(self) -> None:
        if count := len(self._listed):
            note(f"Skipped {counted(count, 'bad row')} in all.")


class Numeral(float):
    """A JSON number that remembers its spelling, as the ID 1e10 isn't 10000000000.0."""

    __slots__ = ("spelling",)
    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number

    def __str__(self) -> str:
        return self.spelling


def note(message: str) -> None:
    """Tell the user how their file was read, on standard error or in a job's log."""
    log.warning(printable(message))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_rows(lines: Collection[int], unit: str = "line") -> str:
    """A count and the first few line numbers, as in "7 rows (lines 2, 5, 9, ...)"."""
    shown = ", ".join(map(str, islice(lines, 3))) + (", ..." if len(lines) > 3 else "")
    return f"{counted(len(lines), 'row')} ({unit}{'' if len(lines) == 1 else 's'} {shown})"


def all_names(headers: Iterable[Sequence[str]]) -> list[str]:
    """The columns of several tables, in order. A name that one of them repeats is repeated."""
    return [name for name, _ in dict.fromkeys(key for names in headers for key in _numbered(names))]


def _numbered(names: Sequence[str]) -> Iterator[tuple[str, int]]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield name, seen[name]


def as_text(cell: object) -> str:
    """A cell as a flat file holds it: empty if it is missing, and JSON if it is nested."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):  # as Hive and Impala store text in Parquet
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, dict | list):
        return as_json(cell)
    return "" if is_missing(cell) else str(cell)


def as_texts(cells: Cells) -> Sequence[str]:
    """`as_text` of each, without a call for each where they are all strings or numbers."""
    kinds = set(map(type, cells))
    if kinds <= {str}:
        return cells
    if kinds <= {str, int, float, bool, type(None)}:  # of which only NaN differs from itself
        return ["" if cell is None or cell != cell else str(cell) for cell in cells]
    return list(map(as_text, cells))


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text).encode


def as_json(cell: object) -> str:
    """Valid JSON, which has no NaN or infinity: they become null and a string."""
    if type(cell) in (int, Numeral) or (type(cell) is float and math.isfinite(cell)):
        return str(cell)
    try:
        return _encode(cell)
    except ValueError:
        lenient = json.dumps(cell, default=as_text)
        return _encode(json.loads(lenient, parse_constant=lambda n: None if n == "NaN" else n))


def is_missing(cell: object) -> bool:
    """pandas and its users write NaN for an empty cell."""
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def encodable(text: str) -> str:
    """With "?" for half an emoji, which JSON can hold and UTF-8 can't."""
    return text if text.isascii() else text.encode(errors="replace").decode()
