"""How well one run did, and where it went wrong."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tse.analysis.causes import Cause, find_causes
from tse.analysis.spans import locate_spans, word_counts
from tse.errors import InputError
from tse.inference.card import ModelCard, model_folder
from tse.reports.shared.charts import Axis, Chart, Point, Series
from tse.reports.shared.render import label_colours, render
from tse.runs.intervals import bootstrap
from tse.runs.run import Run, row_scores, spelt
from tse.runs.scoring import confusion

_POOR_SPAN = 0.5
_LENGTHS = {"0–5": 5, "6–10": 10, "11–15": 15, "16–20": 20, "21–25": 25, "over 25": math.inf}
_CURVES = {
    "Training loss": {"train/loss": "loss"},
    "Validation accuracy and macro-F1": {"val/accuracy": "accuracy", "val/macro_f1": "macro-F1"},
    "Validation Jaccard": {"val/jaccard": "Jaccard"},
}


class Group(NamedTuple):
    """The scores of some of the validation tweets."""

    tweets: int
    errors: int
    accuracy: float
    jaccard: float

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Group":
        return cls(len(rows), int((~rows.right).sum()), rows.right.mean(), rows.jaccard.mean())


def run_report(run: Run) -> str:
    card = ModelCard.load(model_folder(run.folder))
    labels, table = card.labels, run.predictions
    if table.empty or any(f"p_{label}" not in table for label in labels):
        raise InputError(f"{run.folder / 'predictions.csv'} lacks its rows or probabilities.")
    scores = {name: each.dropna() for name, each in row_scores(table).items()}
    table = table.assign(right=table.label == table.sentiment, jaccard=table.get("jaccard", np.nan))
    causes = find_causes(table, labels)
    lengths = pd.cut(word_counts(table.text), [-1, *_LENGTHS.values()], labels=list(_LENGTHS))
    calibration, calibration_error = _calibration(table[table.label != ""])
    return render(
        "run/page.html",
        run=run,
        settings={key: spelt(value) for key, value in run.config.items()},
        source=Path(run.metrics["data"]).name,
        card=card,
        colours=label_colours(labels),
        overall=Group.of(table),
        intervals={name: bootstrap(each) for name, each in scores.items() if len(each)},
        curves=_curves(run.saved("history.json") or []),
        confusion=confusion(table, labels).to_numpy().tolist(),
        unanswered=int((table.label == "").sum()),
        by_label={label: Group.of(table[table.sentiment == label]) for label in labels},
        by_length={name: Group.of(rows) for name, rows in table.groupby(lengths)},
        calibration=calibration,
        calibration_error=calibration_error,
        strongest=run.saved("strongest_words.json") or {},
        causes=[(each, Group.of(table[each.rows]), Group.of(table[~each.rows])) for each in causes],
        unexplained=Group.of(table[~np.any([each.rows for each in causes], axis=0)]),
        poor_span=_POOR_SPAN,
        rows=_browser_rows(table, causes, card),
    )


def _curves(history: list[dict[str, float | None]]) -> list[Chart]:
    charts = []
    for title, names in _CURVES.items():
        series = [
            Series(name, points)
            for key, name in names.items()
            if (points := _finite_points(history, key))
        ]
        if series:
            steps = Axis.linear("Step", [0, 1, *(each.x for each in series[0].points)])
            charts.append(Chart.fitted(steps, title, series))
    return charts


def _finite_points(history: list[dict[str, Any]], key: str) -> list[Point]:
    # A run that diverged logs NaN.
    logged = [Point(each["step"], each[key]) for each in history if each.get(key) is not None]
    return [point for point in logged if math.isfinite(point.y)]


def _calibration(table: pd.DataFrame) -> tuple[Chart, float]:
    """Accuracy against confidence in ten bins of equal size, and the mean gap between them."""
    bins = (table.confidence.rank(method="min") - 1) * 10 // len(table)
    points, error = [], 0.0
    for _, rows in table.groupby(bins):
        confidence, accuracy = rows.confidence.mean(), bootstrap(rows.right)
        points.append(Point(confidence, accuracy.mean, (accuracy.low, accuracy.high)))
        error += abs(confidence - accuracy.mean) * len(rows) / len(table)
    x, y = (Axis.linear(title, [0, 1], percent=True) for title in ("Confidence", "Accuracy"))
    return Chart(x, y, [Series("model", points)]), error


def _browser_rows(table: pd.DataFrame, causes: list[Cause], card: ModelCard) -> dict[str, Any]:
    """Columns rather than records, and numbers rather than names, to keep the file small."""
    labels = pd.Index(card.labels)
    columns = {
        "line": table.index,
        "id": table.get("textID", table.index.astype(str)),
        "text": table.text,
        "truth": labels.get_indexer(pd.Index(table.sentiment)),
        "guess": labels.get_indexer(pd.Index(table.label)),
        "confidence": table.confidence.round(3),
        "causes": np.sum([each.rows * (1 << bit) for bit, each in enumerate(causes)], axis=0),
    }
    if card.finds_spans:
        ranges = locate_spans(table, shifted=card.shifted)
        columns |= {
            "trueStart": ranges.start,
            "trueEnd": ranges.end,
            "start": table.start,
            "end": table.end,
            "jaccard": table.jaccard.round(3).replace({np.nan: None}),
        }
    return {name: column.tolist() for name, column in columns.items()}
