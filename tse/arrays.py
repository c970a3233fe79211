"""Array types, and rows of unequal length.

Axes throughout the package: B posts in a batch, W words, V distinct words, T tokens, H label
heads, L labels, K candidate spans, D features.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Items = TypeVar("Items", list[Any], str)

# One for each character of the longest post. Being random, they let nobody craft a collision.
_RANDOM_KEYS = np.frombuffer(os.urandom(8 * 25_000), np.uint64)
FEW_ROWS = 64  # with fewer, as in a lone post, calling NumPy takes longer than it saves


def softmax(logits: Floats) -> Floats:
    """Probabilities over everything but the first axis."""
    axes = tuple(range(1, logits.ndim))
    weights: Floats = logits - logits.max(axes, keepdims=True)
    np.exp(weights, out=weights)
    weights /= weights.sum(axes, keepdims=True)
    return weights


def where(flags: NDArray[Any]) -> Ints:
    """The places of the true ones. As `np.flatnonzero`, whose wrappers slow a lone post."""
    return flags.nonzero()[0]


def previous(values: NDArray[Any]) -> NDArray[Any]:
    """Each item's predecessor, and the last for the first. As `np.roll`, and likewise quicker."""
    return np.concatenate([values[-1:], values[:-1]])


def offsets_of(lengths: Ints) -> Ints:
    """Where each row starts, if rows of these lengths are laid end to end."""
    return np.add.accumulate(lengths) - lengths  # `cumsum` takes longer to call


def best_in_groups(scores: NDArray[Any], groups: Ints) -> Ints:
    """The place of each group's highest score, or of the first such. `groups` is in order."""
    return np.lexsort((-scores, groups))[np.unique(groups, return_index=True)[1]]


def lengths_of(items: Sequence[Any]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def text_of(characters: NDArray[Any]) -> str:
    """The inverse of `code_points`."""
    return characters.astype("<u4", copy=False).tobytes().decode("utf-32-le", "surrogatepass")


def factorise(strings: Sequence[str]) -> tuple[Ints, list[str]]:
    """Each string's place among the distinct ones, and those in order of appearance."""
    places: dict[str, int] = defaultdict(count().__next__)
    return np.fromiter(map(places.__getitem__, strings), np.int64, len(strings)), list(places)


def ranges(firsts: Ints, lengths: Ints) -> Ints:
    """The numbers from each of `firsts`, as many as its length, laid end to end."""
    numbers: Ints = (firsts - offsets_of(lengths)).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers


@dataclass(slots=True)
class Ragged:
    """Rows of integers laid end to end, so that a padded batch is one indexing operation."""

    values: Ints
    offsets: Ints
    lengths: Ints

    @classmethod
    def split(cls, values: ArrayLike, lengths: ArrayLike) -> Self:
        sizes = np.asarray(lengths, np.int64)
        return cls(np.asarray(values, np.int64), offsets_of(sizes), sizes)

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Self:
        return cls.split(np.fromiter(chain.from_iterable(rows), np.int64), lengths_of(rows))

    @classmethod
    def of_strings(cls, strings: Sequence[str]) -> Self:
        """A row of code points for each string."""
        return cls.split(code_points("".join(strings)), lengths_of(strings))

    @classmethod
    def joined(cls, parts: Sequence["Ragged"]) -> Self:
        values, lengths = zip(*((part.values, part.lengths) for part in parts), strict=True)
        return cls.split(np.concatenate(values), np.concatenate(lengths))

    def strings(self) -> list[str]:
        return list(self.rows_of(text_of(self.values)))

    def with_values(self, values: NDArray[Any]) -> Self:
        """Other values in the same rows."""
        return type(self)(values, self.offsets, self.lengths)

    def rows_of(self, items: Items) -> Iterator[Items]:
        """A list or string with an item for each value, cut into these rows."""
        rows = map(slice, self.offsets.tolist(), (self.offsets + self.lengths).tolist())
        return map(items.__getitem__, rows)

    def take(self, rows: Ints, longest: int | None = None) -> Self:
        """These rows, each cut to at most `longest` values."""
        lengths = self.lengths[rows] if longest is None else np.minimum(self.lengths[rows], longest)
        return self.split(self.values[ranges(self.offsets[rows], lengths)], lengths)

    def replaced(self, rows: Ints, new: "Ragged") -> Self:
        """With the rows of `new` in place of these."""
        if not len(rows):
            return self
        offsets, lengths = self.offsets.copy(), self.lengths.copy()
        offsets[rows], lengths[rows] = new.offsets + len(self.values), new.lengths
        values = np.concatenate([self.values, new.values])
        return self.split(values[ranges(offsets, lengths)], lengths)

    def hashes(self, keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """The sum of each row's values times a key for each place. No row may be empty."""
        places = np.arange(len(self.values))
        places -= self.offsets.repeat(self.lengths)
        terms = keys.take(places, mode="wrap")
        terms *= self.values.view(np.uint64)
        return np.add.reduceat(terms, self.offsets)

    def factorised(self) -> tuple[Ints, Self]:
        """As `factorise`, for rows of code points, and without holding Python's lock.

        Rows are told apart by a hash, which is sound for those up to a post's `MAX_CHARACTERS`.
        """
        if len(self.lengths) < FEW_ROWS:
            numbers, distinct = factorise(self.strings())
            return numbers, self if len(distinct) == len(numbers) else self.of_strings(distinct)
        hashes = self.hashes(_RANDOM_KEYS) + self.lengths.view(np.uint64)
        order = hashes.argsort()
        hashes = hashes[order]
        opens = hashes != previous(hashes)
        opens[0] = True
        firsts = np.empty_like(order)  # where each row appears first
        firsts[order] = np.minimum.reduceat(order, where(opens))[opens.cumsum() - 1]
        is_first = firsts == np.arange(len(firsts))
        return is_first.cumsum()[firsts] - 1, self.take(where(is_first))

    def sums(self) -> Ints:
        running = np.zeros(len(self.values) + 1, np.int64)
        np.add.accumulate(self.values, dtype=np.int64, out=running[1:])
        return running[self.offsets + self.lengths] - running[self.offsets]  # type: ignore[no-any-return]

    def padded(self, rows: Ints | slice = slice(None), fill: int = 0) -> Ints:
        offsets, lengths = self.offsets[rows][:, None], self.lengths[rows][:, None]
        if len(lengths) == 1:  # as for a lone post, which needs no padding
            return self.values[None, offsets.item() : offsets.item() + lengths.item()].copy()
        columns = np.arange(lengths.max(initial=0))
        taken = self.values.take(offsets + columns, mode="clip")
        return np.where(columns < lengths, taken, fill)
