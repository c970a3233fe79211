"""Parquet. Columns that are read from it keep their types when written to it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

from tse.tables.formats.lines import reading
from tse.tables.formats.table import Cells, Column, Row, Table, as_text, encodable, is_missing

_ROWS_AT_ONCE = 8192


def read(path: Path) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with reading(path, pa.ArrowException), path.open("rb") as file:
        schema = pq.read_schema(file)

    def cells() -> Iterator[Cells]:
        with (
            # Python can't hold every value, such as a date past the year 9999.
            reading(path, pa.ArrowException, OverflowError, ValueError),
            pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file,
        ):
            for batch in file.iter_batches(_ROWS_AT_ONCE):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    def rows() -> Iterator[Row]:
        return enumerate(cells(), 1)

    return Table(schema.names, rows, rereadable=True, arrow_types=schema.types)


def write(file: IO[bytes], columns: Sequence[Column], rows: Iterable[Cells]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([(encodable(name), kind or "string") for name, kind in columns])
    rows = iter(rows)
    with pq.ParquetWriter(file, schema) as writer:
        while part := list(islice(rows, _ROWS_AT_ONCE)):
            values = [
                cells if column.arrow_type else list(map(_text_or_null, cells))
                for column, cells in zip(columns, zip(*part, strict=True), strict=True)
            ]
            writer.write_batch(pa.record_batch(values, schema=schema))


def _text_or_null(cell: object) -> str | None:
    return None if is_missing(cell) else encodable(as_text(cell))
