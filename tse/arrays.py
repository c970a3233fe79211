"""Array types, and rows of unequal length.

Axes throughout the package: B tweets in a batch, W words, V distinct words, T subword tokens,
L labels, K candidate spans, D features.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def softmax(logits: Floats) -> Floats:
    """Probabilities over everything but the first axis."""
    axes = tuple(range(1, logits.ndim))
    weights: Floats = np.exp(logits - logits.max(axes, keepdims=True))
    weights /= weights.sum(axes, keepdims=True)
    return weights


@dataclass(frozen=True)
class Ragged:
    """Rows of integers laid end to end, so that a padded batch is one indexing operation."""

    values: Ints
    offsets: Ints
    lengths: Ints

    @classmethod
    def split(cls, values: ArrayLike, lengths: ArrayLike) -> Self:
        sizes = np.asarray(lengths, np.int64)
        return cls(np.asarray(values, np.int64), sizes.cumsum() - sizes, sizes)

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        return cls.split(np.fromiter(chain.from_iterable(rows), np.int64), list(map(len, rows)))

    def padded(self, rows: Ints | slice = slice(None), fill: int = 0) -> Ints:
        lengths = self.lengths[rows, None]
        columns = np.arange(lengths.max(initial=0))
        taken = self.values.take(self.offsets[rows, None] + columns, mode="clip")
        return np.where(columns < lengths, taken, fill)
