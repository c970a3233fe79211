"""Whole tables as data frames of strings, indexed by line."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self, Unpack

import numpy as np
import pandas as pd

from tse.errors import InputError
from tse.tables.fields import nested
from tse.tables.formats import open_table, write_batches
from tse.tables.formats.table import BadRows, Batch, Column, Table
from tse.tables.loaded import LoadedPosts, joined, strings
from tse.tables.posts import PostReader, ReadOptions, Sources, TextColumns

_ARROW_TYPES = {"i": "int64", "f": "float64", "b": "bool"}


class Posts(LoadedPosts):
    @cached_property
    def table(self) -> pd.DataFrame:
        return _frame(self.rows)

    def field(self, name: str, option: str | None = None) -> "pd.Series[str]":
        """A column's or a dotted path's values as strings. Its `name` is the file's spelling."""
        path, cells = self.values(name, option)
        return pd.Series(strings(cells), self.table.index, dtype=str, name=path)

    def members(self, name: str, option: str | None = None) -> "pd.Series[str]":
        """As `field`, but a line comes once for each item of a list, and not for an empty one."""
        path, cells = self.values(name, option)
        lines, items = [], []
        for line, cell in zip(self.rows.lines, cells, strict=True):
            value = cell if (found := nested(cell)) is None else found
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, dict):
                    paths = ", ".join(f"{path}.{key}" for key in list(item)[:20])
                    raise InputError(f"{self.source}: {path!r} holds objects. Name one of {paths}.")
                lines.append(line)
                items.append(item)
        return pd.Series(strings(items), pd.Index(lines, dtype=int), dtype=str, name=path)

    def as_in_spreadsheet(self) -> Self:
        """Indexed by the rows that a spreadsheet shows, where those differ from a file's lines."""
        if not self.cells_take_lines:
            return self
        rows = replace(self.rows, lines=self.spreadsheet_rows().tolist())
        return replace(self, rows=rows, unit="row", cells_take_lines=False)

    def spreadsheet_rows(self) -> "pd.Series[int]":
        """Each line's row in a spreadsheet, where a cell of several lines takes only one."""
        lines = np.array(self.rows.lines, np.int64)
        if not self.cells_take_lines:
            return pd.Series(lines, self.table.index)
        spare = np.diff(lines) - 1  # lines after each row, which are its cells' or blank
        for row in np.flatnonzero(spare).tolist():
            text = ",".join(cells[row] for cells in self.rows.columns).replace("\r\n", "\n")
            spare[row] = min(spare[row], text.count("\n") + text.count("\r"))
        lines[1:] -= spare.cumsum()
        return pd.Series(lines, self.table.index)


def read_posts(
    source: Sources | pd.DataFrame,
    text_column: TextColumns = None,
    *,
    option: str = "--text-column",
    **options: Unpack[ReadOptions],
) -> Posts:
    """Every post of some files, folders or patterns, or of a data frame."""
    if not isinstance(source, pd.DataFrame):
        return Posts.of(PostReader.open(source, text_column, option=option, **options))
    batches = list(_batches(source))
    table = Table("The data frame", list(map(str, source)), batches.__iter__, unit="row")
    return Posts.of(PostReader([table], text_column, option, BadRows(options.get("skip_bad_rows"))))


def read_table(
    path: Path, *, expect: Collection[str], encoding: str | None = None, sheet: str | None = None
) -> pd.DataFrame:
    """A file that needn't hold posts. `expect` is as for `open_table`."""
    table = open_table(path, expect=expect, encoding=encoding, sheet=sheet)
    return _frame(joined(table.columns, table.batches()))


def write_table(table: pd.DataFrame, path: Path, *, text: str | None = None) -> None:
    """`text` names the column that tse's offsets point into, if the table has any."""
    columns = [Column(str(name), _ARROW_TYPES.get(t.kind)) for name, t in table.dtypes.items()]
    write_batches(path, columns, _batches(table), text=text)


def _batches(table: pd.DataFrame) -> Iterator[Batch]:
    columns = [
        [c.tolist() if isinstance(c, np.ndarray | np.generic) else c for c in cells.tolist()]
        for _, cells in table.astype(object).where(table.notna(), None).items()
    ]
    yield Batch(range(1, len(table) + 1), list(map(str, table)), columns)


def _frame(rows: Batch) -> pd.DataFrame:
    frame = pd.DataFrame(dict(enumerate(rows.columns)), pd.Index(rows.lines, dtype=int), dtype=str)
    return frame.set_axis(list(rows.names), axis=1)
