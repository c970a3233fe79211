"""What a network is trained towards: a distribution over labels, and one over spans."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from tse.arrays import Floats, Ints
from tse.text.align import label_fit, locate
from tse.text.labels import label_numbers
from tse.text.words import WINDOW_WORDS, Tweet

_NEAR_MISSES = 32
_SHARPNESS = 4
_LEAST_FIT = 1e-3  # so that a label which no span overlaps still gives a distribution


class Targets(NamedTuple):
    labels: Floats  # [B, L]
    explained: Ints  # [B] the label under which spans are scored
    spans: Floats  # [B, W, W], all zero for a tweet that has no span


class TrainingSet(Protocol):
    tweets: list[Tweet]
    has_spans: bool

    def targets(self, rows: Ints) -> Targets: ...


class LabelledTweets:
    """Training rows as windows of words, with the targets that their labels give."""

    def __init__(
        self, examples: pd.DataFrame, labels: Sequence[str], *, shifted: bool, smoothing: float = 0
    ) -> None:
        tweets = [Tweet.cut(text) for text in examples.text]
        found = [locate(*pair) for pair in zip(tweets, examples.selected_text, strict=True)]
        self.marked = np.array([place is not None for place in found])
        self.has_spans = bool(self.marked.any())
        self.ranges = np.array([place or (0, 1) for place in found])
        self.tweets = list(map(_window_around, tweets, self.ranges[:, 0]))
        self.numbers = label_numbers(examples.sentiment, labels)
        self.one_hot = np.eye(len(labels), dtype=np.float32)
        self.shifted, self.smoothing = shifted, smoothing

    def targets(self, rows: Ints) -> Targets:
        tweets = [self.tweets[row] for row in rows]
        fit = label_fit(tweets, self.ranges[rows], shifted=self.shifted)
        spans = _shares(fit == fit.max((1, 2), keepdims=True))
        if self.smoothing:
            spans += self.smoothing * (_near_misses(fit) - spans)
        numbers = self.numbers[rows]
        return Targets(self.one_hot[numbers], numbers, spans * self.marked[rows, None, None])


def _near_misses(fit: Floats) -> Floats:
    """A distribution over the spans that overlap the label most, as the metric rewards them too."""
    ranked = np.sort(fit.reshape(len(fit), -1))
    worst_kept = ranked[:, -min(_NEAR_MISSES, ranked.shape[1]), None, None]
    return _shares(fit.clip(_LEAST_FIT) ** _SHARPNESS * ((fit >= worst_kept) & np.isfinite(fit)))


def _shares(weights: np.ndarray) -> Floats:
    return weights / weights.sum((1, 2), keepdims=True, dtype=np.float32)  # type: ignore[no-any-return]


def _window_around(tweet: Tweet, offset: int) -> Tweet:
    if len(tweet) <= WINDOW_WORDS:
        return tweet
    word = int(np.searchsorted(tweet.ends, offset))
    return tweet.window(min(max(word - WINDOW_WORDS // 4, 0), len(tweet) - WINDOW_WORDS))
