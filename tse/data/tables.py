"""Reading tables as people and spreadsheets save them, and writing them back safely."""

import csv
import gzip
import io
import math
import re
import zlib
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Final
from zipfile import BadZipFile

import charset_normalizer
import pandas as pd

from tse.data.columns import header_rank, is_blank
from tse.errors import InputError
from tse.files import written_whole

Rows = dict[int, list[str]]  # By the line on which each starts, the header first.

MAX_CELL_LENGTH = 2**31 - 1
HEADER_LINES = 50  # How far down the header may be.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ENCODING_OPTION = "--encoding (data.encoding in training)"
NO_SEPARATOR = "\ud800"  # Never in decoded text, so a file of one column keeps its commas.
SEPARATORS = (NO_SEPARATOR, ",", "\t", ";", "|")
BADLY_QUOTED = re.compile(r'"(?!(?:[^"]|"")*+"\Z)')
# Not a signed number. Apostrophes may lead, so that adding one more can always be undone.
FORMULA = re.compile(r"'*(?![+-][\d.,]+(?:[eE][+-]?\d+)?\Z)\s*[=+\-@]")
OWN_COLUMNS = {"label", "confidence"}  # A table with both holds tse's predictions.


def read_table(path: Path, *, expect: Collection[str], encoding: str | None = None) -> pd.DataFrame:
    """Read delimited text (perhaps gzipped) or an .xlsx as untouched strings, indexed by line.

    The header should hold at least one name from `expect`, which tells it from a title. In
    tse's own predictions, the apostrophes that `write_table` added are taken off again.
    """
    content = _read_bytes(path)
    if path.suffix.lower() == ".xlsx":
        rows = _sheet_rows(content, expect, path)
    else:
        rows = _text_rows(_decode(content, encoding, path), expect, path)
    if not rows:
        raise InputError(f"{path} is empty, or has no header in its first {HEADER_LINES} lines.")
    table = _as_table(rows, path)
    if OWN_COLUMNS.issubset(name.removeprefix("tse_") for name in table.columns):
        return table.map(_restored)
    return table


def read_lines(path: Path) -> list[str]:
    """A text file's lines. `str.splitlines` would also cut at characters that tweets contain."""
    return re.split(r"\r\n?|\n", _decode(_read_bytes(path), None, path))


def write_table(table: pd.DataFrame, path: Path, *, raw: bool = False) -> None:
    """Write a .csv or .tsv. Unless `raw`, text that would run as a formula gets an apostrophe."""
    separator = separator_for(path)
    if not raw:
        # Not `table.map`, which turns a column of integers into floats if one is missing.
        cells = [[_defused(cell) for cell in row] for row in table.to_numpy(dtype=object)]
        table = pd.DataFrame(cells, columns=table.columns.map(_defused), dtype=object)
    # Tabs in cells can make a quoted TSV look like an unquoted one, unless its header is quoted.
    has_tabs = separator == "\t" and any("\t" in str(cell) for cell in table.to_numpy().flat)
    quoting: Final = csv.QUOTE_ALL if has_tabs else csv.QUOTE_MINIMAL
    try:
        with written_whole(path) as draft:
            # With any other line ending, the csv module leaves a lone "\r" unquoted.
            table.to_csv(draft, sep=separator, index=False, quoting=quoting, lineterminator="\r\n")
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from error


def separator_for(path: Path) -> str:
    separator = {".csv": ",", ".tsv": "\t"}.get(path.suffix.lower())
    if separator is None:
        raise InputError(f"Can't write {path}: the name must end in .csv or .tsv.")
    return separator


def _read_bytes(path: Path) -> bytes:
    try:
        content = path.expanduser().read_bytes()
        return gzip.decompress(content) if path.suffix.lower() == ".gz" else content
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Can't read {path}: {reason}.") from error


