"""Matching a labelled span, which is any piece of the text, to the word spans a model can give."""

from collections.abc import Sequence

import numpy as np

from tse.arrays import Floats, Ints
from tse.kaggle.shift import displaced_words
from tse.text.spans import Layout, Spans
from tse.text.words import Tweet

# Small enough that distance in characters only ever breaks ties in Jaccard.
_COST_PER_CHARACTER = 1e-4
# Some of Kaggle's labels are not displaced, but the displaced reading wins where both fit.
_UNSHIFTED_DISCOUNT = 0.99
# "love" and "love!" can be displaced to the same label. The one that is nearer as written wins.
_TIE_BREAK = 0.005


def locate(tweet: Tweet, span: str) -> tuple[int, int] | None:
    """Where a span lies: its first occurrence as whole words, else its first, else None."""
    span = span.strip()
    first = at = tweet.text.find(span)
    if not span or first < 0:
        return None
    starts, ends = set(tweet.starts), set(tweet.ends)
    while at >= 0 and not (at in starts and at + len(span) in ends):
        at = tweet.text.find(span, at + 1)
    start = at if at >= 0 else first
    return start, start + len(span)


def label_fit(tweets: Sequence[Tweet], labelled: Ints, *, shifted: bool) -> Floats:
    """How well each (first word, last word) pair [B, W, W] matches the labelled ranges [B, 2].

    A match scores about 1 and pairs that are no span score -inf. The best pair is the repaired
    label: with `shifted`, the one that the competition's displacement turns into the label.
    """
    layout = Layout.of(tweets)
    label = layout.spans(labelled[:, :1], labelled[:, 1:]).map(lambda side: side[:, :, None])
    fit = _fit(layout.words(), label)
    if shifted:
        best = np.maximum(fit * _UNSHIFTED_DISCOUNT, _fit(displaced_words(layout), label))
        fit = best + _TIE_BREAK * (fit - 1)
    first, last = np.ogrid[: fit.shape[1], : fit.shape[2]]
    lengths = np.array([len(tweet) for tweet in tweets])[:, None, None]
    return np.where((first <= last) & (last < lengths), fit, -np.inf)


def labels_are_shifted(tweets: Sequence[Tweet], labelled: Ints) -> bool:
    """Whether more labels sit on displaced word boundaries than on true ones."""
    layout = Layout.of(tweets)

    def exact(words: Spans) -> int:
        starts = (words.start.offset == labelled[:, :1]).any(1)
        return int((starts & (words.end.offset == labelled[:, 1:]).any(1)).sum())

    return exact(displaced_words(layout)) > exact(layout.words())


def _fit(words: Spans, label: Spans) -> Floats:
    pairs = Spans(
        words.start.map(lambda side: side[:, :, None]), words.end.map(lambda side: side[:, None])
    )
    distance = abs(pairs.start.offset - label.start.offset) + abs(
        pairs.end.offset - label.end.offset
    )
    return pairs.overlap(label) - distance.astype(np.float32) * _COST_PER_CHARACTER
