"""How well a model did on labelled posts, and where it went wrong."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tse.analysis.causes import ErrorCause, find_causes
from tse.analysis.spans import locate_spans, word_counts
from tse.reports.shared.charts import Axis, Chart, Point, Series
from tse.reports.shared.render import label_colours, render
from tse.runs.intervals import Proportion
from tse.runs.scoring import all_labels, confusion, metric_intervals

_POOR_SPAN = 0.5
_MOST_BROWSED = 250_000  # about 30 MB of page
_LENGTHS = {"0–5": 5, "6–10": 10, "11–15": 15, "16–20": 20, "21–25": 25, "over 25": math.inf}


class Group(NamedTuple):
    """The scores of some of the posts."""

    posts: int
    errors: int
    accuracy: float
    jaccard: float

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Group":
        return cls(len(rows), int((~rows.right).sum()), rows.right.mean(), rows.jaccard.mean())


def evaluation_report(
    table: pd.DataFrame,
    labels: list[str],
    *,
    shifted: bool,
    source: str,
    model: str,
    notices: Sequence[str],
    by: str | None,
) -> str:
    """The page for a table of predictions. `by` is the user's name for its `group` column."""
    context = evaluation_context(table, labels, shifted=shifted, by=by)
    named = {"source": source, "model": model, "notices": notices, "spans_explain": "predicted"}
    return render("evaluation/page.html", **context, **named)


def evaluation_context(
    table: pd.DataFrame, model_labels: list[str], *, shifted: bool, by: str | None = None
) -> dict[str, Any]:
    """The scores, charts and rows that the template shows."""
    labels, intervals = all_labels(table, model_labels), metric_intervals(table)
    table = table.assign(right=table.label == table.sentiment, jaccard=table.get("jaccard", np.nan))
    causes = find_causes(table, model_labels)
    lengths = pd.cut(word_counts(table.text), [-1, *_LENGTHS.values()], labels=list(_LENGTHS))
    breakdowns = [("By length", "Words", _groups(table, lengths))]
    if by:
        breakdowns.insert(0, (f"By {by}", by, _groups(table, table.group)))
    calibration, calibration_error = _calibration(table[table.confidence > 0])
    return {
        "labels": labels,
        "unit": table.index.name,
        "colours": label_colours(labels),
        "shifted": shifted,
        "overall": Group.of(table),
        "intervals": intervals,
        "confusion": confusion(table, labels).to_numpy().tolist(),
        "unanswered": int((table.label == "").sum()),
        "by_label": _groups(table, table.sentiment),
        "breakdowns": breakdowns,
        "calibration": calibration,
        "calibration_error": calibration_error,
        "causes": [
            (each, Group.of(table[each.rows]), Group.of(table[~each.rows])) for each in causes
        ],
        "unexplained": Group.of(table[~np.any([each.rows for each in causes], axis=0)]),
        "poor_span": _POOR_SPAN,
        "rows": _browser_rows(table, causes, labels, shifted),
    }


def _groups(table: pd.DataFrame, keys: "pd.Series[Any]") -> dict[str, Group]:
    groups = table[["right", "jaccard"]].groupby(keys, observed=True)
    return {str(name): Group.of(rows) for name, rows in groups}


def _calibration(table: pd.DataFrame) -> tuple[Chart | None, float]:
    """Accuracy against confidence in ten bins of equal size, and the mean gap between them."""
    if table.empty:
        return None, math.nan
    bins = (table.confidence.rank(method="min") - 1) * 10 // len(table)
    points, error = [], 0.0
    for _, rows in table[["confidence", "right"]].groupby(bins):
        confidence = rows.confidence.mean()
        accuracy = Proportion(rows.right.sum(), len(rows)).interval
        points.append(Point(confidence, accuracy.mean, (accuracy.low, accuracy.high)))
        error += abs(confidence - accuracy.mean) * len(rows) / len(table)
    x, y = (Axis.linear(title, [0, 1], percent=True) for title in ("Confidence", "Accuracy"))
    return Chart(x, y, [Series("model", points)]), error


def _browser_rows(
    table: pd.DataFrame, causes: list[ErrorCause], labels: list[str], shifted: bool
) -> dict[str, Any]:
    """Columns rather than records, and numbers rather than names, to keep the file small."""
    table = table.assign(causes=sum(each.rows * (1 << bit) for bit, each in enumerate(causes)))
    if len(table) > _MOST_BROWSED:
        table = table.sample(_MOST_BROWSED, random_state=0)
    columns = {
        "line": table.index,
        "id": table.get("textID", table.index.astype(str)),
        "text": table.text,
        "truth": pd.Index(labels).get_indexer(pd.Index(table.sentiment)),
        "guess": pd.Index(labels).get_indexer(pd.Index(table.label)),
        "confidence": _json_numbers(table.confidence.where(table.label != "")),
        "causes": table.causes,
    }
    if "start" in table:
        columns |= {"start": table.start, "end": table.end}
    if table.jaccard.notna().any():
        ranges = locate_spans(table, shifted=shifted)
        columns |= {"trueStart": ranges.start, "trueEnd": ranges.end}
        columns["jaccard"] = _json_numbers(table.jaccard)
    return {name: column.tolist() for name, column in columns.items()}


def _json_numbers(values: "pd.Series[float]") -> "pd.Series[Any]":
    """JSON has no NaN, and one would stop the page's script."""
    return values.astype(float).round(3).astype(object).where(np.isfinite(values), None)