def _defused(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _restored(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _decode(content: bytes, encoding: str | None, path: Path) -> str:
    if encoding is None:
        # Tweets look like noise to the library, whose own ranking takes Kaggle's UTF-8 for
        # Windows-1252. So ask it for every encoding that fits, and prefer them in our order.
        fits = charset_normalizer.from_bytes(
            content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        encoding = min((fit.encoding for fit in fits), key=ENCODINGS.index, default="utf_8")
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"Can't decode {path}: {error}. Name its encoding with {ENCODING_OPTION}."
        ) from error
    if "\0" in text[:8]:
        raise InputError(f"{path} isn't text, or needs its encoding named with {ENCODING_OPTION}.")
    return text


def _text_rows(text: str, expect: Collection[str], path: Path) -> Rows:
    csv.field_size_limit(MAX_CELL_LENGTH)
    lines = io.StringIO(text, newline="").readlines()
    found = _find_header(lines, expect)
    if found is None:
        return {}
    start, separator = found
    may_be_unquoted = separator == "\t" and not lines[start].startswith('"')
    if may_be_unquoted and (rows := _unquoted_tsv_rows(lines, start)):
        return rows
    rows, line = {}, start + 1
    reader = csv.reader(lines[start:], delimiter=separator, strict=True)
    try:
        for row in reader:
            rows[line] = row
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a cell opens with a quote but doesn't end with one. "
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from error
    return rows


def _find_header(lines: list[str], expect: Collection[str]) -> tuple[int, str] | None:
    """Return how many lines come before the header, and the separator."""
    sample = [line[:20_000] for line in lines[: 2 * HEADER_LINES]]
    declared = re.match(r'"?sep=([^"\r\n])', sample[0]) if sample else None
    ranks = {}
    for start in range(1 if declared else 0, min(HEADER_LINES, len(sample))):
        for separator in (NO_SEPARATOR, declared[1]) if declared else SEPARATORS:
            rows = list(csv.reader(sample[start:], delimiter=separator))
            if sample[start].strip(' \t\r\n,;|"'):
                ranks[start, separator] = (header_rank(rows, expect), -start, len(rows[0]))
    return max(ranks, key=ranks.__getitem__, default=None)


def _unquoted_tsv_rows(lines: list[str], start: int) -> Rows | None:
    """Read a TSV that uses no quoting, if it is one: there, a tweet may open with a bare quote."""
    reader = csv.reader(lines[start:], delimiter="\t", quoting=csv.QUOTE_NONE)
    rows = {line: row for line, row in enumerate(reader, start + 1) if row}
    aligned = len({len(row) for row in rows.values()}) == 1
    cells = (cell for row in rows.values() for cell in row)
    return rows if aligned and any(map(BADLY_QUOTED.match, cells)) else None


def _sheet_rows(content: bytes, expect: Collection[str], path: Path) -> Rows:
    import openpyxl
    from openpyxl.utils.escape import unescape

    try:
        sheet = openpyxl.load_workbook(io.BytesIO(content), data_only=True).worksheets[0]
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError, zlib.error) as error:
        raise InputError(f"Can't read {path} as an Excel workbook: {error}.") from error
    cells = [["" if cell is None else unescape(str(cell)) for cell in row] for row in sheet.values]
    rows = {line: row for line, row in enumerate(cells, 1) if not is_blank(row)}
    sample = list(rows.values())[: 2 * HEADER_LINES]
    starts = range(min(HEADER_LINES, len(sample)))
    start = max(starts, key=lambda start: header_rank(sample[start:], expect), default=0)
    return dict(list(rows.items())[start:])


def _as_table(rows: Rows, path: Path) -> pd.DataFrame:
    header = rows.pop(min(rows))
    # In a single column, a blank cell is an empty tweet: only a line with no cell is skipped.
    is_kept = bool if len(header) == 1 else lambda row: not is_blank(row)
    rows = {line: row for line, row in rows.items() if is_kept(row)}

    # Empty fields may trail the header or the rows, but one row with more than the others has
    # a stray separator, which has shifted its cells.
    widths = Counter(
        len(row)
        for row in rows.values()
        if is_blank(row[len(header) :]) and is_blank(header[len(row) :])
    )
    width = max(widths, key=lambda n: (widths[n], n == len(header)), default=len(header))
    for line, row in rows.items():
        if len(row) != width or not is_blank(row[len(header) :]):
            raise InputError(
                f"{path}, line {line}: expected {width} fields but found {len(row)}. "
                "A cell that holds the separator or a line break must be in quotes."
            )

    width = min(width, len(header))
    while width > 1 and is_blank([header[width - 1], *(row[width - 1] for row in rows.values())]):
        width -= 1
    cells = [row[:width] for row in rows.values()]
    return pd.DataFrame(cells, index=list(rows), columns=header[:width], dtype=str)
