"""Choosing one span from a table of span probabilities."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from tse.arrays import Floats, Ints, where
from tse.text.posts import Posts
from tse.text.spans import Layout, Spans

CANDIDATES = 32
_POSTS_AT_ONCE = 256  # so that their K x K overlaps stay in the processor's cache


class Candidates(NamedTuple):
    """The likeliest spans [B, K] of each post, in text order. Spare places have no probability."""

    firsts: Ints
    lasts: Ints
    probabilities: Floats

    @classmethod
    def none(cls, *shape: int) -> "Candidates":
        types = np.uint8, np.uint8, np.float32  # a window's words fit in a byte
        return cls(*(np.zeros((*shape, CANDIDATES), each) for each in types))

    @classmethod
    def of(cls, table: Floats) -> "Candidates":
        """From the probabilities [B, W, W] of each (first word, last word) pair."""
        count, width, _ = table.shape
        firsts, lasts = _pairs(width)
        flat = table.reshape(count, width * width).take(firsts * width + lasts, axis=1)
        found, kept = cls.none(count), min(CANDIDATES, len(firsts))
        places = flat.argpartition(-kept, axis=1)[:, -kept:]
        # In text order, so that padding can't change which of two equally good spans wins.
        places.sort(axis=1)
        found.probabilities[:, :kept] = flat[np.arange(count)[:, None], places]
        places *= found.probabilities[:, :kept] > 0
        found.firsts[:, :kept], found.lasts[:, :kept] = firsts[places], lasts[places]
        return found

    @classmethod
    def to_decode(cls, table: Floats) -> "Candidates":
        """As `of`, but sooner: a span that is sure to be chosen is its post's only candidate."""
        count, width, _ = table.shape
        flat = table.reshape(count, width * width)
        found, best = cls.none(count), flat.argmax(1)
        found.firsts[:, 0], found.lasts[:, 0] = np.divmod(best, width)
        found.probabilities[:, 0] = flat[np.arange(count), best]
        if len(doubtful := _doubtful(found)):
            found.put(doubtful, cls.of(table[doubtful]))
        return found

    def take(self, rows: Ints | slice) -> "Candidates":
        return Candidates(self.firsts[rows], self.lasts[rows], self.probabilities[rows])

    def put(self, rows: Ints | slice | tuple[Ints, Ints | int], candidates: "Candidates") -> None:
        for own, new in zip(self, candidates, strict=True):
            own[rows] = new


# From posts, their candidates and the labels that those explain to a character range [B, 2] each.
Decoder = Callable[[Posts, Candidates, np.ndarray], Ints]


def decode(posts: Posts, candidates: Candidates, labels: np.ndarray | None = None) -> Ints:
    """The character range [B, 2] of the candidate with the highest expected Jaccard."""
    starts, ends = posts.character_ranges(candidates.firsts, candidates.lasts)
    best = np.arange(len(posts)), candidates.probabilities.argmax(1)
    if len(doubtful := _doubtful(candidates)):
        layout = Layout.of([posts.texts[row] for row in doubtful.tolist()])
        spans = layout.spans(starts[doubtful], ends[doubtful])
        best[1][doubtful] = best_bets(spans, candidates.probabilities[doubtful])
    return np.array([starts[best], ends[best]]).T


def best_bets(spans: Spans, probabilities: Floats) -> Ints:
    """Which of each post's spans [B, K] has the highest expected Jaccard against them all.

    The likeliest span is often a poor bet: one between two rivals scores well against both.
    """
    expected = np.empty_like(probabilities)
    for first in range(0, len(probabilities), _POSTS_AT_ONCE):
        rows = slice(first, first + _POSTS_AT_ONCE)
        across = spans.map(lambda side: _posts_last(side[rows]))  # noqa: B023
        overlaps = across.map(lambda side: side[:, None]).overlap(across)
        expected[rows] = np.einsum("ijb,jb->bi", overlaps, probabilities[rows].T.copy())
    expected[probabilities == 0] = -1
    return expected.argmax(axis=1)  # type: ignore[no-any-return]


def _doubtful(candidates: Candidates) -> Ints:
    """Jaccard distance is a metric, so no span can beat one that is likelier than all the rest."""
    return where(candidates.probabilities.max(1) <= 0.5)


@cache
def _pairs(width: int) -> tuple[Ints, ...]:
    return np.triu_indices(width)


def _posts_last(side: np.ndarray) -> np.ndarray:
    """Long rows of narrow numbers, on which NumPy is fastest. `MAX_CHARACTERS` fits 16 bits."""
    return np.ascontiguousarray(side.T, bool if side.dtype == bool else np.int16)
