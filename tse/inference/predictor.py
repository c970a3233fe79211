"""Labels and spans from one model or an ensemble. Validation and users share this code."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, Protocol

import numpy as np

from tse.arrays import Floats, Ints, softmax
from tse.errors import InputError
from tse.inference.card import ModelCard
from tse.inference.reading import Reading, in_parts
from tse.inference.workers import Map, available_cores, in_processes, may_start_processes, threads
from tse.inputs.base import Featuriser, batches_by_length
from tse.kaggle.shift import as_labelled
from tse.text.decode import decode
from tse.text.labels import NEUTRAL, label_numbers
from tse.text.words import check_length

Logits = tuple[Floats, Floats | None]

_PARTS_WORTH_PROCESSES = 8
_MOST_PROCESSES = 8  # one reader of rows can't keep more than these busy


class Model(Protocol):
    """A network in any runtime."""

    card: ModelCard

    @property
    def featuriser(self) -> Featuriser: ...

    def logits(self, batch: dict[str, Ints]) -> Logits:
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


Question = tuple[Sequence[str], Ints | None]  # texts, and perhaps the label numbers to explain


class Predictor:
    """Averages its models' probabilities. They may differ in tokenizer, as all score words."""

    def __init__(self, models: Sequence[Model], cores: int | None = None) -> None:
        self.models, self._cores = list(models), cores
        self.labels = models[0].card.labels
        for card in (model.card for model in models):
            if card.labels != self.labels:
                raise InputError(
                    f"An ensemble needs one set of labels, not {self.labels} and {card.labels}."
                )
        span_cards = [model.card for model in models if model.card.finds_spans]
        self.finds_spans = bool(span_cards)
        self.shifted = self.finds_spans and all(card.shifted for card in span_cards)

    @property
    def cores(self) -> int:
        """How many batches to work on at once. torch spreads each over the cores itself."""
        all_torch = all(model.card.runtime == "torch" for model in self.models)
        return self._cores or (1 if all_torch else available_cores())

    def predict(
        self, texts: str | Iterable[str], sentiments: str | Iterable[str] | None = None
    ) -> list[Prediction]:
        """A prediction per text. Given `sentiments`, those are the labels that spans explain."""
        if (
            isinstance(texts, bytes | dict)
            or not isinstance(texts, Iterable)
            or hasattr(texts, "columns")
        ):
            raise InputError(f"Give a string, a list or a Series, not {type(texts).__name__}.")
        texts = [texts] if isinstance(texts, str) else list(map(_as_text, texts))
        if isinstance(sentiments, str):
            sentiments = [sentiments] * len(texts)
        given = None
        if sentiments is not None:
            if len(names := list(sentiments)) != len(texts):
                raise InputError(f"There are {len(texts)} texts but {len(names)} sentiments.")
            # Any label will do for an empty text, as it gets no answer.
            pairs = zip(texts, names, strict=True)
            names = [name if text.strip() else self.labels[0] for text, name in pairs]
            given = label_numbers(names, self.labels)
        return self.describe(texts, given, self.answer(texts, given))

    def describe(
        self, texts: Sequence[str], given: Ints | None, answers: Answers
    ) -> list[Prediction]:
        probabilities, spans, _ = answers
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
        for number, text in enumerate(texts, 1):
            check_length(text, "The input", number, "text")
        if len(texts) <= 1:  # starting threads would take longer
            return self._answer_alone(texts, given, shifted=shifted)
        parts = in_parts(range(len(texts)), lambda row: len(texts[row]))
        questions = (
            ([texts[row] for row in rows], None if given is None else given[rows]) for rows in parts
        )
        return Answers.joined(self.stream(questions, shifted=shifted))

    def stream(self, questions: Iterable[Question], *, shifted: bool = False) -> Iterator[Answers]:
        """Answer each part in turn, in bounded memory."""
        questions = iter(questions)
        first = list(islice(questions, _PARTS_WORTH_PROCESSES))
        is_long, questions = len(first) == _PARTS_WORTH_PROCESSES, chain(first, questions)
        # torch and transformers spend their time outside Python's lock, and are large to copy.
        is_light = all(
            model.card.runtime != "torch" and model.featuriser.reads != "subwords"
            for model in self.models
        )
        if is_long and is_light and self.cores > 1 and may_start_processes():
            job = partial(self._answer_alone, shifted=shifted)
            return in_processes(job, questions, min(self.cores, _MOST_PROCESSES))
        return self._stream_in_threads(questions, shifted)

    def _answer_alone(self, texts: Sequence[str], given: Ints | None, *, shifted: bool) -> Answers:
        return self.answer_reading(self.read(texts), given, shifted=shifted)

    def _stream_in_threads(self, questions: Iterable[Question], shifted: bool) -> Iterator[Answers]:
        """Read the next part while the networks work on this one."""
        with threads(self.cores) as each:
            waiting: list[Callable[[], Answers]] = []
            for texts, given in questions:
                waiting.append(self._begin(self.read(texts), given, shifted, each))
                if len(waiting) > 1:
                    yield waiting.pop(0)()
            yield from (finish() for finish in waiting)

    def read(self, texts: Sequence[str]) -> Reading:
        return Reading(texts, [model.featuriser for model in self.models])

    def batches(self, lengths: Ints) -> list[Ints]:
        pad = not any(model.card.rounds_activations for model in self.models)
        return list(batches_by_length(lengths, pad=pad))

    def answer_reading(self, reading: Reading, given: Ints | None, *, shifted: bool) -> Answers:
        return self._begin(reading, given, shifted, map)()

    def _begin(
        self, reading: Reading, given: Ints | None, shifted: bool, each: Map
    ) -> Callable[[], Answers]:
        """Hand out the reading's batches, and return what gathers their answers."""
        wanted = None if given is None else given[reading.owners]
        batches = self.batches(reading.lengths)
        # Threads get the networks alone: any other step would queue for Python's lock.
        results = each(self.logits, [reading.batch(rows) for rows in batches])

        def finish() -> Answers:
            is_neutral = np.array(self.labels) == NEUTRAL
            probabilities = np.zeros((len(reading.windows), len(self.labels)), np.float32)
            spans, submitted = np.zeros((2, len(reading.windows), 2), np.int64)
            for rows, logits in zip(batches, results, strict=True):
                chosen = None if wanted is None else wanted[rows]
                probabilities[rows], table = self.distributions(logits, chosen)
                if table is not None:
                    windows = [reading.windows[row] for row in rows.tolist()]
                    submitted[rows] = spans[rows] = decode(windows, table)
                    if shifted:
                        explained = probabilities[rows].argmax(1) if chosen is None else chosen
                        label = partial(as_labelled, neutral=is_neutral[explained])
                        submitted[rows] = decode(windows, table, label)
            # A long post feels as its most emphatic window does, however much of it is neutral.
            emphasis = probabilities[:, ~is_neutral].max(1)
            support = emphasis if wanted is None else probabilities[np.arange(len(wanted)), wanted]
            return Answers(
                reading.strongest(emphasis, probabilities),
                reading.strongest(support, spans),
                reading.strongest(support, submitted),
            )

        return finish

    def logits(self, batches: Sequence[dict[str, Ints]]) -> list[Logits]:
        return [model.logits(batch) for model, batch in zip(self.models, batches, strict=True)]

    def distributions(
        self, logits: Sequence[Logits], wanted: Ints | None
    ) -> tuple[Floats, Floats | None]:
        """Probabilities of labels [B, L], and of spans [B, W, W] under the wanted or best label."""
        probabilities = _mean([softmax(labels) for labels, _ in logits])
        chosen = probabilities.argmax(1) if wanted is None else wanted
        tables = [
            softmax(spans[np.arange(len(chosen)), chosen] / model.card.temperature)
            for model, (_, spans) in zip(self.models, logits, strict=True)
            if spans is not None
        ]
        return probabilities, _mean(tables) if tables else None


def _mean(arrays: list[Floats]) -> Floats:
    return np.mean(arrays, axis=0) if len(arrays) > 1 else arrays[0]


def _as_text(cell: object) -> str:
    if isinstance(cell, bytes):
        raise InputError("Tweets must be text, not bytes. Decode them first.")
    # pandas reads an empty cell as one of these.
    missing = not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>", "NaT")
    return "" if missing else str(cell)
