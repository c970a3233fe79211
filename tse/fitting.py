"""`tse.fit`: the training command as a function, for notebooks."""

import json
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from tse.files import atomic_write, expanded
from tse.inference.predictor import Predictor
from tse.loading import load
from tse.tables.examples import Columns, check_spans, read_examples
from tse.training.compose import composed
from tse.training.launch import start_run
from tse.training.run_folder import check_vacant

Examples = pd.DataFrame | str | PathLike[str]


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
    check_vacant(folder)
    choices = {"model": model, "init": init and json.dumps(str(init), ensure_ascii=False)}
    typed = [f"{key}={value}" for key, value in choices.items() if value] + list(overrides)
    if not any(each.lstrip("+").startswith(("logger=", "logger._target_=")) for each in typed):
        typed.append("logger=none")
    settings = composed(typed)

    columns = Columns(text_column, label_column, span_column)
    given = {"train": train, "val": val, "test": test}
    parts = {key: each for key, each in given.items() if each is not None}
    if any(isinstance(each, pd.DataFrame) for each in parts.values()):
        data = {key: _copied(each, columns, folder, key) for key, each in parts.items()}
    else:
        named = {"text_column": text_column, "label_column": label_column}
        data = {key: str(each) for key, each in parts.items()}
        data |= {key: each for key, each in (named | {"span_column": span_column}).items() if each}
    settings["data"] |= data
    try:
        start_run(folder, settings, [*typed, *(f"data.{key}=" for key in data)])
    except SystemExit as stop:  # a stopped run ends the command, but mustn't end a notebook
        raise KeyboardInterrupt from stop
    return load(folder)


def _copied(source: Examples, columns: Columns, folder: Path, part: str) -> str:
    """Save the examples in the run's folder under the usual column names, and return the path."""
    examples = read_examples(
        source if isinstance(source, pd.DataFrame) else Path(source),
        columns if part != "test" else Columns(columns.text, columns.label),
        option="{}_column",
    )
    check_spans(examples, part)
    with atomic_write(path := folder / f"{part}.jsonl") as draft:
        lines = (json.dumps(_record(row)) + "\n" for row in examples.to_dict("records"))
        draft.write_text("".join(lines))
    return str(path)


def _record(row: dict[Any, Any]) -> dict[str, Any]:
    if (start := row.pop("span_start", None)) is not None:
        span = row.pop("selected_text")
        row["span"] = [[start, start + len(span)]] if start >= 0 else []
    return row
