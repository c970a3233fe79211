"""One post's answer, as Python users get it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from tse.inference.answers import Answers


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
