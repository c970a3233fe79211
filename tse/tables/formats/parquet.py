"""Parquet. Columns that are read from it keep their types when written to it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from tse.tables.formats.streams import reading
from tse.tables.formats.table import (
    ROWS_AT_ONCE,
    Batch,
    Cells,
    Column,
    Table,
    as_text,
    encodable,
    is_missing,
)


def read(path: Path) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with reading(path, pa.ArrowException), path.open("rb") as file:
        schema = pq.read_schema(file)

    def batches() -> Iterator[Batch]:
        with (
            # Python can't hold every value, such as a date past the year 9999.
            reading(path, pa.ArrowException, OverflowError, ValueError),
            pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file,
        ):
            yield from arrow_batches(file.iter_batches(ROWS_AT_ONCE))

    return Table(str(path), schema.names, batches, unit="row", arrow_types=schema.types)


def arrow_batches(parts: Iterable[Any]) -> Iterator[Batch]:
    """Arrow's tables or record batches, with their rows numbered from 1."""
    first = 1
    for part in parts:
        columns = [column.to_pylist() for column in part.columns]
        yield Batch(range(first, first := first + len(part)), part.schema.names, columns)


def write(file: IO[bytes], columns: Sequence[Column], batches: Iterable[Batch]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([(encodable(name), kind or "string") for name, kind in columns])
    with pq.ParquetWriter(file, schema) as writer:
        for batch in filter(None, batches):
            values = [
                cells if column.arrow_type else _texts_or_nulls(cells)
                for column, cells in zip(columns, batch.columns, strict=True)
            ]
            writer.write_batch(pa.record_batch(values, schema=schema))


def _texts_or_nulls(cells: Cells) -> list[str | None]:
    return [cell if type(cell) is str and cell.isascii() else _text_or_null(cell) for cell in cells]


def _text_or_null(cell: object) -> str | None:
    return None if is_missing(cell) else encodable(as_text(cell))
