"""Reading a column from a pandas, Polars or Arrow table, and adding columns to it."""

import sys
from typing import Any, Protocol

import numpy as np

from tse.arrays import Bools
from tse.errors import InputError
from tse.tables.own import free_name


class _Library(Protocol):
    def names(self, frame: Any) -> list[Any]: ...

    def values(self, column: Any) -> list[Any]: ...

    def extended(self, frame: Any, arrays: dict[str, np.ndarray], missing: Bools) -> Any: ...


def column_values(frame: Any, name: str) -> list[Any]:
    library = _library_of(frame)
    names = library.names(frame)
    if (count := names.count(name)) != 1:
        listed = ", ".join(map(repr, names[:60]))
        raise InputError(f"The frame has {count or 'no'} columns called {name!r}. It has {listed}.")
    return library.values(frame[name])


def with_columns(frame: Any, arrays: dict[str, np.ndarray], missing: Bools) -> Any:
    """A new frame with these columns on the right, null where `missing` or NaN.

    A name that the frame already has gets "tse_" in front.
    """
    library = _library_of(frame)
    taken = list(map(str, library.names(frame)))
    named: dict[str, np.ndarray] = {}
    for name, array in arrays.items():
        named[free_name(name, [*taken, *named])] = array
    return library.extended(frame, named, missing)


class _Pandas:
    def names(self, frame: Any) -> list[Any]:
        return list(frame.columns)

    def values(self, column: Any) -> list[Any]:
        return column.to_numpy(object).tolist()  # type: ignore[no-any-return]

    def extended(self, frame: Any, arrays: dict[str, np.ndarray], missing: Bools) -> Any:
        import pandas as pd

        def column(array: np.ndarray) -> Any:
            if array.dtype.kind == "i":
                return pd.arrays.IntegerArray(array, missing.copy())
            # Text stays as objects, as pandas' own string type refuses half an emoji.
            return pd.Series(array, frame.index, array.dtype).mask(missing)

        return frame.assign(**{name: column(array) for name, array in arrays.items()})


class _Polars:
    def names(self, frame: Any) -> list[Any]:
        return list(frame.columns)

    def values(self, column: Any) -> list[Any]:
        return column.to_list()  # type: ignore[no-any-return]

    def extended(self, frame: Any, arrays: dict[str, np.ndarray], missing: Bools) -> Any:
        import polars as pl

        def column(array: np.ndarray) -> Any:
            if array.dtype == object:
                return pl.Series(array.tolist(), dtype=pl.String)
            return pl.Series(array, nan_to_null=True)

        present = pl.when(pl.Series(~missing))
        return frame.with_columns(
            **{name: present.then(column(array)) for name, array in arrays.items()}
        )


class _Arrow:
    def names(self, frame: Any) -> list[Any]:
        return list(frame.column_names)

    def values(self, column: Any) -> list[Any]:
        return column.to_pylist()  # type: ignore[no-any-return]

    def extended(self, frame: Any, arrays: dict[str, np.ndarray], missing: Bools) -> Any:
        import pyarrow as pa

        for name, array in arrays.items():
            kind = pa.string() if array.dtype == object else None
            frame = frame.append_column(name, pa.array(array, kind, mask=missing, from_pandas=True))
        return frame


_FRAMES: list[tuple[str, str, _Library]] = [
    ("pandas", "DataFrame", _Pandas()),
    ("polars", "DataFrame", _Polars()),
    ("pyarrow", "Table", _Arrow()),
    ("pyarrow", "RecordBatch", _Arrow()),
]


def _library_of(frame: object) -> _Library:
    # A library that has not been imported can't have made the frame.
    for module, kind, library in _FRAMES:
        if module in sys.modules and isinstance(frame, getattr(sys.modules[module], kind)):
            return library
    raise InputError(
        f"Give a pandas or Polars DataFrame or an Arrow table, not {type(frame).__name__}. "
        "Collect a lazy frame first, and for Spark use tse.spark.predict."
    )
