"""Runs side by side: a ranking, the grid of baselines, and tuning curves."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tse.reports.shared.charts import COLOURS, Axis, Chart, Point, Series
from tse.reports.shared.render import render
from tse.runs.ranking import Ranking
from tse.runs.recipes import Recipe, as_typed, recipe_name, varied_keys

_MOST_NAMED_VALUES = 12
_LOG_RATIO = 50  # values that span this factor get a logarithmic axis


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
    """The charts of each hyperparameter that varies within some kind of run."""
    swept: dict[str, list[Recipe]] = defaultdict(list)
    for recipes in kinds.values():
        for key in _varied(recipes):
            swept[key] += recipes
    charts = [_curve(ranking, key, recipes) for key, recipes in swept.items()]
    # A crowded chart becomes several, on the same axes.
    return [
        replace(chart, series=chart.series[first : first + COLOURS])
        for chart in charts
        for first in range(0, len(chart.series), COLOURS)
    ]


def _curve(ranking: Ranking, key: str, recipes: list[Recipe]) -> Chart:
    def value(recipe: Recipe) -> Any:
        return recipe.runs[0].hyperparameters.get(key)

    # A line joins recipes that differ in nothing else.
    others = [each for each in _varied(recipes) if each != key]
    alike = _grouped(recipes, lambda each: recipe_name(each.runs[0], others))
    if lines := [line for line in alike.values() if key in _varied(line)]:
        named = zip(_names(lines, key), lines, strict=True)
        groups = dict(sorted(named, key=lambda pair: (len(pair[0]), pair[0])))  # 2 before 10
    else:  # as in a random search, where every value moves at once
        groups = _grouped(recipes, lambda each: each.runs[0].kind)

    axis, position = _axis(key, [value(each) for group in groups.values() for each in group])
    series = []
    for name, group in groups.items():
        scores = [(position(value(each)), ranking.score(each)) for each in group]
        points = sorted(Point(x, mean, (low, high)) for x, (mean, low, high) in scores)
        series.append(Series(name, points, joined=bool(lines)))
    title = f"Validation {ranking.title}"
    return Chart.fitted(axis, title, series, percent=ranking.metric == "accuracy")


def _names(lines: list[list[Recipe]], key: str) -> list[str]:
    """Each line's kind, and the values that tell it from other lines of that kind."""
    names = []
    for run in (line[0].runs[0] for line in lines):
        rivals = [line[0] for line in lines if line[0].runs[0].kind == run.kind]
        names.append(recipe_name(run, [each for each in _varied(rivals) if each != key]))
    return names


def _axis(key: str, values: list[Any]) -> tuple[Axis, Callable[[Any], float]]:
    """An axis that suits these values, and where on it each one goes."""
    numbers = sorted(each for each in values if type(each) in (int, float))
    words = sorted({as_typed(each) for each in values if type(each) not in (int, float)})
    typed = [*dict.fromkeys(map(as_typed, numbers)), *words]
    if words or len(typed) <= _MOST_NAMED_VALUES:  # evenly spaced, however they were chosen
        names = [name if name in words else _shortened(name) for name in typed]
        return Axis.named(key, names), lambda value: typed.index(as_typed(value))
    positive = [each for each in numbers if each > 0]
    if numbers[0] < 0 or positive[-1] / positive[0] < _LOG_RATIO:
        return Axis.linear(key, numbers), float
    axis = Axis.log(key, numbers)
    return axis, lambda value: value or axis.low


def _shortened(number: str) -> str:
    """A random search draws values with 17 digits."""
    return number if len(number) <= 7 else f"{float(number):.3g}"


def _varied(recipes: list[Recipe]) -> list[str]:
    return varied_keys([each.runs[0] for each in recipes])


def _grouped(recipes: list[Recipe], name: Callable[[Recipe], str]) -> dict[str, list[Recipe]]:
    groups = defaultdict(list)
    for recipe in recipes:
        groups[name(recipe)].append(recipe)
    return groups
