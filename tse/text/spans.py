"""Spans as arrays, so that thousands can be compared at once.

The metric counts chunks: the runs of characters between whitespace. A chunk that a span cuts
through counts as a different word from the whole chunk.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tse.arrays import Bools, Floats, Ints, code_points, lengths_of, offsets_of, previous, where
from tse.text.posts import are_spaces


class Edge(NamedTuple):
    """One side of many spans."""

    offset: Ints
    chunk: Ints
    cuts_chunk: Bools

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> Self:
        return type(self)(*map(function, self))


class Spans(NamedTuple):
    """Spans whose sides broadcast against each other, with posts on the first axis."""

    start: Edge
    end: Edge

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> Self:
        return type(self)(self.start.map(function), self.end.map(function))

    def overlap(self, other: "Spans") -> Floats:
        """The Jaccard score of each pair of spans, exact where a post repeats no word."""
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
    """A batch of texts, laid end to end with a space around each."""

    origins: Ints  # [B, 1] where each text starts
    characters: np.ndarray
    is_space: Bools

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        # The full stops give every offset a character to either side that isn't a space.
        characters = code_points(" ".join([".", *texts, ". "]))
        sizes = lengths_of(texts) + 1
        origins = (offsets_of(sizes) + 2)[:, None]
        return cls(origins, characters.view("<U1"), are_spaces(characters))

    def spans(self, starts: Ints, ends: Ints) -> Spans:
        """Character ranges [B, K] as spans, without the whitespace at their sides."""
        is_solid = ~self.is_space
        solid, solid_before = where(is_solid), is_solid.cumsum() - is_solid
        first = solid[solid_before[self.origins + starts]]
        last = solid[solid_before[self.origins + ends] - 1]
        chunks = (is_solid & previous(self.is_space)).cumsum()
        earlier = chunks[self.origins - 1]
        return Spans(
            Edge(first - self.origins, chunks[first] - earlier, is_solid[first - 1]),
            Edge(last + 1 - self.origins, chunks[last] - earlier, is_solid[last + 1]),
        )
