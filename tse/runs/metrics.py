"""Scores of confusion matrices [..., L + 1, L + 1], with true labels down and predicted across.

The last row and column are for no label.
"""

import numpy as np

from tse.arrays import Floats, Ints


def macro_f1(counts: Ints) -> Floats:
    """The mean over the labels that are true or predicted, as scikit-learn takes it."""
    return _mean_ratio(2 * counts.diagonal(0, -2, -1), counts.sum(-1) + counts.sum(-2))


def macro_recall(counts: Ints) -> Floats:
    """The mean over the labels that are true of some row."""
    return _mean_ratio(counts.diagonal(0, -2, -1), counts.sum(-1))


def _mean_ratio(hits: Ints, sizes: Ints) -> Floats:
    hits, sizes = hits[..., :-1], sizes[..., :-1]
    return (hits / sizes.clip(1)).sum(-1) / np.count_nonzero(sizes, axis=-1).clip(1)  # type: ignore[no-any-return]
