"""How far a mean over posts might move on another sample of posts."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tse.arrays import Ints

_RESAMPLES = 2000
_Z = 1.96


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


class Proportion(NamedTuple):
    hits: int
    size: int

    @property
    def interval(self) -> Interval:
        """Wilson's 95% interval. A bootstrap would be certain of three out of three."""
        hits, size = self
        middle = hits + _Z**2 / 2
        reach = _Z * math.sqrt(hits * (size - hits) / size + _Z**2 / 4)
        low, high = ((middle + side * reach) / (size + _Z**2) for side in (-1, 1))
        return Interval(hits / size, max(low, 0.0), min(high, 1.0))


def bootstrap(values: ArrayLike) -> Interval:
    """The mean and its 95% percentile interval. For a paired one, pass per-post differences."""
    distinct, counts = np.unique(np.asarray(values, float), return_counts=True)
    return bootstrap_counts(counts, lambda drawn: drawn @ distinct / counts.sum())


def bootstrap_counts(counts: Ints, statistic: Callable[[Ints], ArrayLike]) -> Interval:
    """A statistic of how many posts are of each kind, and its 95% percentile interval.

    `statistic` gets arrays of the shape of `counts`, stacked along a new first axis.
    """
    size = counts.sum()
    # Drawing how often each kind comes up costs the same for any number of posts.
    draws = np.random.default_rng(0).multinomial(size, counts.ravel() / size, _RESAMPLES)
    values = np.asarray(statistic(np.stack([counts, *draws.reshape(-1, *counts.shape)])))
    return Interval(float(values[0]), *np.percentile(values[1:], [2.5, 97.5]).tolist())
