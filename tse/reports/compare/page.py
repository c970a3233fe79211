"""Runs side by side: a ranking, the grid of baselines, and tuning curves."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from tse.reports.shared.charts import Axis, Chart, Point, Series
from tse.reports.shared.render import render
from tse.runs.ranking import Ranking, Recipe
from tse.runs.run import overrides, spelt, varied_settings

_MOST_LINES = 6
_LOG_RATIO = 50  # settings that span this factor get a logarithmic axis


def compare_report(ranking: Ranking, warnings: Sequence[str]) -> str:
    kinds = _grouped(ranking.recipes, lambda each: each.runs[0].kind)
    intervals = [ranking.score(each) for each in ranking.recipes]
    return render(
        "compare/page.html",
        ranking=ranking,
        warnings=warnings,
        axis=Axis.linear("", (end for each in intervals for end in each)),
        grid=_grid([recipes[0] for recipes in kinds.values()]),
        curves=_curves(ranking, kinds),
    )


def _grid(best_of_kinds: list[Recipe]) -> dict[str, Any] | None:
    configs = [(each.runs[0].config, each) for each in best_of_kinds]
    cells = {
        (config["model.name"], config["features.name"]): recipe
        for config, recipe in configs
        if "features.name" in config
    }
    if len(cells) < 2:
        return None
    models, features = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    return {"models": models, "features": features, "cells": cells}


def _curves(ranking: Ranking, kinds: dict[str, list[Recipe]]) -> list[Chart]:
    """A chart for each setting that varies within some kind of run."""
    swept: dict[str, list[Recipe]] = defaultdict(list)
    for recipes in kinds.values():
        for key in _varied(recipes):
            swept[key] += recipes
    return [_curve(ranking, key, recipes) for key, recipes in swept.items()]


def _curve(ranking: Ranking, key: str, recipes: list[Recipe]) -> Chart:
    def value(recipe: Recipe) -> Any:
        return recipe.runs[0].settings.get(key)

    # A line joins recipes that differ in nothing else.
    others = [each for each in _varied(recipes) if each != key]
    alike = _grouped(recipes, lambda each: overrides(each.runs[0], others))
    lines = [line for line in alike.values() if len({spelt(value(each)) for each in line}) > 1]
    if joined := 0 < len(lines) <= _MOST_LINES:
        named = zip(_names(lines, key), lines, strict=True)
        groups = dict(sorted(named, key=lambda pair: (len(pair[0]), pair[0])))  # 2 before 10
    else:  # as in a random search, where every setting moves at once
        groups = _grouped(recipes, lambda each: each.runs[0].kind)

    axis, position = _axis(key, [value(each) for group in groups.values() for each in group])
    series = []
    for name, group in groups.items():
        scores = [(position(value(each)), ranking.score(each)) for each in group]
        points = sorted(Point(x, mean, (low, high)) for x, (mean, low, high) in scores)
        series.append(Series(name, points, joined))
    title = f"Validation {ranking.title}"
    return Chart.fitted(axis, title, series, percent=ranking.metric == "accuracy")


def _names(lines: list[list[Recipe]], key: str) -> list[str]:
    """Each line's kind, and the settings that tell it from other lines of that kind."""
    names = []
    for run in (line[0].runs[0] for line in lines):
        rivals = [line[0] for line in lines if line[0].runs[0].kind == run.kind]
        telling = [each for each in _varied(rivals) if each != key]
        names.append(f"{run.kind} {overrides(run, telling)}".strip())
    return names


def _axis(key: str, values: list[Any]) -> tuple[Axis, Callable[[Any], float]]:
    """An axis that suits these values, and where on it each one goes."""
    numbers = sorted(each for each in values if type(each) in (int, float))
    words = sorted({spelt(each) for each in values if type(each) not in (int, float)})
    if words:
        names = [*dict.fromkeys(map(spelt, numbers)), *words]
        return Axis.named(key, names), lambda value: names.index(spelt(value))
    is_wide = numbers[0] > 0 and numbers[-1] / numbers[0] >= _LOG_RATIO
    return (Axis.log if is_wide else Axis.linear)(key, numbers), float


def _varied(recipes: list[Recipe]) -> list[str]:
    return varied_settings([each.runs[0] for each in recipes])


def _grouped(recipes: list[Recipe], name: Callable[[Recipe], str]) -> dict[str, list[Recipe]]:
    groups = defaultdict(list)
    for recipe in recipes:
        groups[name(recipe)].append(recipe)
    return groups
