"""One run: how its training went, and the evaluation of its validation posts."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from tse.errors import InputError
from tse.inference.card import ModelCard, model_folder
from tse.reports.evaluation.page import evaluation_context
from tse.reports.shared.charts import Axis, Chart, Point, Series
from tse.reports.shared.render import label_colours, render
from tse.runs.recipes import as_typed
from tse.runs.run import Run

_CURVES = {
    "Training loss": {"train/loss": "loss"},
    "Validation accuracy and macro-F1": {"val/accuracy": "accuracy", "val/macro_f1": "macro-F1"},
    "Validation Jaccard": {"val/jaccard": "Jaccard"},
}


def run_report(run: Run) -> str:
    card = ModelCard.load(model_folder(run.folder))
    notices = [f"This run used {used}."] if (used := run.metrics["stand_ins"]) else []
    context: dict[str, Any] = {"colours": label_colours(card.labels)}
    if run.has_validation:
        table = run.predictions
        if table.empty or any(f"p_{label}" not in table for label in card.labels):
            raise InputError(f"{run.folder / 'predictions.csv'} lacks its rows or probabilities.")
        if broken := table.confidence.isna().sum():
            notices.append(f"The model's probabilities are not numbers for {broken:,} posts.")
        context = evaluation_context(table, card.labels, shifted=card.shifted)
    return render(
        "run/page.html",
        **context,
        run=run,
        config={key: as_typed(value) for key, value in run.config.items()},
        source=Path(run.metrics["data"]).name,
        notices=notices,
        spans_explain="true",
        curves=_curves(run),
        strongest=run.read_json("strongest_words.json") or {},
    )


def _curves(run: Run) -> list[Chart]:
    if (saved := run.saved_step) is None:
        return []
    steps = Axis.linear("Step", [0, 1, saved, *(record["step"] for record in run.history)])
    charts = []
    for title, names in _CURVES.items():
        series = [
            Series(name, points)
            for key, name in names.items()
            if (points := _finite_points(run.history, key))
        ]
        if series:
            charts.append(replace(Chart.fitted(steps, title, series), milestone=(saved, "saved")))
    return charts


def _finite_points(history: list[dict[str, Any]], key: str) -> list[Point]:
    # A run that diverged logs NaN.
    logged = [Point(each["step"], each[key]) for each in history if each.get(key) is not None]
    return [point for point in logged if math.isfinite(point.y)]
