"""A recipe is one choice of hyperparameters. Its runs, one or more a fold, are scored together."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import pandas as pd

from tse.runs.intervals import Interval, bootstrap
from tse.runs.run import Run


@dataclass
class Recipe:
    """Any two of its runs have the same split, or else no validation row in common."""

    name: str
    runs: list[Run]

    @cached_property
    def row_scores(self) -> pd.DataFrame:
        """Each validation row's `accuracy` and perhaps `jaccard`, averaged over repeated runs.

        The index is the line and the text, so subtracting two recipes' pairs the same posts.
        """
        scores = pd.concat([_row_scores(run.predictions) for run in self.runs])
        return scores.groupby(level=[0, 1]).mean()

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """Of the pooled accuracy and, if there are spans, Jaccard."""
        return _intervals(self.row_scores)

    def differences_from(self, other: "Recipe") -> tuple[dict[str, Interval], int]:
        """Each metric less the other's, paired on the posts that they share, and their count."""
        differences = (self.row_scores - other.row_scores).dropna(how="all")
        return _intervals(differences), len(differences)

    @property
    def splits(self) -> frozenset[str]:
        return frozenset(run.split for run in self.runs)

    @property
    def folds(self) -> list[int]:
        return sorted({run.fold for run in self.runs if isinstance(run.fold, int)})

    def mean(self, metric: str) -> float | None:
        """Over its runs, of a number in metrics.json such as "train_seconds"."""
        values = [run.metrics[metric] for run in self.runs if metric in run.metrics]
        return fmean(values) if values else None

    def used(self, key: str) -> str:
        """The distinct values of a text in metrics.json, such as "vectors"."""
        return ", ".join(dict.fromkeys(filter(None, (run.metrics.get(key) for run in self.runs))))


def pool_folds(runs: Sequence[Run]) -> list[Recipe]:
    """The runs' recipes in order of appearance, each named by what tells it from the others."""
    # Within each kind, or choosing other features would count as changing all their options.
    kinds = {run.kind for run in runs}
    varied = {kind: varied_keys([run for run in runs if run.kind == kind]) for kind in kinds}
    pools: dict[str, list[list[Run]]] = defaultdict(list)
    for run in runs:
        own = pools[recipe_name(run, varied[run.kind])]
        if pool := next((pool for pool in own if all(_can_pool(run, each) for each in pool)), None):
            pool.append(run)
        else:
            own.append([run])
    return [
        Recipe(name if len(own) == 1 else f"{name} ({'/'.join(pool[0].folder.parts[-2:])})", pool)
        for name, own in pools.items()
        for pool in own
    ]


def recipe_warnings(recipes: Sequence[Recipe]) -> list[str]:
    """Sentences on what a reader of their scores should know."""
    stand_ins = dict.fromkeys(each.used("stand_ins") for each in recipes)
    warnings = [f"Some runs used {each}." for each in stand_ins if each]
    if repeated := [each.name for each in recipes if len(each.runs) > len(each.splits)]:
        warnings.append(f"Repeated runs on the same fold are averaged: {'; '.join(repeated)}.")
    return warnings


def varied_keys(runs: Sequence[Run]) -> list[str]:
    """The hyperparameters on which these runs disagree."""
    keys = dict.fromkeys(key for run in runs for key in run.hyperparameters)
    return [
        key for key in keys if len({as_typed(run.hyperparameters.get(key)) for run in runs}) > 1
    ]


def recipe_name(run: Run, keys: Sequence[str]) -> str:
    """The run's kind and its values of these keys, as in "svm + tfidf model.C=10"."""
    overrides = (f"{key}={as_typed(run.hyperparameters.get(key))}" for key in keys)
    return " ".join([run.kind, *overrides])


def as_typed(value: object) -> str:
    """A value as one types it in an override."""
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)


def _can_pool(first: Run, second: Run) -> bool:
    """Not if their splits overlap, as they do when the data's file changed between the runs."""
    shared = first.predictions.index.intersection(second.predictions.index)
    return first.split == second.split or shared.empty


def _row_scores(table: pd.DataFrame) -> pd.DataFrame:
    scores = table.filter(["jaccard"]).assign(accuracy=(table.label == table.sentiment) * 1.0)
    return scores.set_index(table.text, append=True)


def _intervals(scores: pd.DataFrame) -> dict[str, Interval]:
    columns = {str(name): column.dropna() for name, column in scores.items()}
    return {name: bootstrap(column) for name, column in columns.items() if len(column)}
