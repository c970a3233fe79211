"""Whole tables as data frames."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from tse.tables.formats import open_table, write_rows
from tse.tables.formats.table import Column, as_text, encodable


def read_table(path: Path, *, expect: Collection[str], encoding: str | None = None) -> pd.DataFrame:
    """Untouched strings, indexed by line. `expect` is as for `open_table`."""
    table = open_table(path, expect=expect, encoding=encoding)
    rows = {line: [encodable(as_text(cell)) for cell in cells] for line, cells in table.rows()}
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=table.columns, dtype=str)


def write_table(table: pd.DataFrame, path: Path) -> None:
    cells = table.astype(object).where(table.notna(), None).itertuples(index=False, name=None)
    write_rows(path, [Column(name) for name in table.columns], cells)
