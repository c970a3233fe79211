"""The share of some posts that is negative, corrected by any that a person has checked."""

import math
from typing import NamedTuple, Self

import numpy as np

from tse.arrays import Bools, Floats, Ints
from tse.runs.intervals import Interval, Proportion

# A few checked posts would put a share at 0 or 100%, so the whole file's errors count as this many.
_PRIOR_POSTS = 5


class Share(NamedTuple):
    hits: int  # as labelled, before any correction
    size: int
    interval: Interval

    @classmethod
    def of(cls, hits: int, size: int) -> Self:
        """Uncorrected, with Wilson's interval."""
        return cls(hits, size, Proportion(hits, size).interval)

    @property
    def as_labelled(self) -> "Share":
        """Without the correction, whose noise would hide how one period differs from the next."""
        return Share.of(self.hits, self.size)

    def is_above(self, other: "Share") -> bool:
        """Whether Newcombe's 95% interval for its lead over `other` is all above zero."""
        own, theirs = self.interval, other.interval
        return own.mean - theirs.mean > math.hypot(own.mean - own.low, theirs.high - theirs.mean)


class Estimator:
    """Shares with 95% intervals. Without checks they are plain counts, with Wilson's intervals.

    With checks this is prediction-powered inference (Angelopoulos et al., 2023), in the form
    that is best for a yes-or-no prediction: the posts that were called negative and those that
    weren't are two strata, each with the share that its own checked posts show. The interval is
    for the share that the person would find by labelling every one of the posts.
    """

    def __init__(
        self, negative: Bools, checked: Floats | None = None, *, trust: bool = True
    ) -> None:
        """`checked` is 1 or 0 as a person found each post of a random sample, and else NaN.

        Without `trust`, the labels are not used, as is right for a model that has seen the sample.
        """
        self._negative, self._checked = negative, checked
        if checked is not None:
            self._strata = negative & trust
            samples = (checked[(self._strata == each) & ~np.isnan(checked)] for each in (0, 1))
            self._overall = [own.mean() if len(own) else each for each, own in enumerate(samples)]

    def share(self, posts: Ints) -> Share:
        """Of the posts in these places."""
        hits, size = int(self._negative[posts].sum()), len(posts)
        if self._checked is None:
            return Share.of(hits, size)
        strata, checked = self._strata[posts], self._checked[posts]
        parts = [_stratum(checked[strata == each], self._overall[each]) for each in (0, 1)]
        estimates, below, above = np.array(parts).T / size
        mean = float(estimates.sum())
        return Share(
            hits, size, Interval(mean, mean - math.hypot(*below), mean + math.hypot(*above))
        )


def _stratum(checked: Floats, overall: float) -> tuple[float, float, float]:
    """How many of a stratum's posts are negative, and how many fewer or more there may be."""
    sample = checked[~np.isnan(checked)]
    hits, unchecked = int(sample.sum()), len(checked) - len(sample)
    share = (hits + _PRIOR_POSTS * overall) / (len(sample) + _PRIOR_POSTS)
    _, low, high = Share.of(hits, len(sample)).interval if len(sample) else (share, 0, 1)
    # Less than the stratum's size, since the posts that were checked are known for certain.
    reach = math.sqrt(unchecked * len(checked))
    return (
        hits + share * unchecked,
        min(reach * max(share - low, 0), share * unchecked),
        min(reach * max(high - share, 0), (1 - share) * unchecked),
    )
