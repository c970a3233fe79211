"""Labels and spans from one model or an ensemble. Validation and users share this code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tse.arrays import Floats, Ints, softmax
from tse.errors import InputError
from tse.inference.card import ModelCard
from tse.inputs.base import Featuriser, batches_by_length
from tse.text.decode import decode
from tse.text.labels import NEUTRAL, label_numbers
from tse.text.words import Tweet, check_lengths

_TWEETS_AT_ONCE = 8192


class Model(Protocol):
    """A network in any runtime."""

    card: ModelCard

    @property
    def featuriser(self) -> Featuriser: ...

    def logits(self, batch: dict[str, Ints]) -> tuple[Floats, Floats | None]:
        """Those of the labels [B, L] and, if it finds spans, of the spans [B, L, W, W]."""


@dataclass(frozen=True, slots=True)
class Prediction:
    """`text[start:end] == span`. A text with no words has the label "" and no probabilities."""

    label: str
    probabilities: dict[str, float]
    span: str
    start: int
    end: int

    @property
    def confidence(self) -> float | None:
        return self.probabilities.get(self.label)


class Answers(NamedTuple):
    """Predictions as arrays. A text with no words has zeros."""

    probabilities: Floats  # [B, L]
    spans: Ints  # [B, 2] whole words, for people
    submitted: Ints  # [B, 2] to be scored: displaced where the labels are

    @classmethod
    def joined(cls, parts: Iterable["Answers"]) -> "Answers":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Reading:
    """Texts cut into windows of words, and tokenised for each model."""

    def __init__(self, texts: Sequence[str], featurisers: Sequence[Featuriser]) -> None:
        windows = [Tweet.cut(text).windows() for text in texts]
        self.size = len(texts)
        self.windows = [window for each in windows for window in each]
        self.owners = np.repeat(np.arange(self.size), [len(each) for each in windows])
        self.inputs = [featuriser(self.windows) for featuriser in featurisers]

    def batches(self) -> Iterable[Ints]:
        return batches_by_length(np.max([inputs.lengths for inputs in self.inputs], axis=0))

    def strongest(self, strength: Floats, values: np.ndarray) -> np.ndarray:
        """For each text, the values of its window with the greatest strength."""
        order = np.lexsort((-strength, self.owners))
        owners, firsts = np.unique(self.owners[order], return_index=True)
        chosen = np.zeros((self.size, *values.shape[1:]), values.dtype)
        chosen[owners] = values[order[firsts]]
        return chosen


class Predictor:
    """Averages its models' probabilities. They may differ in tokenizer, as all score words."""

    def __init__(self, models: Sequence[Model]) -> None:
        self.models = list(models)
        self.labels = models[0].card.labels
        for card in (model.card for model in models):
            if card.labels != self.labels:
                raise InputError(
                    f"An ensemble needs one set of labels, not {self.labels} and {card.labels}."
                )
        span_cards = [model.card for model in models if model.card.finds_spans]
        self.finds_spans = bool(span_cards)
        self.shifted = self.finds_spans and all(card.shifted for card in span_cards)

    def predict(
        self, texts: str | Iterable[str], sentiments: Iterable[str] | None = None
    ) -> list[Prediction]:
        """A prediction per text. Given `sentiments`, those are the labels that spans explain."""
        texts = [texts] if isinstance(texts, str) else list(map(_as_text, texts))
        given = None if sentiments is None else label_numbers(sentiments, self.labels)
        probabilities, spans, _ = self.answer(texts, given)
        numbers = probabilities.argmax(1) if given is None else given
        return [
            Prediction(
                self.labels[number], dict(zip(self.labels, row, strict=True)), text[a:b], a, b
            )
            if any(row)
            else Prediction("", {}, "", 0, 0)
            for text, number, row, (a, b) in zip(
                texts, numbers.tolist(), probabilities.tolist(), spans.tolist(), strict=True
            )
        ]

    def answer(
        self, texts: Sequence[str], given: Ints | None = None, *, shifted: bool = False
    ) -> Answers:
        """Arrays for any number of texts, with spans for the `given` label numbers if any."""
        check_lengths(enumerate(texts, start=1), "Text")
        if given is not None and len(given) != len(texts):
            raise InputError(f"There are {len(texts)} texts but {len(given)} sentiments.")
        parts = []
        for first in range(0, max(len(texts), 1), _TWEETS_AT_ONCE):
            part = slice(first, first + _TWEETS_AT_ONCE)
            wanted = None if given is None else given[part]
            parts.append(self.answer_reading(self.read(texts[part]), wanted, shifted=shifted))
        return Answers.joined(parts)

    def read(self, texts: Sequence[str]) -> Reading:
        return Reading(texts, [model.featuriser for model in self.models])

    def answer_reading(self, reading: Reading, given: Ints | None, *, shifted: bool) -> Answers:
        probabilities = np.zeros((len(reading.windows), len(self.labels)), np.float32)
        spans, submitted = np.zeros((2, len(reading.windows), 2), np.int64)
        wanted = None if given is None else given[reading.owners]
        for rows in reading.batches():
            probabilities[rows], table = self.distributions(reading, rows, wanted)
            if table is not None:
                windows = [reading.windows[row] for row in rows]
                spans[rows] = decode(windows, table)
                submitted[rows] = decode(windows, table, shifted=True) if shifted else spans[rows]

        # A long post feels as its most emphatic window does, however much of it is neutral.
        emphasis = probabilities[:, np.array(self.labels) != NEUTRAL].max(1)
        support = emphasis if wanted is None else probabilities[np.arange(len(wanted)), wanted]
        return Answers(
            reading.strongest(emphasis, probabilities),
            reading.strongest(support, spans),
            reading.strongest(support, submitted),
        )

    def distributions(
        self, reading: Reading, rows: Ints, wanted: Ints | None
    ) -> tuple[Floats, Floats | None]:
        """Probabilities of labels [B, L], and of spans [B, W, W] under the wanted or best label."""
        logits = [
            model.logits(inputs.batch(rows))
            for model, inputs in zip(self.models, reading.inputs, strict=True)
        ]
        probabilities = np.mean([softmax(labels) for labels, _ in logits], axis=0)
        chosen = probabilities.argmax(1) if wanted is None else wanted[rows]
        tables = [
            softmax(spans[np.arange(len(rows)), chosen] / model.card.temperature)
            for model, (_, spans) in zip(self.models, logits, strict=True)
            if spans is not None
        ]
        return probabilities, np.mean(tables, axis=0) if tables else None


def _as_text(cell: object) -> str:
    # pandas reads an empty cell as None, NaN or NA.
    missing = not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>")
    return "" if missing else str(cell)
