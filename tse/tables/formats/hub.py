"""Hugging Face datasets, by name or by folder. They need the `datasets` package."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tse.errors import InputError
from tse.tables.formats.parquet import arrow_batches
from tse.tables.formats.streams import format_suffix, reading
from tse.tables.formats.table import ROWS_AT_ONCE, Batch, Table, note

_PREFIX = re.compile(r"hf:(?:/+datasets/)?")
_NAME = re.compile(r"[\w-][\w.-]*/[\w.-]+(?::[\w.-]*){0,2}")
_SAVED = ("dataset_dict.json", "state.json")  # what `save_to_disk` leaves


def is_dataset(path: Path) -> bool:
    """Whether it starts with "hf:", or is a dataset's folder, perhaps with ":split" after it."""
    folder = Path(str(path).partition(":")[0] if not path.exists() else path)
    is_saved = any((folder / name).is_file() for name in _SAVED)
    is_clone = (folder / "README.md").is_file() and any(folder.glob("*/train-*.parquet"))
    return is_saved or is_clone or bool(_PREFIX.match(path.as_posix()))


def named(path: Path) -> Path:
    """With "hf:" in front if it has the form org/name, and can't be meant as a file here."""
    is_name = _NAME.fullmatch(path.as_posix()) and not Path(path.parts[0]).exists()
    is_file = re.fullmatch(r"\.[a-z]+", format_suffix(path))
    return Path(f"hf:{path.as_posix()}") if is_name and not is_file else path


def read(path: Path, split: str) -> Table:
    """`path` is NAME[:CONFIG][:SPLIT]. Class numbers are read as their names."""
    import datasets

    name, *parts = [str(path)] if path.exists() else _PREFIX.sub("", path.as_posix(), 1).split(":")
    datasets.disable_progress_bars()
    with reading(f"the Hugging Face dataset {name}", Exception):  # each builder has its own faults
        if any(Path(name, each).is_file() for each in _SAVED):
            found = datasets.load_from_disk(name)
        else:
            has_config = len(parts) > 1 or (
                parts and parts[0] in datasets.get_dataset_config_names(name)
            )
            found = datasets.load_dataset(name, (parts.pop(0) or None) if has_config else None)
    if isinstance(found, datasets.DatasetDict):
        split = ":".join(parts) or split
        if split not in found:
            raise InputError(
                f"{name} has no split called {split!r}. Add one of these to its name, after a "
                f"colon: {', '.join(map(str, found))}."
            )
        note(f"Reading the split {split!r} of {name}.")
        found = found[split]
    elif parts:
        raise InputError(f"{name} has no splits, so leave out ':{parts[0]}'.")
    return _table(found, name)


def _table(dataset: Any, name: str) -> Table:
    classes = {
        column: dict(enumerate(names))
        for column, feature in dataset.features.items()
        if (names := getattr(getattr(feature, "feature", feature), "names", None))
    }

    def batches() -> Iterator[Batch]:
        for batch in arrow_batches(dataset.with_format("arrow").iter(ROWS_AT_ONCE)):
            columns = [
                [_class_name(cell, classes[column]) for cell in cells]
                if column in classes
                else cells
                for column, cells in zip(batch.names, batch.columns, strict=True)
            ]
            yield Batch(batch.lines, batch.names, columns)

    return Table(name, dataset.column_names, batches, unit="row")


def _class_name(cell: Any, names: dict[int, str]) -> Any:
    """None for -1, which is how a withheld label is stored."""
    return list(map(names.get, cell)) if isinstance(cell, list) else names.get(cell)
