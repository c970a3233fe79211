"""Spans as arrays, so that thousands can be compared at once, and Kaggle's shifted labels.

The metric counts chunks: the runs of characters between whitespace. A chunk that a span cuts
through counts as a different word from the whole chunk.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tse.arrays import Bools, Floats, Ints, Ragged
from tse.text.words import Tweet


class Edge(NamedTuple):
    """One side of many spans."""

    offset: Ints
    chunk: Ints
    cuts_chunk: Bools

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> Self:
        return type(self)(*map(function, self))


class Spans(NamedTuple):
    """Spans whose sides broadcast against each other, with tweets on the first axis."""

    start: Edge
    end: Edge

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> Self:
        return type(self)(self.start.map(function), self.end.map(function))

    def overlap(self, other: "Spans") -> Floats:
        """The Jaccard score of each pair of spans, exact where a tweet repeats no word."""
        first = np.maximum(self.start.chunk, other.start.chunk)
        last = np.minimum(self.end.chunk, other.end.chunk)
        # The chunks at the ends of the shared stretch match unless only one span cuts them there.
        first_differs = ((self.start.offset > other.start.offset) & self.start.cuts_chunk) | (
            (other.start.offset > self.start.offset) & other.start.cuts_chunk
        )
        last_differs = ((self.end.offset < other.end.offset) & self.end.cuts_chunk) | (
            (other.end.offset < self.end.offset) & other.end.cuts_chunk
        )
        shared = np.maximum(last - first + 1 - first_differs - last_differs, 0)
        union = np.maximum(self._size() + other._size() - shared, 1)
        return np.divide(shared, union, dtype=np.float32)  # type: ignore[no-any-return]

    def _size(self) -> Ints:
        return self.end.chunk - self.start.chunk + 1


@dataclass(frozen=True)
class Layout:
    """Where the whitespace is in a batch of tweets, laid end to end with a space around each."""

    tweets: Sequence[Tweet]
    origins: Ints
    is_space: Bools

    @classmethod
    def of(cls, tweets: Sequence[Tweet]) -> Self:
        # The full stops give every offset a character to either side that isn't a space.
        joined = " ".join([".", *(tweet.text for tweet in tweets), ". "])
        characters = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<U1")
        sizes = np.array([len(tweet.text) + 1 for tweet in tweets])
        return cls(tweets, (sizes.cumsum() - sizes + 2)[:, None], np.strings.isspace(characters))

    def words(self, *, shifted: bool) -> Spans:
        """Each word as a span [B, W], optionally displaced as the competition's labels are.

        Those labels were marked on text with its spaces collapsed, and cut from the original.
        After k surplus spaces, a start lies k characters early and an end max(k - 2, 0) early.
        """
        starts = Ragged.of([tweet.starts for tweet in self.tweets]).padded()
        ends = Ragged.of([tweet.ends for tweet in self.tweets]).padded()
        if shifted:
            surplus = np.cumsum(self.is_space & np.roll(self.is_space, 1))
            before_word: Ints = surplus[self.origins + starts - 1] - surplus[self.origins - 1]
            starts, ends = starts - before_word, ends - np.maximum(before_word - 2, 0)
        return self.spans(starts, ends)

    def spans(self, starts: Ints, ends: Ints) -> Spans:
        """Character ranges [B, K] as spans, without the whitespace at their sides."""
        solid = np.flatnonzero(~self.is_space)
        solid_before: Ints = np.cumsum(~self.is_space) - ~self.is_space
        first = solid[solid_before[self.origins + starts]]
        last = solid[solid_before[self.origins + ends] - 1]
        chunks = np.cumsum(~self.is_space & np.roll(self.is_space, 1))
        earlier = chunks[self.origins - 1]
        return Spans(
            Edge(first - self.origins, chunks[first] - earlier, ~self.is_space[first - 1]),
            Edge(last + 1 - self.origins, chunks[last] - earlier, ~self.is_space[last + 1]),
        )
