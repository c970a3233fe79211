"""CSV and its relatives, as people and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from tse.errors import InputError
from tse.tables.formats import grid
from tse.tables.formats.grid import HEADER_LINES, is_blank
from tse.tables.formats.lines import LONGEST_LINE, Lines
from tse.tables.formats.table import Cells, Row, Table, as_text

_NO_SEPARATOR = "\ud800"  # never in decoded text, so a file of one column keeps its commas
_SEPARATORS = (_NO_SEPARATOR, ",", "\t", ";", "|")
_BADLY_QUOTED = re.compile(r'"(?!(?:[^"]|"")*+"\Z)')
# Not a signed number. Apostrophes may lead, so that adding one more can always be undone.
_FORMULA = re.compile(r"'*+(?![+-][\d.,]++(?:[eE][+-]?\d+)?\Z)\s*+[=+\-@]")
_OWN_COLUMNS = {"label", "confidence"}  # a table with both holds tse's predictions


class _Header(NamedTuple):
    has_expected_name: bool
    heads_a_table: bool
    start: int  # how many lines come before it
    separator: str
    cells: list[str]

    @property
    def rank(self) -> tuple[bool, bool, int, int]:
        return self.has_expected_name, self.heads_a_table, -self.start, len(self.cells)


def names_a_column(lines: Lines, expect: Collection[str]) -> bool:
    header = _find_header(lines, expect)
    if header is None or not header.has_expected_name:
        return header is not None and grid.by_position(expect)
    return header.heads_a_table or header.start == 0


def read(lines: Lines, expect: Collection[str]) -> Table:
    """In tse's own predictions, the apostrophes that `write` added are taken off again."""
    found = _find_header(lines, expect)
    if found is None:
        raise grid.no_header(lines.name)
    is_own = _OWN_COLUMNS.issubset(name.removeprefix("tse_") for name in found.cells)
    dialect: dict[str, Any] = {"delimiter": found.separator}
    if found.separator == "\t" and not is_own and _is_unquoted(lines, found.start):
        dialect["quoting"] = csv.QUOTE_NONE
    headless = grid.by_position(expect) and not found.has_expected_name
    header = grid.numbered(len(found.cells)) if headless else found.cells

    def body(text: Iterable[str], *, strict: bool = False) -> Iterator[Row]:
        rows = _parsed(text, found.start, lines.name, strict=strict, **dialect)
        return islice(rows, 0 if headless else 1, None)

    fields = _usual_width(header, (cells for _, cells in body(lines.head)))
    columns = grid.used_columns(header[:fields], lambda: (row for _, row in body(lines.preview())))

    def rows() -> Iterator[Row]:
        aligned = _aligned(body(lines, strict=True), fields, len(header), lines.name)
        fitted = grid.fitted(aligned, len(columns), lines.name)
        return ((line, list(map(_restored, row))) for line, row in fitted) if is_own else fitted

    return Table(list(map(_restored, columns)) if is_own else columns, rows, lines.rereadable)


def write(
    file: IO[bytes], names: Sequence[str], rows: Iterable[Cells], separator: str, *, raw: bool
) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8", errors="replace", newline="")
    # With any other line ending, the csv module leaves a lone "\r" unquoted.
    writer = csv.writer(text, delimiter=separator, lineterminator="\r\n")
    try:
        for row in chain([names], rows):
            cells = [cell if type(cell) is str else as_text(cell) for cell in row]
            writer.writerow(cells if raw else [f"'{c}" if _FORMULA.match(c) else c for c in cells])
    finally:
        text.detach()


def _restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _find_header(lines: Lines, expect: Collection[str]) -> _Header | None:
    csv.field_size_limit(LONGEST_LINE)
    sample = [line[:20_000] for line in lines.head[: 2 * HEADER_LINES]]
    declared = re.match(r'"?sep=([^"\r\n])', sample[0]) if sample else None
    headers: list[_Header] = []
    for start in range(1 if declared else 0, min(HEADER_LINES, len(sample))):
        if not sample[start].strip(' \t\r\n,;|"'):
            continue
        for separator in (_NO_SEPARATOR, declared[1]) if declared else _SEPARATORS:
            rows = list(csv.reader(sample[start:], delimiter=separator))
            cells = next(csv.reader(lines.head[start:], delimiter=separator))
            above = [next(csv.reader([line], delimiter=separator)) for line in sample[:start]]
            rank = grid.header_rank(above, rows, expect)
            headers.append(_Header(*rank, start, separator, cells))
        # Where there may be no header, a lower line is a row like any other.
        if grid.by_position(expect) or max(each.rank for each in headers)[:2] == (True, True):
            break
    return max(headers, key=lambda header: header.rank, default=None)


def _is_unquoted(lines: Lines, start: int) -> bool:
    """Whether a TSV uses no quoting, so that a tweet may open with a bare quote."""
    if lines.head[start].startswith('"'):
        return False
    tabs, has_bare_quote = set(), False
    for line in islice(lines.preview(), start, None):
        if line.strip():
            tabs.add(line.count("\t"))
        if not has_bare_quote and '"' in line:
            has_bare_quote = any(map(_BADLY_QUOTED.match, line.rstrip("\r\n").split("\t")))
    return len(tabs) == 1 and has_bare_quote


def _parsed(lines: Iterable[str], start: int, source: str, **dialect: Any) -> Iterator[Row]:
    reader, line = csv.reader(islice(lines, start, None), **dialect), start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line}: a cell opens with a quote but doesn't end with one. "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from error


def _usual_width(header: list[str], rows: Iterable[Cells]) -> int:
    """How many fields a row has. Empty ones may trail either the header or all the rows."""
    widths = Counter(
        len(row)
        for row in rows
        if not is_blank(row) and is_blank(row[len(header) :]) and is_blank(header[len(row) :])
    )
    return max(widths, key=lambda n: (widths[n], n == len(header)), default=len(header))


def _aligned(rows: Iterable[Row], fields: int, named: int, source: str) -> Iterator[Row]:
    """A row with more or fewer fields than the others has cells in the wrong columns."""
    for line, cells in rows:
        if len(cells) == fields and (fields <= named or is_blank(cells[named:])):
            yield line, cells
        elif not is_blank(cells):
            raise InputError(
                f"{source}, line {line}: expected {min(fields, named)} fields but found "
                f"{len(cells)}. A cell that holds the separator or a line break must be in quotes."
            )
