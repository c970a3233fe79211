"""Choosing one span from a table of span probabilities."""

from collections.abc import Callable, Sequence

import numpy as np

from tse.arrays import Floats, Ints
from tse.text.spans import Layout, Spans
from tse.text.words import Tweet

CANDIDATES = 32

# From first and last words [B, K] to the spans that would be written down for them.
Labelling = Callable[[Layout, Ints, Ints], Spans]


def as_chosen(layout: Layout, firsts: Ints, lasts: Ints) -> Spans:
    words, rows = layout.words(), np.arange(len(firsts))[:, None]
    return Spans(
        words.start.map(lambda side: side[rows, firsts]),
        words.end.map(lambda side: side[rows, lasts]),
    )


def decode(tweets: Sequence[Tweet], probabilities: Floats, label: Labelling = as_chosen) -> Ints:
    """The character range [B, 2] with the highest expected Jaccard, from a table [B, W, W].

    The likeliest span is often a poor bet: one between two rivals scores well against both.
    """
    count, width, _ = probabilities.shape
    flat = probabilities.reshape(count, -1)
    kept = min(CANDIDATES, flat.shape[1])
    pairs = np.argpartition(-flat, kept - 1, axis=1)[:, :kept]
    rows = np.arange(count)[:, None]
    # In text order, so that padding can't change which of two equally good spans wins.
    pairs.sort(axis=1)
    weights = flat[rows, pairs]

    candidates = label(Layout.of(tweets), *np.divmod(pairs, width))
    across = candidates.map(_tweets_last)
    overlaps = across.map(lambda side: side[:, None]).overlap(across)
    expected = np.einsum("ijb,jb->bi", overlaps, np.ascontiguousarray(weights.T))
    expected[weights == 0] = -1
    best = expected.argmax(axis=1)[:, None]
    starts, ends = candidates.start.offset[rows, best], candidates.end.offset[rows, best]
    # A displaced span can fall entirely on spaces, and is then empty.
    return np.hstack([np.minimum(starts, ends), ends]).clip(0)


def _tweets_last(side: np.ndarray) -> np.ndarray:
    """Long rows of narrow numbers, on which NumPy is fastest. `MAX_CHARACTERS` fits 16 bits."""
    return np.ascontiguousarray(side.T, bool if side.dtype == bool else np.int16)
