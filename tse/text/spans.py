"""Spans as arrays, so that thousands can be compared at once.

The metric counts chunks: the runs of characters between whitespace. A chunk that a span cuts
through counts as a different word from the whole chunk.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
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
    """A batch of tweets, laid end to end with a space around each."""

    tweets: Sequence[Tweet]
    origins: Ints
    characters: np.ndarray
    is_space: Bools
    starts: Ints  # [B, W] of each word, in its tweet
    ends: Ints

    @classmethod
    def of(cls, tweets: Sequence[Tweet]) -> Self:
        # The full stops give every offset a character to either side that isn't a space.
        joined = " ".join([".", *(tweet.text for tweet in tweets), ". "])
        characters = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<U1")
        sizes = np.array([len(tweet.text) + 1 for tweet in tweets])
        return cls(
            tweets,
            (sizes.cumsum() - sizes + 2)[:, None],
            characters,
            np.strings.isspace(characters),
            Ragged.of([tweet.starts for tweet in tweets]).padded(),
            Ragged.of([tweet.ends for tweet in tweets]).padded(),
        )

    def words(self) -> Spans:
        """Each word as a span [B, W]."""
        return self.spans(self.starts, self.ends)

    def surplus_before(self, offsets: Ints) -> Ints:
        """How many spaces before each offset [B, K] lead the tweet or follow another space."""
        return self._surplus[self.origins + offsets - 1] - self._surplus[self.origins - 1]

    @cached_property
    def _surplus(self) -> Ints:
        return np.cumsum(self.is_space & np.roll(self.is_space, 1))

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
