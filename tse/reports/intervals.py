"""How far a mean over tweets might move on another sample of tweets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def bootstrap(values: ArrayLike) -> Interval:
    """The mean and its 95% percentile interval. For a paired one, pass per-tweet differences."""
    distinct, counts = np.unique(np.asarray(values, float), return_counts=True)
    size = counts.sum()
    # Drawing how often each value comes up costs the same for any number of tweets.
    means = np.random.default_rng(0).multinomial(size, counts / size, _RESAMPLES) @ distinct / size
    return Interval(float(counts @ distinct / size), *np.percentile(means, [2.5, 97.5]).tolist())
