"""`tse cv`: out-of-fold predictions pooled, with intervals and paired differences."""

import json
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from tse.errors import InputError
from tse.runs.intervals import Interval, bootstrap
from tse.runs.run import Run, by_recipe, find_runs, row_scores, scoring_warnings
from tse.tables.frames import write_table


def run(*, paths: list[Path], target: Path | None, as_json: bool) -> None:
    runs, unfinished = find_runs(paths)
    if target and any(target.resolve().is_relative_to(each.folder.resolve()) for each in runs):
        raise InputError(f"{target} is inside one of the runs. Choose another place.")
    if stand_ins := {each.metrics["stand_ins"] for each in runs} - {""}:
        print(f"Some runs used {'; '.join(sorted(stand_ins))}.", file=sys.stderr)
    for warning in scoring_warnings(runs):
        print(warning, file=sys.stderr)
    for folder in unfinished:
        print(f"Left out {folder}, which is unfinished.", file=sys.stderr)
    recipes = by_recipe(runs)
    tables = {name: _out_of_fold(name, group) for name, group in recipes.items()}
    scores = {name: row_scores(table) for name, table in tables.items()}
    reference = next(iter(scores))

    results = []
    for name, own in scores.items():
        # Aligned on line and text, so only tweets that both validated on are compared.
        gains = own - scores[reference] if name != reference else pd.DataFrame()
        results.append(
            {
                "model": name,
                "folds": sorted(each.config["data.fold"] for each in recipes[name]),
                "rows": len(own),
                "scores": _intervals(own),
                "differences": _intervals(gains),
                "paired_rows": len(gains.dropna(how="all")),
            }
        )
    if target:
        write_table(pd.concat(tables, names=["model"]).reset_index(), target)
    if as_json:
        print(json.dumps(results))
    else:
        for result in results:
            _show(result, reference)


def _out_of_fold(name: str, runs: list[Run]) -> pd.DataFrame:
    table = pd.concat([each.predictions.assign(fold=each.config["data.fold"]) for each in runs])
    if table.index.has_duplicates:
        folders = ", ".join(str(each.folder) for each in runs)
        raise InputError(
            f"Runs of {name} validate on the same tweets, so can't be pooled: {folders}."
        )
    return table.sort_index()


def _intervals(scores: pd.DataFrame) -> dict[str, dict[str, float]]:
    columns = {str(name): column.dropna() for name, column in scores.items()}
    return {name: bootstrap(column)._asdict() for name, column in columns.items() if len(column)}


def _show(result: dict[str, Any], reference: str) -> None:
    folds = ", ".join(map(str, result["folds"]))
    print(f"{result['model']}: {result['rows']:,} tweets from folds {folds}")
    for metric, score in result["scores"].items():
        line = "  {:<9} {:.4f} [{:.4f}, {:.4f}]".format(metric, *Interval(**score))
        if difference := result["differences"].get(metric):
            line += "   {:+.4f} [{:+.4f}, {:+.4f}]".format(*Interval(**difference))
        print(line)
    if result["model"] != reference:
        print(f"  Differences are from {reference}, on {result['paired_rows']:,} shared tweets.")
