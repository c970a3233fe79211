"""Excel workbooks. Numbers and dates keep their types, and text is never written as a formula."""

import datetime as dt
import io
import math
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from tse.errors import InputError
from tse.tables.columns import numbered_place
from tse.tables.formats import grid
from tse.tables.formats.grid import HEADER_LINES
from tse.tables.formats.streams import reading
from tse.tables.formats.table import (
    ROWS_AT_ONCE,
    Batch,
    Cells,
    EmptyFile,
    Numeral,
    Row,
    Table,
    as_text,
    as_texts,
    counted,
    encodable,
    note,
)

_MOST_CELLS = 50_000_000
_MOST_BYTES = 2_000_000_000  # of one part, unpacked
_EXACT = 10**15  # Excel keeps 15 digits, and would round a post's ID

_UNSAVED_FORMULA = re.compile(
    rb'<c r="[A-Z]+(\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|(?<!/)>[^<]*</f>)(?!<v>[^<])'
)
_FAR_VALUE = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>')
_ROW_NUMBER = re.compile(rb'<c r="[A-Z]+(\d+)')
_TIME_FORMATS = {dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.date: "yyyy-mm-dd", dt.time: "hh:mm:ss"}


class _Sheet(NamedTuple):
    name: str
    has_expected_name: bool
    table: Table
    titles: int
    header_line: int
    unsaved: list[int]  # the row of each formula that has no saved value


def read(path: Path, expect: Collection[str], chosen: str | None) -> Table:
    """The sheet `chosen`, or else the first visible one whose header has an expected name."""
    from zipfile import BadZipFile

    import python_calamine as calamine

    with reading(path, BadZipFile, LookupError, SyntaxError, ValueError, calamine.CalamineError):
        content = path.read_bytes()  # given a name, calamine goes by its suffix
        parts = _Parts(content, path)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        listed = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        visible = [s.name for s in listed if s.visible == calamine.SheetVisibleEnum.Visible]
        hidden = [s.name for s in listed if s.name not in visible]
        names = visible if chosen is None else [_named(chosen, visible + hidden, path)]
        sheets = [found for name in names if (found := _sheet(book, parts, name, expect, path))]
    if not sheets:
        error = InputError if hidden or chosen else EmptyFile  # others may have posts
        raise error(f"{path} has no visible sheet with anything in it. Is --sheet right?")
    sheet = max(sheets, key=lambda each: each.has_expected_name)

    others = [repr(each.name) for each in sheets if each is not sheet]
    if others := others + [f"{name!r} (hidden)" for name in hidden if chosen is None]:
        note(
            f"{path}: reading the sheet {sheet.name!r}, and not {', '.join(others)}. "
            "Choose another with --sheet (data.sheet in training)."
        )
    grid.note_titles(path, sheet.titles, sheet.header_line)
    if sheet.unsaved:
        note(
            f"{path} has {counted(len(sheet.unsaved), 'formula')} with no saved value, in "
            f"{counted(len(set(sheet.unsaved)), 'row')} from row {sheet.unsaved[0]}, read as "
            "empty. To fill them, open the workbook in a spreadsheet and save it."
        )
    return sheet.table


