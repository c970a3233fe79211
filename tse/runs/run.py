"""Finished runs, read back from their folders and grouped by their settings."""

import json
import zlib
from collections import defaultdict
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

# Settings that say where and how a job ran, not what it tried.
_INCIDENTAL = ("run.", "logger.", "data.fold", "trainer.gpus", "trainer.enable_", "trainer.cuda_")
_EARLIER_RUNS = ("init", "teacher.models", "model.vectors")
_NAMES = ("model.name", "features.name")
_NEEDED = ("line", "text", "sentiment", "selected_text", "label", "confidence")
_NUMBERS = ("confidence", "start", "end", "jaccard", "unknown_words")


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

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The validation rows, indexed by their line in the training file."""
        path = self.folder / "predictions.csv"
        table = read_table(path, expect=["textID"])
        if missing := [name for name in _NEEDED if name not in table]:
            raise InputError(f"{path} has no column called {missing[0]!r}.")
        try:
            for name in table:
                if name in _NUMBERS or str(name).startswith("p_"):
                    table[name] = pd.to_numeric(table[name])
            return table.set_index(table.pop("line").astype(int))
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}") from error

    @property
    def kind(self) -> str:
        """The model and, for a baseline, its features."""
        return " + ".join(self.config[key] for key in _NAMES if key in self.config)

    @cached_property
    def shift_rules(self) -> int | None:
        """The version of the rules that displaced its spans for scoring, if any did."""
        if "shift_rules" not in self.metrics:  # the first release didn't record it
            return 1 if (self.saved("model/model.json") or {}).get("shifted") else None
        return self.metrics["shift_rules"]  # type: ignore[no-any-return]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What the run tried."""
        tried = {key: each for key, each in self.config.items() if not key.startswith(_INCIDENTAL)}
        if self.shift_rules:
            tried["shift_rules"] = self.shift_rules
        return tried | {key: _recipe_of(tried[key]) for key in _EARLIER_RUNS if key in tried}

    def saved(self, name: str) -> Any:
        """The content of a JSON file that only some runs write, or None."""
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


def varied_settings(runs: Sequence[Run]) -> list[str]:
    """The keys on which these runs disagree."""
    keys = dict.fromkeys(key for run in runs for key in run.settings)
    return [key for key in keys if len({spelt(run.settings.get(key)) for run in runs}) > 1]


def scoring_warnings(runs: Sequence[Run]) -> list[str]:
    if len({run.shift_rules for run in runs} - {None}) < 2:
        return []
    return [
        "These runs were scored under different shift_rules, which alone moves Jaccard. "
        "`python -m tse.train resume=RUN` scores an older one again."
    ]


def by_recipe(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Runs that differ only in their fold, under a name that tells each such group apart."""
    # Within each kind, or choosing other features would count as changing all their settings.
    kinds = {run.kind for run in runs}
    varied = {kind: varied_settings([run for run in runs if run.kind == kind]) for kind in kinds}
    groups = defaultdict(list)
    for run in runs:
        groups[f"{run.kind} {overrides(run, varied[run.kind])}".strip()].append(run)
    return dict(groups)


def overrides(run: Run, keys: Sequence[str]) -> str:
    return " ".join(f"{key}={spelt(run.settings.get(key))}" for key in keys)


def spelt(value: object) -> str:
    """A setting's value as one types it on the command line."""
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def row_scores(table: pd.DataFrame) -> pd.DataFrame:
    """Each row's scores, indexed by line and text so that subtraction pairs the same tweets."""
    scores = table.filter(["jaccard"]).assign(accuracy=(table.label == table.sentiment) * 1.0)
    return scores.set_index(table.text, append=True)


def _recipe_of(value: Any) -> Any:
    """An earlier run by what it tried and not by its folder, as each fold needs its own."""
    if isinstance(value, list):
        return list(map(_recipe_of, value))
    if not (value and Path(str(value), "metrics.json").is_file()):
        return value
    earlier = Run.load(Path(value))
    return f"{earlier.kind}#{zlib.crc32(repr(sorted(earlier.settings.items())).encode()):08x}"


def _flattened(config: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
