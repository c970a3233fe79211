"""`tse.fit`: the training command as a function, for notebooks."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from tse.errors import InputError
from tse.files import atomic_write, expanded
from tse.inference.predictor import Predictor
from tse.loading import load
from tse.runs.config import CONFIG_FILE
from tse.tables.examples import Columns, check_spans, read_examples
from tse.training.compose import composed, split_override
from tse.training.launch import start_run
from tse.training.run_folder import check_vacant

Examples = pd.DataFrame | str | PathLike[str]

_SPLITS = {"train": "train", "val": "validation", "test": "test"}
_READING = ("text_column", "label_column", "span_column", "id_column", "encoding", "sheet")


def fit(
    train: Examples,
    *overrides: str,
    val: Examples | None = None,
    test: Examples | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    span_column: str | None = None,
    model: str | None = None,
    init: str | PathLike[str] | None = None,
    output: str | PathLike[str] | None = None,
) -> Predictor:
    """Train on labelled posts, and return the model as `tse.load` would.

    `train`, `val` and `test` are each a DataFrame or a file. `overrides` are those of
    `python -m tse.train`, such as "optimizer.lr=0.01", except that no logger is used unless one is
    named. The run goes in `output`, by default a new folder under outputs/, and keeps a copy of
    the text, label and span of each DataFrame's rows, so that it can be resumed.
    """
    folder = expanded(Path(output or f"outputs/{datetime.now():%Y-%m-%d_%H-%M-%S-%f}_fit"))
    choices = {"model": model, "init": init and json.dumps(str(init), ensure_ascii=False)}
    overrides = (*(f"{key}={value}" for key, value in choices.items() if value), *overrides)
    keys = {key for key, _ in map(split_override, overrides)}
    if foreign := sorted(
        k for k in keys if k.startswith(("hydra", "sweep", "resume", "data.train"))
    ):
        raise InputError(f"{foreign[0]} is for the command. tse.fit runs one new job, in `output`.")
    settings = composed(overrides if "logger" in keys else [*overrides, "logger=none"])

    given: dict[str, object] = {"train": train, "val": val, "test": test}
    given |= {"text_column": text_column, "label_column": label_column, "span_column": span_column}
    data = {key: value for key, value in given.items() if value is not None}
    with _as_files(settings["data"] | data, folder) as settings["data"]:
        try:
            start_run(folder, settings, [*overrides, *(f"data.{key}=" for key in data)])
        except SystemExit as stop:  # a stopped run ends the command, but mustn't end a notebook
            raise KeyboardInterrupt from stop
    return load(folder)


@contextmanager
def _as_files(data: dict[str, Any], folder: Path) -> Iterator[dict[str, Any]]:
    """The `data.*` settings with paths for DataFrames. Their copies go if the run never begins."""
    parts = {key: data[key] for key in _SPLITS if data[key] is not None}
    if not any(isinstance(each, pd.DataFrame) for each in parts.values()):
        yield data | {key: str(each) for key, each in parts.items()}
        return
    check_vacant(folder)
    if (copies := folder / "examples").exists():
        raise InputError(f"A run would replace {copies}. Choose another output.")
    paths = {key: copies / f"{key}.jsonl" for key in parts}
    try:
        for key, path in paths.items():
            _copy(data, key, path)
        # All the copies have the usual names for their columns.
        yield data | dict.fromkeys(_READING) | {key: str(path) for key, path in paths.items()}
    finally:
        if copies.exists() and not (folder / CONFIG_FILE).exists():
            shutil.rmtree(copies)


def _copy(data: dict[str, Any], part: str, path: Path) -> None:
    columns = Columns(*(data[f"{name}_column"] for name in ("text", "label", "span", "id")))
    examples = read_examples(
        data[part],
        replace(columns, span=None) if part == "test" else columns,
        data["encoding"],
        option="{}_column",
        split=_SPLITS[part],
        skip_bad_rows=data["skip_bad_rows"],
        sheet=data["sheet"] if part == "train" else None,
    )
    check_spans(examples, part)
    with atomic_write(path) as draft:
        draft.write_text(
            "".join(f"{json.dumps(_record(r))}\n" for r in examples.to_dict("records"))
        )


def _record(row: dict[Any, Any]) -> dict[str, Any]:
    """Offsets stay offsets, as they say which of a span's occurrences is meant."""
    if (start := row.pop("span_start", None)) is not None:
        span = row.pop("selected_text")
        row["span"] = [[start, start + len(span)]] if start >= 0 else []
    return row
