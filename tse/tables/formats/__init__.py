"""Tables in every file format, read and written a batch of rows at a time."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from tse.errors import InputError
from tse.files import expanded
from tse.tables.formats import conll, delimited, hub, parquet, records, xlsx
from tse.tables.formats.formulas import Disarmer
from tse.tables.formats.lines import HEAD_LINES, Text
from tse.tables.formats.streams import COMPRESSORS, PIPE, created, format_suffix
from tse.tables.formats.table import BadRows, Batch, Column, Table, counted, note

__all__ = ["LATE_KEYS", "READABLE", "created", "open_table", "output_form", "write_batches"]

_WRITABLE = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}
READABLE = _WRITABLE | {".js": "json", ".xlsm": "xlsx"}
READABLE |= dict.fromkeys([".conll", ".bio", ".iob", ".iob2"], "conll")

_PACKED = {
    ".zip": "Unpack it first. An X archive's posts are in data/tweets.js.",
    ".zst": "Unpack it first, or pipe it in from zstd -dc --long=31.",
}

LATE_KEYS = "tse_other_keys"  # the column for keys that a live feed's first posts lacked


def open_table(
    path: Path,
    *,
    expect: Collection[str],
    encoding: str | None = None,
    form: str | None = None,
    sheet: str | None = None,
    split: str = "train",
    bad_rows: BadRows | None = None,
    live: bool = False,
) -> Table:
    """Find a file's columns. Its header should hold one of the names in `expect`.

    A number among those is a column's position, in a file that may have no header. `split` is for
    a Hugging Face dataset that names none. If `live`, a pipe's rows come as soon as they arrive.
    """
    path, suffix = expanded(path), format_suffix(path)
    form = "dataset" if hub.is_dataset(path) else form or READABLE.get(suffix)
    if suffix in _PACKED and form not in ("xlsx", "dataset"):
        raise InputError(f"Can't read {path}: it is a {suffix} file. {_PACKED[suffix]}")
    if sheet is not None and form != "xlsx":
        raise InputError(f"{path} isn't a workbook, so it has no sheet {sheet!r}.")
    if form in ("parquet", "xlsx") and path == PIPE:
        raise InputError(f"Can't read {form} from a pipe. Name the file with -i.")
    match form:
        case "dataset":
            return hub.read(path, split)
        case "parquet":
            return parquet.read(path)
        case "xlsx":
            return xlsx.read(path, expect, sheet)
    text = Text(path, encoding, bad_rows or BadRows(), live=live)
    # Spreadsheets save tables as .txt too.
    may_be_plain = form is None and suffix in ("", ".txt")
    if form in ("json", "jsonl") or (form is None and records.begins(text)):
        table = records.read(text, expect, named_lines=form == "jsonl")
    elif form == "conll":
        table = conll.read(text)
    elif form == "lines" or (may_be_plain and not delimited.is_table(text, expect)):
        table = text.as_table()
    else:
        table = delimited.read(text, expect)
    text.release()
    return table


def output_form(path: Path, default: str | None = None) -> str:
    if form := "csv" if path == PIPE else _WRITABLE.get(format_suffix(path), default):
        return form
    raise InputError(f"Can't write {path}: the name must end in one of {', '.join(_WRITABLE)}.")


def write_batches(
    path: Path,
    columns: Sequence[Column],
    batches: Iterable[Batch],
    *,
    form: str | None = None,
    text: str | None = None,
    raw: bool = False,
) -> None:
    """Write a table whole, or not at all.

    Unless `raw`, a CSV or TSV cell that could run as a formula gets an apostrophe, and tse's
    offsets into the column `text` move to match.
    """
    form, names = form or output_form(path), [column.name for column in columns]
    if form in ("json", "jsonl", "parquet") and len(set(names)) < len(names):
        repeated = max(names, key=names.count)
        raise InputError(f"Can't write two columns called {repeated!r} as {form}. Rename one.")
    if form in ("parquet", "xlsx") and path.suffix.lower() in COMPRESSORS:
        raise InputError(
            f"Can't write {path}: {form} is compressed already. Leave out the {path.suffix}."
        )
    disarm, separator = Disarmer(names, text), "\t" if form == "tsv" else ","
    with created(path) as file:
        batches = _flushed(batches, file) if path == PIPE else batches
        if form in ("json", "jsonl"):
            records.write(file, batches, as_array=form == "json")
        elif form == "parquet":
            parquet.write(file, columns, _flat(batches, names))
        elif form == "xlsx":
            xlsx.write(file, names, _flat(batches, names))
        elif raw:
            delimited.write(file, names, _flat(batches, names), separator)
        else:
            delimited.write(file, disarm.names, disarm(_flat(batches, names)), separator)
    if form in ("csv", "tsv") and not raw and disarm.count and text:
        note(
            f"Put an apostrophe before {counted(disarm.count, 'cell')} that a spreadsheet could "
            "run as a formula. --raw, or any format but CSV and TSV, keeps the exact text."
        )


def _flushed(batches: Iterable[Batch], file: IO[bytes]) -> Iterator[Batch]:
    file.flush()
    for batch in batches:
        yield batch
        file.flush()


def _flat(batches: Iterable[Batch], names: list[str]) -> Iterator[Batch]:
    """With exactly the columns `names`. Only JSON from a pipe brings others."""
    for batch in batches:
        batch = batch.arranged(names)
        if late := batch.names[len(names) :]:
            if LATE_KEYS not in names:
                raise InputError(
                    f"The input's first {HEAD_LINES:,} posts have no key {late[0]!r}, and a pipe "
                    "can't be read ahead. Name the file with -i, or give --output-format jsonl."
                )
            columns = list(batch.columns[: len(names)])
            columns[names.index(LATE_KEYS)] = [
                {k: cell for k, cell in zip(late, row, strict=True) if cell is not None} or None
                for row in zip(*batch.columns[len(names) :], strict=True)
            ]
            batch = Batch(batch.lines, names, columns)
        yield batch
