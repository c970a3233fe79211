"""CSV and its relatives, as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any, NamedTuple

from tse.errors import InputError
from tse.tables.columns import folded
from tse.tables.formats import formulas, grid
from tse.tables.formats.grid import HEADER_LINES, MOST_COLUMNS, is_blank
from tse.tables.formats.lines import HEAD_LINES, LONGEST_LINE, Text
from tse.tables.formats.table import Batch, Cells, EmptyFile, Table, as_texts
from tse.tables.own import is_run_table, own_columns

_NO_SEPARATOR = "\ud800"  # never in decoded text, so a file of one column keeps its commas
_SEPARATORS = (_NO_SEPARATOR, ",", "\t", ";", "|")
_BADLY_QUOTED = re.compile(r'"(?!(?:[^"]|"")*+"\Z)')
_QUOTE_ADVICE = (
    "a cell opens with a quote but doesn't end with one. "
    'Put the whole cell in quotes, and write each quote inside it as "".'
)

_Rows = tuple[list[int], list[list[str]]]  # with the lines on which they start


class _Header(NamedTuple):
    has_expected_name: bool
    heads_a_table: bool
    start: int  # how many lines come before it
    separator: str
    rows: list[list[str]]  # itself, and some that follow

    @property
    def rank(self) -> tuple[bool, bool, int, int]:
        return self.has_expected_name, self.heads_a_table, -self.start, len(self.rows[0])


def is_table(text: Text, expect: Collection[str]) -> bool:
    """Whether a .txt file or a pipe holds a table, and not a post a line."""
    header = _find_header(text, expect)
    if header is None or grid.by_position(expect):
        return header is not None
    if header.has_expected_name and _is_plausible(header, text):
        return True
    first = _find_header(text, ["1"])
    if first and _is_regular(first) and len(first.rows) >= (2 if first.separator == "\t" else 3):
        raise InputError(
            f"{text.name} looks like a table of {len(first.rows[0])} columns, but no header names "
            "its text. Choose a column with --text-column, by name or by position from 1, or "
            "give --input-format lines to read whole lines."
        )
    return False


def read(text: Text, expect: Collection[str]) -> Table:
    found = _find_header(text, expect)
    if found is None:
        is_empty = text.is_whole and not any(map(_has_words, text.head))
        raise EmptyFile(f"{text.name} is empty.") if is_empty else grid.no_header(text.name)
    dialect: dict[str, Any] = {"delimiter": found.separator}
    if found.separator == "\t" and not own_columns(found.rows[0]) and _is_unquoted(text, found):
        dialect["quoting"] = csv.QUOTE_NONE
    header, skip = _header_cells(text, found.start, dialect)
    if grid.by_position(expect) and not found.has_expected_name:
        header, skip = grid.numbered(len(header)), found.start
    titles = [line for line in text.head[: found.start] if _has_words(line)]
    grid.note_titles(text.name, sum(not _declared(line) for line in titles), found.start + 1)

    fields = _usual_width(header, _lenient(text.head[skip:HEAD_LINES], dialect))
    names = grid.used_columns(
        header[:fields], lambda: _lenient(islice(text.preview(), skip, None), dialect)
    )

    def batches() -> Iterator[Batch]:
        for rows in _parsed(text, skip, dialect):
            batch = _fitted(rows, names, fields, text)
            yield formulas.restored(batch) if is_run_table(names) else batch

    return Table(text.name, names, batches, text.rereadable, cells_take_lines=True)


def write(file: IO[bytes], names: Sequence[str], batches: Iterable[Batch], separator: str) -> None:
    """Exactly as the csv module would, but a column at a time, which is three times as fast."""
    header = Batch.of_rows([0], names, [names])
    for batch in filter(None, chain([header], batches)):
        columns = [_quoted(as_texts(cells), separator) for cells in batch.columns]
        if len(columns) == 1:  # where an empty cell would be a blank line
            columns = [[cell or '""' for cell in columns[0]]]
        text = "\r\n".join(map(separator.join, zip(*columns, strict=True))) + "\r\n"
        file.write(text.encode(errors="replace"))


def _quoted(cells: Sequence[str], separator: str) -> Sequence[str]:
    if not any(map("".join(cells).__contains__, (separator, '"', "\n", "\r"))):
        return cells
    return [
        '"' + cell.replace('"', '""') + '"'
        if separator in cell or '"' in cell or "\n" in cell or "\r" in cell
        else cell
        for cell in cells
    ]


def _find_header(text: Text, expect: Collection[str]) -> _Header | None:
    csv.field_size_limit(LONGEST_LINE)
    sample = [line[:20_000] for line in text.head[: 2 * HEADER_LINES]]
    declared = _declared(sample[0]) if sample else None
    headers: list[_Header] = []
    wanted, is_named = set(map(folded, expect)), False
    for start in range(1 if declared else 0, min(HEADER_LINES, len(sample))):
        # Once a line has an expected name, only another that has one can outrank it.
        may_rank = not is_named or any(name in folded(sample[start]) for name in wanted)
        if not (may_rank and _has_words(sample[start])):
            continue
        for separator in (_NO_SEPARATOR, declared) if declared else _SEPARATORS:
            rows = list(csv.reader(sample[start:], delimiter=separator))
            above = [next(csv.reader([line], delimiter=separator)) for line in sample[:start]]
            headers.append(_Header(*grid.header_rank(above, rows, expect), start, separator, rows))
        # Where there may be no header, a lower line is a row like any other.
        is_named, heads_a_table, *_ = max(each.rank for each in headers)
        if grid.by_position(expect) or (is_named and heads_a_table):
            break
    return max(headers, key=lambda header: header.rank, default=None)


def _declared(line: str) -> str | None:
    """The separator that a first line such as "sep=;" names, for Excel's sake."""
    return found[1] if (found := re.match(r'"?sep=([^"\r\n])', line)) else None


