"""From labelled posts to an adapter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tse.adapting.regression import fit_regression
from tse.arrays import Bools, Floats, Ints, softmax
from tse.inference.adapted import Adapter, dense_inputs, product
from tse.inference.batch import pooled_probabilities
from tse.inference.ensemble import Ensemble
from tse.inputs.terms import Terms
from tse.text.posts import Posts


class Priors(NamedTuple):
    """How far each kind of input may move a logit, as a standard deviation."""

    bias: float = 0.7
    logits: float = 2.0
    features: float = 1.0
    terms: float = 1.1


PRIORS = Priors()  # chosen on reviews, Reddit comments and tweets
_NEW_LABELS_FREEDOM = 3.0  # the base model says less about labels that it doesn't have


@dataclass(frozen=True)
class Examples:
    """Labelled posts as the base model read them. An array has a row for each window of a post."""

    windows: Posts
    posts: Ints  # which post it is from, in order
    labels: Ints
    inputs: Floats  # the base model's `dense_inputs`
    is_handpicked: Bools  # corrected because the model was wrong, rather than drawn at random

    @classmethod
    def read(cls, base: Ensemble, texts: Sequence[str], labels: Ints, is_handpicked: Bools) -> Self:
        """Run a single model on texts that all have words."""
        windows, posts = Posts.cut(texts).windows(np.arange(len(texts)), base.window_words)
        parts = [(rows, dense_inputs(own, len(base.labels))) for rows, (own,) in base.run(windows)]
        rows, inputs = map(np.concatenate, zip(*parts, strict=True))
        return cls(windows, posts, labels[posts], inputs[rows.argsort()], is_handpicked[posts])

    def where(self, kept: Bools) -> Self:
        rows = np.flatnonzero(kept)
        arrays = self.posts[rows], self.labels[rows], self.inputs[rows], self.is_handpicked[rows]
        return type(self)(self.windows.take(rows), *arrays)

    def pooled_labels(self, logits: Floats, names: Sequence[str]) -> Ints:
        """Each post's likeliest label, from its windows' logits."""
        firsts = np.unique(self.posts, return_index=True)[1]
        return pooled_probabilities(softmax(logits), firsts, names).argmax(1)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Adaptation:
    """Fits adapters that give the `labels`, on top of one head of a model."""

    base: Ensemble
    labels: list[str]
    priors: Priors = PRIORS

    def base_logits(self, examples: Examples) -> Floats:
        """For the base model's own labels."""
        head = self._head()
        return examples.inputs[:, : len(head)] @ head

    def fit(self, examples: Examples) -> Adapter:
        """An adapter that starts from the base model's answers, and leaves them only for cause."""
        head, nearest = self._head(), self._nearest_labels(examples)
        start = np.zeros((examples.inputs.shape[1], len(self.labels)))
        start[: len(head)] = head[:, nearest]
        freedom = 1 if set(self.labels) <= set(self.base.labels) else _NEW_LABELS_FREEDOM

        centre = examples.inputs.mean(0)
        inputs = examples.inputs - centre
        scales = freedom * np.concatenate(
            [
                _scales(inputs[:, : len(head)], self.priors.logits),
                _scales(inputs[:, len(head) :], self.priors.features),
                [self.priors.bias],
            ]
        )
        # Corrections would teach it that the model is always wrong, so they teach only words.
        dense = np.c_[inputs, np.ones(len(inputs))] * scales * ~examples.is_handpicked[:, None]
        terms = Terms.fit(examples.windows)
        tfidf, term_scale = terms.tfidf(examples.windows), freedom * self.priors.terms
        weights, term_weights = fit_regression(
            dense,
            tfidf._replace(values=tfidf.values * term_scale),
            product(examples.inputs, start),
            examples.labels,
            1 / np.bincount(examples.posts)[examples.posts],
        )
        weights *= scales[:, None]
        arrays = (
            start + weights[:-1],
            term_weights * term_scale,
            weights[-1] - centre @ weights[:-1],
        )
        weights, term_weights, bias = (each.astype(np.float32) for each in arrays)
        return Adapter(weights, terms, term_weights, bias, nearest)

    def predict(self, adapter: Adapter, examples: Examples) -> Ints:
        """Each post's label number, as the adapted model would give it."""
        logits = product(examples.inputs, adapter.weights) + adapter.term_logits(examples.windows)
        return examples.pooled_labels(logits, self.labels)

    def _head(self) -> Floats:
        """The matrix that turns all the heads' logits into the chosen one's."""
        shares = self.base.models[0].card.head_weights(self.base.head)
        return np.kron(np.array(shares)[:, None], np.eye(len(self.base.labels)))

    def _nearest_labels(self, examples: Examples) -> Ints:
        """For each label, the base model's of that name, or the one that it gives such posts."""
        known = self.base.labels
        support = np.eye(len(self.labels))[examples.labels].T @ softmax(self.base_logits(examples))
        pairs = zip(self.labels, support.argmax(1), strict=True)
        return np.array([known.index(name) if name in known else near for name, near in pairs])


def _scales(centred: Floats, prior: float) -> Floats:
    """One factor for all the columns, which makes `prior` the usual length of a row."""
    length = np.sqrt((centred**2).sum(1).mean())
    return np.full(centred.shape[1], prior / max(length, 1e-3))