class _Parts:
    """A workbook's XML, for the two things that calamine doesn't tell."""

    def __init__(self, content: bytes, path: Path) -> None:
        from xml.etree.ElementTree import fromstring
        from zipfile import ZipFile

        self._zip, self._path = ZipFile(io.BytesIO(content)), path
        if any(part.file_size > _MOST_BYTES for part in self._zip.infolist()):
            raise InputError(f"{path} is past the limit of 2 GB unpacked. Save it as CSV.")
        links = fromstring(self._zip.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.attrib["Target"] for link in links}
        self._sheets = {
            sheet.get("name"): "xl/" + targets[link].lstrip("/").removeprefix("xl/")
            for sheet in fromstring(self._zip.read("xl/workbook.xml")).findall("*/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }

    def check(self, name: str) -> list[int]:
        """Refuse a sheet too vast to hold, and give the row of each formula that has no value."""
        xml = self._zip.read(self._sheets[name])
        column = max(set(_FAR_VALUE.findall(xml)), key=lambda c: (len(c), c), default=b"Z")
        width = sum((letter - 64) * 26**power for power, letter in enumerate(column[::-1]))
        last = _ROW_NUMBER.match(xml, max(xml.rfind(b"<c ", 0, xml.rfind(b"</c>")), 0))
        if last and width * int(last[1]) > _MOST_CELLS:
            raise InputError(
                f"{self._path}: the values of the sheet {name!r} reach to column "
                f"{column.decode()} and row {int(last[1]):,}, past the limit of {_MOST_CELLS:,} "
                "cells. Delete any stray cells, or save it as CSV."
            )
        return list(map(int, _UNSAVED_FORMULA.findall(xml))) if b"<f" in xml else []


def _named(chosen: str, names: list[str], path: Path) -> str:
    for name in names:
        if name.strip().casefold() == chosen.strip().casefold():
            return name
    if (place := numbered_place(chosen, names)) is not None:
        return names[place]
    listed = ", ".join(map(repr, names))
    raise InputError(f"{path} has no sheet called {chosen!r}. Its sheets are {listed}.")


def _sheet(
    book: Any, parts: _Parts, name: str, expect: Collection[str], path: Path
) -> _Sheet | None:
    unsaved = parts.check(name)
    sheet, with_formulas = book.get_sheet_by_name(name, load_merged_cells=False), set(unsaved)
    head = [(line, as_texts(row)) for line, row in islice(_rows(sheet, ()), 2 * HEADER_LINES)]
    if not head:
        return None
    sample = [cells for _, cells in head]
    starts = range(1 if grid.by_position(expect) else min(HEADER_LINES, len(sample)))
    ranks = [grid.header_rank(sample[:start], sample[start:], expect) for start in starts]
    start = ranks.index(max(ranks))
    is_named, header_line = ranks[start][0], head[start][0]
    has_header = is_named or not grid.by_position(expect)

    def body() -> Iterator[Row]:
        return (row for row in _rows(sheet, with_formulas) if row[0] >= header_line + has_header)

    names = grid.used_columns(sample[start], lambda: (as_texts(row) for _, row in body()))
    names = names if has_header else grid.numbered(len(names))

    def batches() -> Iterator[Batch]:
        rest = body()
        while rows := dict(islice(rest, ROWS_AT_ONCE)):
            yield Batch.of_rows(list(rows), names, [row[: len(names)] for row in rows.values()])

    table = Table(str(path), names, batches, unit="row")
    return _Sheet(name, is_named, table, start, header_line, unsaved)


def _rows(sheet: Any, with_formulas: Collection[int]) -> Iterator[Row]:
    """Each row that has a value or a formula, from column A on."""
    margin = [""] * (sheet.start[1] if sheet.start else 0)
    line = 0
    for line, values in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else (), 1):
        cells = [value if type(value) is str else _value(value) for value in values]
        if line in with_formulas or any(type(c) is not str or c.strip() for c in cells):
            yield line, margin + cells
    # calamine's rows end at the last that has a value.
    for later in sorted(each for each in with_formulas if each > line):
        yield later, margin + [""] * sheet.width


def _value(value: Any) -> Any:
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) <= 2**53 else value
    return getattr(value, "value", value)  # the spelling of an error such as #N/A


def write(file: IO[bytes], names: Sequence[str], batches: Iterable[Batch]) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch) / "book"  # XlsxWriter fails noisily if its own file does
        book = xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": scratch})
        book.use_zip64()
        styles = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
        sheet = book.add_worksheet("tse")
        sheet.freeze_panes(1, 0)
        rows: Iterable[Cells] = chain([names], chain.from_iterable(map(Batch.rows, batches)))
        for line, row in enumerate(rows):
            for column, cell in enumerate(row):
                if _write_cell(sheet, line, column, cell, styles):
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


def _write_cell(sheet: Any, line: int, column: int, cell: Any, styles: dict[Any, Any]) -> Any:
    """Write a cell as its own type. The result is true only if the sheet can't hold it."""
    if type(cell) is bool:
        return sheet.write_boolean(line, column, cell)
    if type(cell) in (int, float, Numeral) and abs(cell) < _EXACT and math.isfinite(cell):
        return sheet.write_number(line, column, cell)
    if isinstance(cell, dt.date | dt.time) and _fits_a_date_cell(cell):
        if line < 2:  # in a column of the usual width, a time shows as ####
            sheet.set_column(column, column, 19)
        style = next(style for kind, style in styles.items() if isinstance(cell, kind))
        naive = cell.replace(tzinfo=None) if isinstance(cell, dt.datetime | dt.time) else cell
        return sheet.write_datetime(line, column, naive, style)
    text = encodable(as_text(cell))
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own XML
        return sheet.write_rich_string(line, column, text[0], text[1], text[2:])
    return text and sheet.write_string(line, column, text)


def _fits_a_date_cell(cell: dt.date | dt.time) -> bool:
    """Excel has no time zones, so only UTC can go unsaid, and no dates before 1900."""
    offset = cell.utcoffset() if isinstance(cell, dt.datetime | dt.time) else None
    return not offset and (isinstance(cell, dt.time) or cell.year > 1900)
