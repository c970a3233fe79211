"""One post's answer, as Python users get it."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cache, cached_property
from itertools import count, repeat
from operator import mul
from typing import Any

from tse.arrays import where
from tse.errors import InputError
from tse.inference.answers import Answers
from tse.inference.opinions import Opinion

_SIGNS = {"positive": 1, "pos": 1, "negative": -1, "neg": -1}


class _LazyOpinions:
    """Those of a batch of texts, all found when the first is asked for."""

    def __init__(self, find: Callable[[], list[list[Opinion]]]) -> None:
        self._find = find

    @cached_property
    def by_row(self) -> list[list[Opinion]]:
        return self._find()


class _InBatch:
    # Not fields of the dataclass, so that `asdict`, `==` and `repr` pass them over.
    __slots__ = ("_batch", "_row")
    _batch: _LazyOpinions | None
    _row: int


@dataclass(slots=True, init=False)
class Prediction(_InBatch):
    """`text[start:end] == span`. A post that was skipped has the label "" and no probabilities."""

    label: str
    probabilities: dict[str, float]
    span: str
    start: int
    end: int

    def __init__(
        self,
        label: str,
        probabilities: dict[str, float],
        span: str,
        start: int,
        end: int,
        batch: _LazyOpinions | None = None,
        row: int = 0,
    ) -> None:
        self.label, self.probabilities, self.span = label, probabilities, span
        self.start, self.end = start, end
        self._batch, self._row = batch, row  # type: ignore[misc]  # they are the base's slots

    def __reduce__(self) -> tuple[type["Prediction"], tuple[Any, ...]]:
        return type(self), astuple(self)  # without the model

    @property
    def confidence(self) -> float | None:
        return self.probabilities.get(self.label)

    @property
    def score(self) -> float | None:
        """The probability of positive less that of negative. None without labels of those kinds."""
        signs = label_signs(tuple(self.probabilities))
        return sum(map(mul, signs, self.probabilities.values())) if any(signs) else None

    @property
    def opinions(self) -> list[Opinion]:
        """A label and a span for each clause that isn't neutral. Found when first asked for."""
        if self._batch is None:
            raise InputError("A copied or pickled prediction has no model to find its opinions.")
        return self._batch.by_row[self._row]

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


def predictions(
    texts: Sequence[str],
    answers: Answers,
    labels: Sequence[str],
    find_opinions: Callable[[], list[list[Opinion]]] | None = None,
) -> list[Prediction]:
    """The answers to these texts, as an object each."""
    names = map([*labels, ""].__getitem__, answers.labels.tolist())
    rows = zip(*answers.probabilities.T.tolist(), strict=True)  # a list each would wake the GC
    probabilities = map(dict, map(zip, repeat(labels), rows))
    starts, ends = answers.spans.T.tolist()
    spans = [text[start:end] for text, start, end in zip(texts, starts, ends, strict=True)]
    batch = repeat(_LazyOpinions(find_opinions) if find_opinions else None)
    found = list(map(Prediction, names, probabilities, spans, starts, ends, batch, count()))
    for row in where(answers.skipped).tolist():
        found[row].probabilities = {}
    return found
