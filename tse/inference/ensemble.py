"""One or more models as one: the mean of their probabilities, for windows of words."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from tse.arrays import Floats, Ints, softmax
from tse.errors import InputError
from tse.inference.model import Logits, Model
from tse.inputs.base import batches_by_length
from tse.text.posts import Posts
from tse.text.words import WINDOW_WORDS

# Tokens in a batch. Python takes as long to launch a small one on a GPU as a large one.
_BATCH_POSITIONS, _GPU_BATCH_POSITIONS = 4096, 16_384
_BAG_WORDS = 16  # a larger bag of a long post's words would drown its one telling sentence


class Ensemble:
    """Its models may differ in tokenizer, as all of them score words.

    A classifier may lack some labels, such as neutral. It then only shares out the probability
    that the models with every label give to its own.
    """

    def __init__(self, models: Sequence[Model], head: str | None = None) -> None:
        """`head` replaces each model's default."""
        self.models, self.head = list(models), head
        cards = [model.card for model in models]
        self.labels = max((card.labels for card in cards), key=len)
        for card in cards:
            is_part = not card.finds_spans and set(card.labels) < set(self.labels)
            if card.labels != self.labels and not is_part:
                raise InputError(
                    f"An ensemble needs one set of labels, not {self.labels} and {card.labels}."
                )
        if head is not None:
            for heads in [card.heads for card in cards if card.heads] or [[]]:
                if head not in heads:
                    choices = f"Its heads are {', '.join(heads)}." if heads else "It has only one."
                    raise InputError(f"The model has no head named {head!r}. {choices}")
        self.finds_spans = any(card.finds_spans for card in cards)
        reads_bags = all(model.featuriser.reads == "bags" for model in models)
        self.window_words = _BAG_WORDS if reads_bags else WINDOW_WORDS

    @property
    def on_gpu(self) -> bool:
        return any(getattr(model, "on_gpu", False) for model in self.models)

    def run(self, windows: Posts) -> Iterator[tuple[Ints, list[Logits]]]:
        """Batches of rows of similar length, each with every model's logits."""
        if not len(windows):
            return
        inputs = [model.featuriser(windows) for model in self.models]
        lengths = reduce(np.maximum, [each.lengths for each in inputs])
        pad = not any(model.card.rounds_activations for model in self.models)
        positions = _GPU_BATCH_POSITIONS if self.on_gpu else _BATCH_POSITIONS
        for rows in batches_by_length(lengths, positions, pad=pad):
            pairs = zip(self.models, inputs, strict=True)
            yield rows, [model.logits(each.batch(rows)) for model, each in pairs]

    def label_probabilities(self, logits: Sequence[Logits], head: str | None = None) -> Floats:
        """[B, L], by this head or else the ensemble's."""
        members = []
        for model, (labels, _, _) in zip(self.models, logits, strict=True):
            weights = np.array(model.card.head_weights(head or self.head), np.float32)
            members.append(softmax(weights @ labels.reshape(len(labels), len(weights), -1)))
        if len(members) == 1:
            return members[0]
        whole = _mean([each for each in members if each.shape[1] == len(self.labels)])
        if all(each.shape == whole.shape for each in members):
            return whole
        pairs = zip(self.models, members, strict=True)
        return _mean([self._completed(each, model.card.labels, whole) for model, each in pairs])

    def span_probabilities(self, logits: Sequence[Logits], labels: Ints) -> Floats:
        """[B, W, W] of each (first word, last word) pair, under each row's label number."""
        members = []
        for model, (_, spans, _) in zip(self.models, logits, strict=True):
            if spans is not None:
                table = spans[np.arange(len(labels)), labels]
                table /= model.card.temperature
                members.append(softmax(table))
        return _mean(members)

    def _completed(self, probabilities: Floats, labels: list[str], whole: Floats) -> Floats:
        own = [self.labels.index(label) for label in labels]
        completed = whole.copy()
        completed[:, own] = probabilities * whole[:, own].sum(1, keepdims=True)
        return completed


def _mean(arrays: list[Floats]) -> Floats:
    return np.mean(arrays, axis=0) if len(arrays) > 1 else arrays[0]
