"""Recipes in order of their validation score, each pooled over its folds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import pandas as pd

from tse.runs.intervals import Interval, bootstrap
from tse.runs.run import Run, by_recipe, row_scores, scoring_warnings


@dataclass
class Recipe:
    """Runs with the same settings, no two of which validate on the same tweet."""

    name: str
    runs: list[Run]

    @cached_property
    def scores(self) -> pd.DataFrame:
        return pd.concat([row_scores(run.predictions) for run in self.runs])

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        columns = {str(name): column.dropna() for name, column in self.scores.items()}
        return {name: bootstrap(column) for name, column in columns.items() if len(column)}

    @property
    def splits(self) -> frozenset[str]:
        return frozenset(run.metrics["split"] for run in self.runs)

    def mean(self, metric: str) -> float | None:
        values = [run.metrics[metric] for run in self.runs if metric in run.metrics]
        return fmean(values) if values else None

    def used(self, key: str) -> str:
        """What its runs really used, such as their "vectors"."""
        return ", ".join(dict.fromkeys(filter(None, (run.metrics.get(key) for run in self.runs))))


class Ranking:
    """By Jaccard if every recipe finds spans, and otherwise by accuracy. Never by the test set."""

    def __init__(self, runs: Sequence[Run]) -> None:
        recipes = list(_recipes(runs))
        with_spans = ["jaccard" in each.intervals for each in recipes]
        self.has_spans = any(with_spans)
        self.metric = "jaccard" if all(with_spans) else "accuracy"
        self.title = "Jaccard" if all(with_spans) else "accuracy"
        self.recipes = sorted(recipes, key=lambda each: -self.score(each).mean)
        self.splits = list(dict.fromkeys(each.splits for each in self.recipes))

    def score(self, recipe: Recipe) -> Interval:
        return recipe.intervals[self.metric]

    def split_number(self, recipe: Recipe) -> int:
        return self.splits.index(recipe.splits) + 1

    def gap(self, recipe: Recipe) -> Interval | None:
        """The paired difference from the best, for a recipe that has the same splits."""
        best = self.recipes[0]
        if recipe is best or recipe.splits != best.splits:
            return None
        gaps = (recipe.scores[self.metric] - best.scores[self.metric]).dropna()
        return bootstrap(gaps) if len(gaps) else None

    def warnings(self) -> list[str]:
        found = scoring_warnings([run for each in self.recipes for run in each.runs])
        if len(self.splits) > 1:
            found.append(
                f"These runs used {len(self.splits)} different splits of the data. "
                "Only scores with the same number under Split are comparable."
            )
        stand_ins = dict.fromkeys(each.used("stand_ins") for each in self.recipes)
        return found + [f"Some runs used {each}." for each in stand_ins if each]


def _recipes(runs: Sequence[Run]) -> Iterator[Recipe]:
    for name, group in by_recipe(runs).items():
        pooled = Recipe(name, group)
        lines = pooled.scores.index.get_level_values(0)
        if lines.has_duplicates:  # repeats rather than folds, which would count a tweet twice
            yield from (Recipe(f"{name} ({_place(run)})", [run]) for run in group)
        else:
            yield pooled


def _place(run: Run) -> str:
    return "/".join(run.folder.parts[-2:])
