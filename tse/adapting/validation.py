"""Whether adapting helps: each post is labelled by an adapter that didn't learn from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tse.adapting.fitting import Adaptation, Examples
from tse.arrays import Bools, Ints
from tse.runs.intervals import Interval, bootstrap
from tse.runs.metrics import macro_f1
from tse.text.duplicates import stratified_folds

_FOLDS = 5


class Scores(NamedTuple):
    accuracy: float
    macro_f1: float


class Comparison(NamedTuple):
    before: Scores
    after: Scores
    gain: Interval  # of accuracy, paired post by post


def cross_validate(
    adaptation: Adaptation, examples: Examples, texts: Sequence[str], scored: Bools
) -> Comparison | None:
    """The base and adapted models' scores on the `scored` posts, or None if all are one post.

    Each of the base model's labels that the examples lack stands for the commonest true label of
    the posts that it is given, so that other names for the same labels aren't taken for a gain.
    """
    truth = examples.labels[np.unique(examples.posts, return_index=True)[1]]
    folds = stratified_folds(texts, truth, _FOLDS, seed=0)
    if not folds.any():
        return None
    before = examples.pooled_labels(adaptation.base_logits(examples), adaptation.base.labels)
    renamed, after = np.zeros((2, len(truth)), np.int64)
    for fold in np.unique(folds):
        held_out = folds == fold
        adapter = adaptation.fit(examples.where(~held_out[examples.posts]))
        after[held_out] = adaptation.predict(adapter, examples.where(held_out[examples.posts]))
        renamed[held_out] = _names(adaptation, before[~held_out], truth[~held_out])[
            before[held_out]
        ]
    truth, before, after = truth[scored], renamed[scored], after[scored]
    gain = bootstrap((after == truth) * 1.0 - (before == truth))
    count = len(adaptation.labels)
    return Comparison(_scores(truth, before, count), _scores(truth, after, count), gain)


def _names(adaptation: Adaptation, predicted: Ints, truth: Ints) -> Ints:
    """For each of the base model's labels, the number of the new label that it stands for."""
    labels = adaptation.labels
    return np.array(
        [
            labels.index(name)
            if name in labels
            else np.bincount(truth[predicted == number], minlength=1).argmax()
            for number, name in enumerate(adaptation.base.labels)
        ]
    )


def _scores(truth: Ints, predicted: Ints, labels: int) -> Scores:
    counts = np.zeros((labels + 1, labels + 1), np.int64)
    np.add.at(counts, (truth, predicted), 1)
    return Scores(float(np.mean(truth == predicted)), float(macro_f1(counts)))
