"""`tse cv`: out-of-fold predictions pooled, with intervals and paired differences."""

import json
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from tse.errors import InputError
from tse.runs.recipes import Recipe, pool_folds, recipe_warnings
from tse.runs.run import find_validated_runs
from tse.tables.frames import write_table


def run(*, paths: list[Path], target: Path | None, as_json: bool) -> None:
    runs, left_out = find_validated_runs(paths)
    if target and any(target.resolve().is_relative_to(each.folder.resolve()) for each in runs):
        raise InputError(f"{target} is inside one of the runs. Choose another place.")
    recipes = pool_folds(runs)
    for warning in recipe_warnings(recipes) + left_out:
        print(warning, file=sys.stderr)
    if target:
        write_table(_out_of_fold(recipes), target)
    if as_json:
        print(json.dumps([_result(recipe, recipes[0]) for recipe in recipes]))
    else:
        for recipe in recipes:
            _show(recipe, recipes[0])


def _out_of_fold(recipes: list[Recipe]) -> pd.DataFrame:
    tables = {
        recipe.name: pd.concat(
            run.predictions.assign(fold=run.fold, run=str(run.folder)) for run in recipe.runs
        ).sort_index(kind="stable")
        for recipe in recipes
    }
    return pd.concat(tables, names=["model"]).reset_index()


def _result(recipe: Recipe, reference: Recipe) -> dict[str, Any]:
    differences, shared = ({}, 0) if recipe is reference else recipe.differences_from(reference)
    return {
        "model": recipe.name,
        "folds": recipe.folds,
        "rows": len(recipe.row_scores),
        "scores": {name: each._asdict() for name, each in recipe.intervals.items()},
        "differences": {name: each._asdict() for name, each in differences.items()},
        "paired_rows": shared,
    }


def _show(recipe: Recipe, reference: Recipe) -> None:
    result = _result(recipe, reference)
    folds = f" from folds {', '.join(map(str, recipe.folds))}" if recipe.folds else ""
    print(f"{recipe.name}: {result['rows']:,} posts{folds}")
    for metric, score in result["scores"].items():
        line = "  {:<9} {mean:.4f} [{low:.4f}, {high:.4f}]".format(metric, **score)
        if difference := result["differences"].get(metric):
            line += "   {mean:+.4f} [{low:+.4f}, {high:+.4f}]".format(**difference)
        print(line)
    if recipe is not reference and not result["paired_rows"]:
        print(f"  It shares no post with {reference.name}.")
    elif recipe is not reference:
        print(
            f"  Differences are from {reference.name}, on {result['paired_rows']:,} shared posts."
        )
