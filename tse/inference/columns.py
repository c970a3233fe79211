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


def answer_columns(
    texts: Sequence[str], answers: Answers, labels: Sequence[str], *, probabilities: bool = False
) -> dict[str, list[Any]]:
    """A list for each column, with None in the rows that were skipped."""
    chances = answers.probabilities.astype(np.float64)
    starts, ends = answers.spans.T.tolist()
    columns: dict[str, list[Any]] = {
        "label": list(map([*labels, None].__getitem__, answers.labels.tolist())),
        "confidence": chances[np.arange(len(chances)), answers.labels].round(_DIGITS).tolist(),
        "span": [text[start:end] for text, start, end in zip(texts, starts, ends, strict=True)],
        "start": starts,
        "end": ends,
    }
    if probabilities:
        for label, column in zip(labels, chances.T, strict=True):
            columns[f"p_{label}"] = column.round(_DIGITS).tolist()
        signs = label_signs(tuple(labels))
        scores = (chances @ signs).round(_DIGITS).tolist()
        columns["score"] = scores if any(signs) else [None] * len(texts)
    for row in np.flatnonzero(answers.skipped).tolist():
        for cells in columns.values():
            cells[row] = None
    return columns
