"""Finished runs, read back from their folders."""

import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd
import yaml

from tse.errors import InputError
from tse.runs.config import read_config
from tse.tables.frames import read_table

# Keys that say where and how a job ran, not what it tried.
_INCIDENTAL = ("run.", "logger.", "trainer.gpus", "trainer.enable_", "trainer.cuda_")
_FOLD = "data.fold"
_EARLIER_RUNS = ("init", "teacher.models", "model.vectors")
# Keys for which 1 is a count and 1.0 is a share.
_COUNT_OR_SHARE = ("min_df", "max_features", "min_samples_leaf", "_batches", "check_interval")
_NAMES = ("model.name", "features.name")
_REQUIRED_COLUMNS = ("line", "text", "sentiment", "selected_text", "label", "confidence")
_NUMERIC_COLUMNS = ("confidence", "start", "end", "jaccard", "unknown_words")


@dataclass
class Run:
    folder: Path
    config: dict[str, Any]  # flat, with keys such as "model.name"
    metrics: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            config = read_config(folder)
            metrics = json.loads((folder / "metrics.json").read_bytes())
            return cls(folder, dict(_flattened(config)), metrics)
        except (OSError, TypeError, ValueError, AttributeError, yaml.YAMLError) as error:
            raise InputError(f"{folder} is not a finished run: {error}") from error

    @property
    def has_validation(self) -> bool:
        """False for a run that trained on every row."""
        return "val/accuracy" in self.metrics

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The validation rows and the run's answers, indexed by their line in the data's file."""
        path = self.folder / "predictions.csv"
        table = read_table(path, expect=["textID"])
        if missing := [name for name in _REQUIRED_COLUMNS if name not in table]:
            raise InputError(f"{path} has no column called {missing[0]!r}.")
        try:
            for name in table:
                if name in _NUMERIC_COLUMNS or str(name).startswith("p_"):
                    table[name] = pd.to_numeric(table[name])
            return table.set_index(table.pop("line").astype(int))
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}") from error

    @property
    def kind(self) -> str:
        """The model and, for a baseline, its features."""
        return " + ".join(self.config[key] for key in _NAMES if key in self.config)

    @property
    def fold(self) -> int | str | None:
        """None for a run that was validated on a file of its own."""
        return self.metrics["fold"]  # type: ignore[no-any-return]

    @property
    def split(self) -> str:
        """A digest that is equal for runs with the same training and validation rows."""
        return str(self.metrics["split"])

    @cached_property
    def hyperparameters(self) -> dict[str, Any]:
        """The configuration that is the same for every fold of one recipe."""
        return {
            key: _canonical(key, value)
            for key, value in self.config.items()
            if key != _FOLD and not key.startswith(_INCIDENTAL)
        }

    @cached_property
    def history(self) -> list[dict[str, Any]]:
        """A network's step, loss and scores at each validation."""
        return self.read_json("history.json") or []

    @property
    def saved_step(self) -> int | None:
        """The step whose weights were saved, which is the one that has the run's final scores."""
        if "saved_step" in self.metrics:
            return int(self.metrics["saved_step"])
        if not self.history:
            return None

        def distance(record: dict[str, Any]) -> float:
            names = [name for name in record if name.startswith("val/") and name in self.metrics]
            return round(float(sum(abs(record[name] - self.metrics[name]) for name in names)), 5)

        saved = min(self.history, key=distance) if self.has_validation else self.history[-1]
        return int(saved["step"])

    def read_json(self, name: str) -> Any:
        """The content of a file that only some runs write, or None."""
        path = self.folder / name
        try:
            return json.loads(path.read_bytes()) if path.exists() else None
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}") from error


def find_runs(paths: Sequence[Path]) -> tuple[list[Run], list[Path]]:
    """The finished runs in or under these folders, and the folders of the unfinished ones."""
    folders: dict[Path, Path] = {}
    for path in paths:
        configs = path.glob("**/config.yaml")
        found = [each.parent for each in configs if "wandb" not in each.parts[-4:-2]]
        if not found:
            raise InputError(f"There is no run in {path}.")
        # By length first, so that a sweep's job 2 comes before its job 10.
        for folder in sorted(found, key=lambda each: (len(str(each)), each)):
            folders.setdefault(folder.resolve(), folder)
    unfinished = [each for each in folders.values() if not (each / "metrics.json").exists()]
    if len(unfinished) == len(folders):
        raise InputError(f"No run in {', '.join(map(str, paths))} has finished.")
    return [Run.load(each) for each in folders.values() if each not in unfinished], unfinished


def find_validated_runs(paths: Sequence[Path]) -> tuple[list[Run], list[str]]:
    """The runs that have validation scores, and a sentence on each of the others."""
    runs, unfinished = find_runs(paths)
    if not (validated := [run for run in runs if run.has_validation]):
        raise InputError(
            "These runs trained on every row, so they have no validation scores. "
            "Score one on other posts: tse evaluate FILE -m RUN"
        )
    left_out = [f"Left out {folder}, which is unfinished." for folder in unfinished]
    left_out += [
        f"Left out {run.folder}, which has no validation rows."
        for run in runs
        if not run.has_validation
    ]
    return validated, left_out


def _canonical(key: str, value: Any) -> Any:
    """One form for values that mean the same, as 1 and 1.0 mostly do."""
    if isinstance(value, list):
        return [_canonical(key, each) for each in value]
    if isinstance(value, float) and value.is_integer() and not key.endswith(_COUNT_OR_SHARE):
        return int(value)
    if key in _EARLIER_RUNS and value and Path(str(value), "metrics.json").is_file():
        # Each fold has a teacher of its own, so it is known by its recipe and not by its folder.
        earlier = Run.load(Path(value))
        digest = zlib.crc32(repr(sorted(earlier.hyperparameters.items())).encode())
        return f"{earlier.kind}#{digest:08x}"
    return value


def _flattened(config: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
