"""Excel workbooks. Every cell is read and written as text, so none is ever a formula."""

import io
import shutil
import tempfile
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from tse.errors import InputError
from tse.tables.formats import grid
from tse.tables.formats.grid import HEADER_LINES
from tse.tables.formats.lines import HEAD_LINES, reading
from tse.tables.formats.table import Cells, Row, Table, as_text, encodable

_DAMAGE = (BadZipFile, LookupError, SyntaxError, TypeError, ValueError)


def read(path: Path, expect: Collection[str]) -> Table:
    """The first sheet whose header has an expected name, or else the first that isn't empty."""
    import openpyxl

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which aren't read
    with reading(path, *_DAMAGE):
        content = io.BytesIO(path.read_bytes())  # given a name, openpyxl insists on its suffix
        sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
    tables = [found for sheet in sheets if (found := _sheet_table(sheet, expect, path))]
    if not tables:
        raise grid.no_header(path)
    return max(tables, key=lambda found: found[0])[1]


def _sheet_table(sheet: Any, expect: Collection[str], path: Path) -> tuple[bool, Table] | None:
    declared_width = sheet.max_column or 0
    sheet.reset_dimensions()  # some programs declare too few rows
    head = list(islice(_rows(sheet, path), HEAD_LINES))
    if not head:
        return None
    width = max(declared_width, *(len(cells) for _, cells in head))
    sample = [row for _, row in grid.fitted(head[: 2 * HEADER_LINES], width, path)]
    starts = range(1 if grid.by_position(expect) else min(HEADER_LINES, len(sample)))
    ranks = [grid.header_rank(sample[:start], sample[start:], expect) for start in starts]
    start = ranks.index(max(ranks))
    named, first_line = ranks[start][0], head[start][0]
    headless = grid.by_position(expect) and not named

    def body() -> Iterator[Row]:
        rows = dropwhile(lambda row: row[0] < first_line, _rows(sheet, path))
        return islice(rows, 0 if headless else 1, None)

    columns = grid.used_columns(sample[start], lambda: (cells for _, cells in body()))
    if headless:
        columns = grid.numbered(len(columns))
    return named, Table(columns, lambda: grid.fitted(body(), len(columns), path), rereadable=False)


def _rows(sheet: Any, path: Path) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    with reading(path, *_DAMAGE):
        for line, values in enumerate(sheet.values, 1):
            if not grid.is_blank(cells := [unescape(as_text(value)) for value in values]):
                yield line, cells


def write(file: IO[bytes], names: Sequence[str], rows: Iterable[Cells]) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch) / "book"  # XlsxWriter fails noisily if its own file does
        book = xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": scratch})
        book.use_zip64()
        sheet = book.add_worksheet("tse")
        sheet.freeze_panes(1, 0)
        for line, row in enumerate(chain([names], rows)):
            for column, text in enumerate(map(as_text, row)):
                if text and _write_text(sheet, line, column, encodable(text)):
                    raise InputError(
                        f"Row {line + 1:,} won't fit in a workbook, which holds 1,048,576 rows and "
                        "32,767 characters a cell. Write .csv or .parquet."
                    )
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        with draft.open("rb") as finished:
            shutil.copyfileobj(finished, file)


def _write_text(sheet: Any, line: int, column: int, text: str) -> int:
    """Zero if it fits."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        return int(sheet.write_rich_string(line, column, text[0], text[1], text[2:]))
    return int(sheet.write_string(line, column, text))
