"""One post's answer, as Python users get it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from operator import mul
from typing import Any

import numpy as np

from tse.inference.answers import Answers

_SIGNS = {"positive": 1, "pos": 1, "negative": -1, "neg": -1}


@dataclass(slots=True)
class Prediction:
    """`text[start:end] == span`. A post that was skipped has the label "" and no probabilities."""

    label: str
    probabilities: dict[str, float]
    span: str
    start: int
    end: int

    @property
    def confidence(self) -> float | None:
        return self.probabilities.get(self.label)

    @property
    def score(self) -> float | None:
        """The probability of positive less that of negative. None without labels of those kinds."""
        signs = label_signs(tuple(self.probabilities))
        return sum(map(mul, signs, self.probabilities.values())) if any(signs) else None

    def to_dict(self) -> dict[str, Any]:
        """Plain values for JSON."""
        return {
            "label": self.label,
            "confidence": self.confidence,
            "span": self.span,
            "start": self.start,
            "end": self.end,
            "probabilities": dict(self.probabilities),
            "score": self.score,
        }


@cache
def label_signs(labels: tuple[str, ...]) -> tuple[int, ...]:
    """1 for a label such as "positive" or "very positive", -1 for a negative one, and else 0."""
    return tuple(_SIGNS.get(label.replace("_", " ").rpartition(" ")[2], 0) for label in labels)


def predictions(texts: Sequence[str], answers: Answers, labels: Sequence[str]) -> list[Prediction]:
    """The answers to these texts, as an object each."""
    names = map([*labels, ""].__getitem__, answers.labels.tolist())
    probabilities = map(dict, map(zip, repeat(labels), answers.probabilities.tolist()))
    starts, ends = answers.spans.T.tolist()
    spans = [text[start:end] for text, start, end in zip(texts, starts, ends, strict=True)]
    found = list(map(Prediction, names, probabilities, spans, starts, ends))
    for row in np.flatnonzero(answers.skipped).tolist():
        found[row].probabilities = {}
    return found
