"""How far a mean over tweets might move on another sample of tweets."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000
_Z = 1.96


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


class Share(NamedTuple):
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

    def is_above(self, other: "Share") -> bool:
        """By more than the 95% interval of the difference, by Newcombe's method."""
        own, theirs = self.interval, other.interval
        return own.mean - theirs.mean > math.hypot(own.mean - own.low, theirs.high - theirs.mean)


def bootstrap(values: ArrayLike) -> Interval:
    """The mean and its 95% percentile interval. For a paired one, pass per-tweet differences."""
    distinct, counts = np.unique(np.asarray(values, float), return_counts=True)
    size = counts.sum()
    # Drawing how often each value comes up costs the same for any number of tweets.
    means = np.random.default_rng(0).multinomial(size, counts / size, _RESAMPLES) @ distinct / size
    return Interval(float(counts @ distinct / size), *np.percentile(means, [2.5, 97.5]).tolist())
