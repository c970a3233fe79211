"""Tables in every file format, read and written a row at a time."""

import gzip
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from tse.errors import InputError
from tse.files import atomic_write, expanded
from tse.tables.formats import delimited, jsonl, parquet, xlsx
from tse.tables.formats.lines import PIPE, Lines, reading
from tse.tables.formats.table import Cells, Column, Table

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}


def open_table(
    path: Path, *, expect: Collection[str], encoding: str | None = None, form: str | None = None
) -> Table:
    """Find a file's columns. Its header should hold one of the names in `expect`.

    A number among those is a column's position, in a file that may have no header.
    """
    path, suffix = expanded(path), _suffix(path)
    form = form or _FORMATS.get(suffix)
    if form in ("parquet", "xlsx"):
        if path == PIPE:
            raise InputError(f"Can't read {form} from a pipe. Name the file with -i.")
        with reading(path):
            return parquet.read(path) if form == "parquet" else xlsx.read(path, expect)
    lines = Lines(path, encoding)
    if form == "jsonl" or (form is None and (suffix == ".json" or jsonl.begins(lines))):
        return jsonl.read(lines)
    # Spreadsheets save tables as .txt too.
    may_be_plain = form is None and suffix in ("", ".txt")
    if form == "lines" or (may_be_plain and not delimited.names_a_column(lines, expect)):
        return lines.as_table()
    return delimited.read(lines, expect)


def output_form(path: Path, default: str | None = None) -> str:
    if form := "csv" if path == PIPE else _FORMATS.get(_suffix(path), default):
        return form
    raise InputError(f"Can't write {path}: the name must end in one of {', '.join(_FORMATS)}.")


def write_rows(
    path: Path,
    columns: Sequence[Column],
    rows: Iterable[Cells],
    *,
    form: str | None = None,
    raw: bool = False,
) -> None:
    """Unless `raw`, a CSV or TSV cell that would run as a formula gets an apostrophe."""
    form, names = form or output_form(path), [column.name for column in columns]
    if form in ("jsonl", "parquet") and len(set(names)) < len(names):
        repeated = max(names, key=names.count)
        raise InputError(f"Can't write two columns called {repeated!r} as {form}. Rename one.")
    if form in ("parquet", "xlsx") and path.suffix.lower() == ".gz":
        raise InputError(f"Can't write {path}: {form} is compressed already. Leave out the .gz.")
    with created(path) as file:
        if form == "parquet":
            parquet.write(file, columns, rows)
        elif form == "xlsx":
            xlsx.write(file, names, rows)
        elif form == "jsonl":
            jsonl.write(file, names, rows)
        else:
            delimited.write(file, names, rows, "\t" if form == "tsv" else ",", raw=raw)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def created(path: Path) -> Iterator[IO[bytes]]:
    """Standard output, or a file that appears whole and is compressed if its name says so."""
    if path == PIPE:
        yield sys.stdout.buffer
        return
    if expanded(path).is_dir():
        raise InputError(f"Can't write {path}: it is a folder.")
    with atomic_write(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile(path.name, "wb", compresslevel=4, fileobj=file) as packed:
            yield cast(IO[bytes], packed)
