"""What `tse.load` returns: an ensemble, and the workers that run it on any number of texts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import TypeVar

import numpy as np

from tse.arrays import Ints, lengths_of, where
from tse.errors import InputError
from tse.inference.answers import Answers, Skip
from tse.inference.batch import ScoredBatch, predict_batch, score_batch
from tse.inference.card import models_digest
from tse.inference.columns import answer_arrays
from tse.inference.ensemble import Ensemble
from tse.inference.frames import column_values, with_columns
from tse.inference.model import Model
from tse.inference.opinions import Opinion, opinions_batch
from tse.inference.prediction import Prediction, predictions
from tse.inference.targets import target_batch
from tse.inference.workers import Workers, available_cores
from tse.text.decode import Decoder, decode
from tse.text.labels import label_numbers
from tse.text.words import MAX_CHARACTERS, check_length

# What a caller of `stream` should put in one question, at most.
BATCH_TEXTS = 8192
BATCH_CHARACTERS = 800_000
# A light model's threads would spend a small batch passing Python's lock between them.
_FEWEST_TEXTS_TO_SHARE, _FEWEST_FOR_LIGHT_MODELS = 64, 1024

Frame = TypeVar("Frame")
# Texts, the label numbers to explain if any, and perhaps a name to ask each text about.
Question = tuple[Sequence[str], Ints | None] | tuple[Sequence[str], Ints | None, Sequence[str]]


class Predictor:
    def __init__(
        self,
        models: Sequence[Model],
        cores: int | None = None,
        *,
        head: str | None = None,
        skips: Collection[Skip] = (),
    ) -> None:
        """`cores` is by default all of them. Posts get no label for the reasons in `skips`."""
        self.ensemble, self.skips = Ensemble(models, head), frozenset(skips)
        self.models, self.labels = self.ensemble.models, self.ensemble.labels
        self.finds_spans = self.ensemble.finds_spans
        self._cores = cores
        if cores is None and all(model.card.runtime == "torch" for model in models):
            # torch spreads a batch over the cores. While a GPU has one, a thread prepares the next.
            cores = 2 if self.ensemble.on_gpu else 1
        else:
            for model in models:
                model.use_one_core()
        # Transformers spend their time outside Python's lock, and are large to copy.
        self.is_light = all(
            model.card.runtime != "torch" and model.featuriser.reads != "subwords"
            for model in models
        )
        self.workers = Workers(self.ensemble, cores or available_cores(), may_copy=self.is_light)

    @cached_property
    def digest(self) -> str:
        """Twelve hexadecimal digits that identify the models' files and the chosen head."""
        return models_digest([model.card for model in self.models], self.ensemble.head)

    def variant(self, *, skips: Collection[Skip], head: str | None = None) -> "Predictor":
        """The same models, skipping posts for other reasons, and perhaps with another head."""
        return Predictor(self.models, self._cores, head=head or self.ensemble.head, skips=skips)

    def predict(
        self,
        texts: str | Iterable[str],
        sentiments: str | Iterable[str] | None = None,
        *,
        about: str | Iterable[str] | None = None,
    ) -> list[Prediction]:
        """A prediction per text.

        `sentiments` are the labels for spans to explain. `about` asks for the sentiment towards a
        name. Each is one string for all the texts, or one for each. A lone string as `texts` may
        have any number of names, and gets a prediction for each.
        """
        is_lone, texts = isinstance(texts, str), checked_texts(texts)
        names = None if about is None else checked_texts(about)
        if names is not None and isinstance(about, str):
            names *= len(texts)
        elif names is not None and is_lone:
            texts *= len(names)
        given = None if sentiments is None else self.label_numbers(texts, sentiments)
        questions = self.questions(texts, given, names)
        found: list[Prediction] = []
        for (batch, *_), answers in zip(questions, self.stream(questions), strict=True):
            found += predictions(batch, answers, self.labels, partial(self.opinions, batch))
        return found

    def predict_frame(
        self,
        frame: Frame,
        column: str = "text",
        *,
        probabilities: bool = False,
        sentiment_column: str | None = None,
        about_column: str | None = None,
    ) -> Frame:
        """A pandas, Polars or Arrow table like this one, with the columns that `tse predict` adds.

        The keywords are that command's options. A row that gets no label has nulls.
        """
        texts = checked_texts(column_values(frame, column))
        given = names = None
        if sentiment_column is not None:
            given = self.label_numbers(texts, column_values(frame, sentiment_column))
        if about_column is not None:
            names = checked_texts(column_values(frame, about_column))
        answers = self.answer(texts, given, names)
        arrays = answer_arrays(texts, answers, self.labels, probabilities=probabilities)
        return with_columns(frame, arrays, answers.skipped != Skip.NONE)  # type: ignore[no-any-return]

    def answer(
        self, texts: Sequence[str], given: Ints | None = None, about: Sequence[str] | None = None
    ) -> Answers:
        """As `predict`, in arrays, with a label number `given` or a name for each text."""
        return Answers.joined(self.stream(self.questions(texts, given, about)))

    def opinions(self, texts: Sequence[str]) -> list[list[Opinion]]:
        """For each text, a label and a span for each of its clauses that isn't neutral."""
        batches = (question[:1] for question in self.questions(texts))
        found = self.workers.map(partial(opinions_batch, skips=self.skips), batches, _fullness)
        return list(chain.from_iterable(found))

    def stream(self, questions: Iterable[Question], decoder: Decoder = decode) -> Iterator[Answers]:
        """Answer each batch in turn, in bounded memory."""
        answer = partial(_answer, skips=self.skips, decoder=decoder)
        return self.workers.map(answer, questions, _fullness)

    def scores(self, questions: Iterable[Question]) -> Iterator[ScoredBatch]:
        """As `stream`, but leaving the choice of spans to the caller."""
        return self.workers.map(partial(score_batch, skips=self.skips), questions, _fullness)

    def questions(
        self,
        texts: Sequence[str],
        given: Ints | None = None,
        about: Sequence[str] | None = None,
        *,
        spread: bool = True,
    ) -> list[Question]:
        """The texts in equal batches. Refuses a text that is too long.

        If `spread`, there are as many for each core, and otherwise as few as will hold them.
        """
        if about is not None and len(about) != len(texts):
            raise InputError(f"There are {len(texts)} texts but {len(about)} names.")

        def question(rows: slice) -> Question:
            asked = texts[rows], None if given is None else given[rows]
            return asked if about is None else (*asked, about[rows])

        sizes = lengths_of(texts)
        if len(too_long := where(sizes > MAX_CHARACTERS)):
            check_length(texts[too_long[0]], "The input", too_long[0] + 1, "text")
        fewest = _FEWEST_FOR_LIGHT_MODELS if self.is_light else _FEWEST_TEXTS_TO_SHARE
        if len(texts) < fewest and sizes.sum() < BATCH_CHARACTERS:
            return [question(slice(None))]
        work = np.maximum(sizes / BATCH_CHARACTERS, 1 / BATCH_TEXTS).cumsum()
        cores = min(self.workers.cores, len(texts) // fewest + 1) if spread else 1
        count = int(np.ceil(work[-1] / cores)) * cores
        edges = [0, *work.searchsorted(np.arange(1, count) * work[-1] / count), len(texts)]
        return list(map(question, map(slice, edges, edges[1:])))

    def label_numbers(self, texts: Sequence[str], sentiments: str | Iterable[str]) -> Ints:
        """The number of each text's sentiment. An empty text needs none, as it gets no answer."""
        names = [sentiments] * len(texts) if isinstance(sentiments, str) else list(sentiments)
        if len(names) != len(texts):
            raise InputError(f"There are {len(texts)} texts but {len(names)} sentiments.")
        pairs = zip(texts, names, strict=True)
        names = [name if text.strip() else self.labels[0] for text, name in pairs]
        return label_numbers(names, self.labels)


def _fullness(texts: Sequence[str], *_: object) -> float:
    return max(sum(map(len, texts)) / BATCH_CHARACTERS, len(texts) / BATCH_TEXTS)


def _answer(
    ensemble: Ensemble,
    texts: Sequence[str],
    given: Ints | None,
    names: Sequence[str] | None = None,
    *,
    skips: Collection[Skip],
    decoder: Decoder,
) -> Answers:
    if names is None:
        return predict_batch(ensemble, texts, given, skips=skips, decoder=decoder)
    return target_batch(ensemble, texts, given, names, skips=skips)


def checked_texts(texts: str | Iterable[object]) -> list[str]:
    """A string, a list or a Series as a list of strings, with "" for a missing value."""
    if isinstance(texts, str):
        return [texts]
    if (
        isinstance(texts, bytes | dict)
        or not isinstance(texts, Iterable)
        or hasattr(texts, "columns")
    ):
        raise InputError(f"Give a string, a list or a Series, not {type(texts).__name__}.")
    return [each if type(each) is str else _checked_text(each) for each in texts]


def _checked_text(value: object) -> str:
    if isinstance(value, bytes):
        raise InputError("Posts must be text, not bytes. Decode them first.")
    # pandas reads an empty cell as one of these.
    missing = not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
    return "" if missing else str(value)
