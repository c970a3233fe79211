"""Matching a labelled span, which is any piece of the text, to the word spans a model can give."""

from collections.abc import Callable

import numpy as np

from tse.arrays import Floats, Ints
from tse.text.posts import Posts
from tse.text.spans import Layout, Spans
from tse.text.words import Tweet

# Small enough that distance in characters only ever breaks ties in Jaccard.
_COST_PER_CHARACTER = 1e-4

# From posts and their labelled character ranges [B, 2] to how well each span [B, W, W] matches.
LabelFit = Callable[[Posts, Ints], Floats]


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


def word_ranges(posts: Posts) -> tuple[Ints, Ints]:
    """Where each word [B, W] starts and ends, padded with zeros."""
    starts, ends = posts.words.with_values(posts.starts), posts.words.with_values(posts.ends)
    return starts.padded(), ends.padded()


def label_fit(posts: Posts, labelled: Ints, words: tuple[Ints, Ints] | None = None) -> Floats:
    """How well each (first word, last word) pair [B, W, W] matches the labelled ranges [B, 2].

    A match scores about 1 and pairs that are no span score -inf. `words` are the ranges [B, W]
    to take the words for, if not their own.
    """
    layout = Layout.of(posts.texts)
    label = layout.spans(labelled[:, :1], labelled[:, 1:]).map(lambda side: side[:, :, None])
    start, end = layout.spans(*(words or word_ranges(posts)))
    pairs = Spans(start.map(lambda side: side[:, :, None]), end.map(lambda side: side[:, None]))
    distance = abs(pairs.start.offset - label.start.offset)
    distance = distance + abs(pairs.end.offset - label.end.offset)
    fit = pairs.overlap(label) - distance.astype(np.float32) * _COST_PER_CHARACTER
    first, last = np.ogrid[: fit.shape[1], : fit.shape[2]]
    return np.where((first <= last) & (last < posts.lengths[:, None, None]), fit, -np.inf)
