"""A model whose labels come from a linear layer over another's logits, features and words."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from tse.arrays import Floats, Ints
from tse.errors import InputError
from tse.files import atomic_write
from tse.inference.card import ModelCard
from tse.inference.model import Logits, Model
from tse.inputs.base import Inputs
from tse.inputs.terms import Terms
from tse.text.posts import Posts

KIND = "adapted"
BASE = "base"  # the folder, inside the adapted model's, that holds a copy of the other
_WEIGHTS, _WORDS = "adapter.npz", "adapter_words.json"
_WIDEST_LOGIT_GAP = 12.0  # a baseline may be infinitely sure


@dataclass(frozen=True)
class Adapter:
    """The logits are `dense_inputs @ weights + tfidf @ term_weights + bias`."""

    weights: Floats  # [D, L]
    terms: Terms
    term_weights: Floats  # [terms, L]
    bias: Floats  # [L]
    span_labels: Ints  # [L] the base model's label whose spans explain each label

    def term_logits(self, posts: Posts) -> Floats:
        return self.terms.tfidf(posts) @ self.term_weights + self.bias

    def save(self, folder: Path) -> None:
        (folder / _WORDS).write_text(json.dumps(self.terms.words))
        arrays = {name: value for name, value in vars(self).items() if name != "terms"}
        np.savez(folder / _WEIGHTS, pairs=self.terms.pairs, idf=self.terms.idf, **arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / _WEIGHTS, allow_pickle=False) as file:
            arrays = dict(file)
        words = json.loads((folder / _WORDS).read_bytes())
        return cls(terms=Terms(words, arrays.pop("pairs"), arrays.pop("idf")), **arrays)


def product(wide: Floats, narrow: Floats) -> Floats:
    """`wide @ narrow` on one core. BLAS's threads make it many times slower on a busy machine."""
    return np.einsum("bd,ld->bl", wide, narrow.T.copy())  # type: ignore[no-any-return]


def dense_inputs(logits: Logits, labels: int) -> Floats:
    """[B, D]: each head's centred logits for its `labels` labels, and then any features."""
    by_head = logits.labels.reshape(len(logits.labels), -1, labels)
    by_head = np.maximum(by_head - by_head.max(2, keepdims=True), -_WIDEST_LOGIT_GAP)
    centred = (by_head - by_head.mean(2, keepdims=True)).reshape(len(by_head), -1)
    return centred if logits.features is None else np.hstack([centred, logits.features])


@dataclass(frozen=True)
class _AdaptedInputs:
    base: Inputs
    term_logits: Floats

    @property
    def lengths(self) -> Ints:
        return self.base.lengths

    def batch(self, rows: Ints) -> dict[str, Any]:
        return {"base": self.base.batch(rows), "term_logits": self.term_logits[rows]}


class _AdaptedFeaturiser:
    """The base model's inputs, with the part of the logits that the words give."""

    def __init__(self, base: Model, adapter: Adapter) -> None:
        self._base, self._adapter, self.reads = base, adapter, base.featuriser.reads

    def __call__(self, posts: Posts) -> _AdaptedInputs:
        return _AdaptedInputs(self._base.featuriser(posts), self._adapter.term_logits(posts))


class AdaptedModel:
    def __init__(self, card: ModelCard, base: Model, adapter: Adapter) -> None:
        self.card, self.base, self.adapter = card, base, adapter
        self.featuriser: Any = _AdaptedFeaturiser(base, adapter)
        self._has_same_spans = adapter.span_labels.tolist() == list(range(len(base.card.labels)))

    def logits(self, batch: dict[str, Any]) -> Logits:
        base = self.base.logits(batch["base"])
        labels = product(dense_inputs(base, len(self.base.card.labels)), self.adapter.weights)
        labels += batch["term_logits"]
        if base.spans is None or self._has_same_spans:
            return Logits(labels, base.spans, base.features)
        return Logits(labels, base.spans[:, self.adapter.span_labels], base.features)

    def use_one_core(self) -> None:
        self.base.use_one_core()

    def save(self, folder: Path, base_folder: Path) -> None:
        with atomic_write(folder) as draft:
            ignored = shutil.ignore_patterns("__*", ".*")
            shutil.copytree(
                base_folder, draft / BASE, ignore=ignored, copy_function=shutil.copyfile
            )
            self.adapter.save(draft)
            self.card.save(draft)

    @classmethod
    def load(cls, folder: Path, card: ModelCard, base: Model) -> Self:
        if base.card.checksums != card.settings["base_checksums"]:
            raise InputError(f"{folder / BASE} is not the model that {folder} was adapted from.")
        return cls(card, base, Adapter.load(folder))
