"""A list of words, and splitting strings such as "terribleservice" into the likeliest of them."""

import json
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import Self

import numpy as np

from tse.arrays import Ints, Ragged, code_points, lengths_of, ranges

UNKNOWN = 0  # the number of a character that starts no word; the words' numbers follow it
_LONGEST_WORD = 14  # that a split looks for
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BUCKET_BITS = 18
_UNKNOWN_COST = 18.0  # more than any word's
_FILE = "lexicon.json"


class Lexicon:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` come commonest first, as a word's likelihood is taken from its rank."""
        self.words = list(words)
        self.numbers = dict(zip(self.words, range(1, len(self.words) + 1), strict=True))
        # By Zipf's law. Words without a number are impossible, unless they are one character.
        self._costs = np.log(np.arange(len(self.words) + 1, dtype=np.float32) + 20) + 2
        self._costs[UNKNOWN] = np.inf
        hashes = _hashes(self.words)
        order = hashes.argsort()
        self._hashes = np.append(hashes[order], np.iinfo(np.uint64).max)
        self._hashed_numbers = np.append(order + 1, UNKNOWN)
        sizes = np.bincount(_bucket(hashes), minlength=1 << _BUCKET_BITS)
        self._bucket_starts = (sizes.cumsum() - sizes).astype(np.int32)

    def __reduce__(self) -> tuple[type[Self], tuple[list[str]]]:
        return type(self), (self.words,)

    def find(self, strings: Sequence[str]) -> Ints:
        """Each string's number, or `UNKNOWN`."""
        return np.fromiter(map(self.numbers.get, strings, repeat(UNKNOWN)), np.int64, len(strings))

    def split(self, strings: Sequence[str]) -> Ragged:
        """The numbers of the likeliest words that spell each string. Spaces only separate."""
        lengths = lengths_of(strings)
        order = np.argsort(-lengths, kind="stable")
        characters = code_points("".join(strings))
        first_words, first_sizes = self._viterbi(
            characters, lengths.cumsum()[order], lengths[order]
        )

        columns, left, steps = order.argsort(), lengths, []
        while left.any():
            steps.append(first_words[left, columns])
            left = left - first_sizes[left, columns]
        words = np.array(steps, np.int64).reshape(len(steps), len(strings)).T
        return Ragged.split(words[words >= 0], (words >= 0).sum(1))

    def _viterbi(self, characters: np.ndarray, ends: Ints, lengths: Ints) -> tuple[Ints, Ints]:
        """The first word, and its size, in the best split of each suffix of each string.

        Both are [suffix length, string], with -1 for no word. The strings come longest first.
        """
        shape = lengths.max(initial=0) + 1, len(lengths)
        costs, words, sizes = np.zeros(shape, np.float32), np.full(shape, -1), np.zeros(shape, int)
        hashes = np.zeros((_LONGEST_WORD + 1, len(lengths)), np.uint64)  # of the suffix's prefixes
        for suffix, count in enumerate(
            np.searchsorted(-lengths, -np.arange(1, shape[0]), "right"), 1
        ):
            reach, first = min(suffix, _LONGEST_WORD), characters[ends[:count] - suffix]
            hashes[1 : reach + 1, :count] = (hashes[:reach, :count] + first) * _MULTIPLIER
            numbers = self._look_up(hashes[1 : reach + 1, :count])
            options = self._costs.take(numbers)
            is_space = first == ord(" ")
            options[0] = np.where(is_space, 0, options[0].clip(max=_UNKNOWN_COST))
            numbers[0, is_space] = -1
            options += costs[suffix - reach : suffix, :count][::-1]
            best = options.argmin(0), np.arange(count)
            costs[suffix, :count], words[suffix, :count] = options[best], numbers[best]
            sizes[suffix, :count] = best[0] + 1
        return words, sizes

    def _look_up(self, hashes: np.ndarray) -> Ints:
        """As `searchsorted` would, but starting from each hash's bucket, which is much faster."""
        wanted = hashes.ravel()
        places = self._bucket_starts.take(_bucket(wanted))
        behind = np.flatnonzero(self._hashes.take(places) < wanted)
        while len(behind):
            places[behind] += 1
            behind = behind[self._hashes.take(places[behind]) < wanted[behind]]
        numbers = self._hashed_numbers.take(places) * (self._hashes.take(places) == wanted)
        return numbers.reshape(hashes.shape)  # type: ignore[no-any-return]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.words, separators=(",", ":")))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / _FILE).read_bytes()))

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _FILE).exists()


def _hashes(words: Sequence[str]) -> np.ndarray:
    """Each word's characters as a polynomial in `_MULTIPLIER`, modulo 2 to the 64."""
    lengths = lengths_of(words)
    powers = np.full(lengths.max(initial=0), _MULTIPLIER).cumprod()
    terms = code_points("".join(words)) * powers[ranges(np.zeros_like(lengths), lengths)]
    return np.add.reduceat(terms, lengths.cumsum() - lengths)


def _bucket(hashes: np.ndarray) -> Ints:
    return (hashes >> np.uint64(64 - _BUCKET_BITS)).view(np.int64)
