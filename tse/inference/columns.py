"""Answers as the columns that `tse predict` adds to a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tse.inference.answers import Answers
from tse.inference.prediction import label_signs

_DIGITS = 6


def column_types(labels: Sequence[str], *, probabilities: bool = False) -> dict[str, str]:
    """The names of `answer_columns`, in order, and their types in Arrow."""
    types = {
        "label": "string",
        "confidence": "float64",
        "span": "string",
        "start": "int64",
        "end": "int64",
    }
    extra = [*(f"p_{label}" for label in labels), "score"] if probabilities else []
    return types | dict.fromkeys(extra, "float64")


def answer_arrays(
    texts: Sequence[str], answers: Answers, labels: Sequence[str], *, probabilities: bool = False
) -> dict[str, np.ndarray]:
    """An array for each column. Skipped rows hold fillers, and a score that has no meaning NaN."""
    chances = answers.probabilities.astype(np.float64)
    starts, ends = answers.spans.T.copy()
    spans = map(str.__getitem__, texts, map(slice, starts.tolist(), ends.tolist()))
    arrays = {
        "label": np.array(labels, object)[answers.labels],
        "confidence": chances[np.arange(len(chances)), answers.labels].round(_DIGITS),
        "span": np.fromiter(spans, object, len(texts)),
        "start": starts,
        "end": ends,
    }
    if probabilities:
        for label, column in zip(labels, chances.T, strict=True):
            arrays[f"p_{label}"] = column.round(_DIGITS)
        signs = label_signs(tuple(labels))
        scores = (chances @ signs).round(_DIGITS)
        arrays["score"] = scores if any(signs) else np.full(len(texts), np.nan)
    return arrays


def answer_columns(
    texts: Sequence[str], answers: Answers, labels: Sequence[str], *, probabilities: bool = False
) -> dict[str, list[Any]]:
    """A list for each column, with None in the rows that were skipped."""
    arrays = answer_arrays(texts, answers, labels, probabilities=probabilities)
    columns = {name: array.tolist() for name, array in arrays.items()}
    if probabilities and not any(label_signs(tuple(labels))):
        columns["score"] = [None] * len(texts)
    for row in np.flatnonzero(answers.skipped).tolist():
        for cells in columns.values():
            cells[row] = None
    return columns