def _has_words(line: str) -> bool:
    return bool(line.strip(' \t\r\n,;|"'))


def _is_plausible(header: _Header, text: Text) -> bool:
    """Whether it is a header, and not a post such as "eat, tweet, repeat"."""
    cells, *below = header.rows
    titles = sum(map(_has_words, text.head[: header.start]))
    if titles:
        return header.heads_a_table and not _is_prose(header) and len(below) > titles
    if _is_prose(header):
        return bool(below) and all(len(row) == len(cells) for row in below if row)
    return True


def _is_prose(header: _Header) -> bool:
    return header.separator != "\t" and any(cell.startswith(" ") for cell in header.rows[0][1:])


def _is_regular(header: _Header) -> bool:
    widths = {len(row) for row in header.rows[:-1] if row} | {len(header.rows[0])}
    return header.heads_a_table and len(widths) == 1 and not _is_prose(header)


def _is_unquoted(text: Text, header: _Header) -> bool:
    """Whether a TSV uses no quoting, so that a post may open with a bare quote."""
    if text.head[header.start].startswith('"'):
        return False
    tabs, has_bare_quote = text.head[header.start].count("\t"), False
    for line in filter(str.strip, islice(text.preview(), header.start, None)):
        if line.count("\t") != tabs:  # as in a quoted cell that has a tab or a line break
            return False
        if not has_bare_quote and '"' in line:
            has_bare_quote = any(map(_BADLY_QUOTED.match, line.rstrip("\r\n").split("\t")))
    return has_bare_quote


def _header_cells(text: Text, start: int, dialect: dict[str, Any]) -> tuple[list[str], int]:
    """The header, and how many lines come before the first row."""
    reader = csv.reader(text.head[start:], strict=True, **dialect)
    try:
        cells = next(reader)
    except csv.Error as error:
        fault = "is too long to be a header." if "limit" in str(error) else _QUOTE_ADVICE
        raise InputError(f"{text.name}, line {start + 1}: {fault}") from error
    if len(cells) > MOST_COLUMNS:
        raise InputError(f"{text.name} is past the limit of {MOST_COLUMNS:,} columns.")
    return cells, start + reader.line_num


def _lenient(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[list[str]]:
    """Rows to look at beforehand. Faults are left for the real reading, which names their lines."""
    try:
        yield from csv.reader(lines, **dialect)
    except csv.Error:
        return


def _usual_width(header: list[str], rows: Iterable[Cells]) -> int:
    """How many fields a row has. Empty ones may trail either the header or all the rows."""
    widths = Counter(
        len(row)
        for row in rows
        if not is_blank(row) and is_blank(row[len(header) :]) and is_blank(header[len(row) :])
    )
    return max(widths, key=lambda n: (widths[n], n == len(header)), default=len(header))


def _parsed(text: Text, skip: int, dialect: dict[str, Any]) -> Iterator[_Rows]:
    """The rows of each block of lines. One whose quoted cell runs on waits for the next block."""
    waiting: list[str] = []
    first = skip + 1
    for block in chain(text.lines(skip), [None]):
        waiting += block or []
        lines, rows, done = [], [], 0
        while block != [] and done < len(waiting):
            reader, before = csv.reader(islice(waiting, done, None), strict=True, **dialect), done
            try:
                for cells in reader:
                    lines.append(first + done)
                    rows.append(cells)
                    done = before + reader.line_num
            except csv.Error as error:
                runs_on = block is not None and "unexpected end" in str(error)
                if runs_on and sum(map(len, waiting[done:])) < LONGEST_LINE:
                    break
                text.bad_rows.reject(f"{text.name}, line {first + done}: {_QUOTE_ADVICE}")
                done += 1  # that line alone, so that an unclosed quote swallows no other row
        if rows or block == []:
            yield lines, rows
        first += done
        del waiting[:done]


def _fitted(parsed: _Rows, names: list[str], fields: int, text: Text) -> Batch:
    """Without blank rows. One with more or fewer `fields` has cells in the wrong columns."""
    lines, rows = parsed
    width = len(names)
    if fields == width and set(map(len, rows)) == {width}:  # nearly every block
        batch = Batch.of_rows(lines, names, rows)
        if width == 1 or all(map(str.strip, batch.columns[0])):
            return batch
    kept = {}
    for line, cells in zip(lines, rows, strict=True):
        if is_blank(cells) and not len(cells) == width == 1:
            continue
        if len(cells) == fields and is_blank(cells[width:]):
            kept[line] = cells[:width]
        else:
            text.bad_rows.reject(
                f"{text.name}, line {line}: expected {width} fields but found {len(cells)}. "
                "A cell that holds the separator or a line break must be in quotes."
            )
    return Batch.of_rows(list(kept), names, list(kept.values()))
