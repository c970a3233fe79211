"""A list of words, and splitting strings such as "terribleservice" into the likeliest of them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from tse.arrays import Ints, Ragged, offsets_of, previous, where

UNKNOWN = 0  # the number of a character that starts no word; the words' numbers follow it
_LONGEST_WORD = 14  # that a split looks for
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.full(256, _MULTIPLIER).cumprod()  # used again by a string longer than any word
_BUCKET_BITS = 18
_UNKNOWN_COST = 18.0  # more than any word's
_FILE = "lexicon.json"


class Lexicon:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` come commonest first, as a word's likelihood is taken from its rank."""
        self.words = list(words)
        # By Zipf's law. Words without a number are impossible, unless they are one character.
        self._costs = np.log(np.arange(len(self.words) + 1, dtype=np.float32) + 20) + 2
        self._costs[UNKNOWN] = np.inf
        hashes = _hashes(Ragged.of_strings(self.words))
        order = hashes.argsort()
        self._hashes = np.append(hashes[order], np.iinfo(np.uint64).max)
        self._hashed_numbers = np.append(order + 1, UNKNOWN).astype(np.int32)
        sizes = np.bincount(_bucket(hashes), minlength=1 << _BUCKET_BITS)
        self._bucket_starts = offsets_of(sizes).astype(np.int32)

    def __reduce__(self) -> tuple[type[Self], tuple[list[str]]]:
        return type(self), (self.words,)

    def find(self, strings: Ragged) -> Ints:
        """The number of each string of code points, or `UNKNOWN`. None may be empty."""
        return self._look_up(_hashes(strings)).astype(np.int64)

    def split(self, strings: Ragged) -> Ragged:
        """The numbers of the likeliest words that spell each string.

        What stands between spaces is split apart, and only if it isn't a word already.
        """
        solid = strings.values != ord(" ")
        opens = solid & ~previous(solid)
        firsts = strings.offsets[strings.lengths > 0]
        opens[firsts] = solid[firsts]
        parts = Ragged.split(strings.values[solid], np.bincount(opens.cumsum()[solid] - 1))
        numbers = self.find(parts)
        unlisted = where(numbers == UNKNOWN)
        words = Ragged.split(numbers, np.ones_like(numbers))
        words = words.replaced(unlisted, self._likeliest_words(parts.take(unlisted)))
        counts = Ragged.split(words.lengths, strings.with_values(opens).sums()).sums()
        return Ragged.split(words.values, counts)

    def _likeliest_words(self, strings: Ragged) -> Ragged:
        order = np.argsort(-strings.lengths, kind="stable")
        first_words, first_sizes = self._viterbi(strings.take(order))
        columns, left, steps = order.argsort(), strings.lengths, []
        while left.any():
            steps.append(first_words[left, columns])
            left = left - first_sizes[left, columns]
        words = np.array(steps, np.int64).reshape(len(steps), len(order)).T
        return Ragged.split(words[words >= 0], (words >= 0).sum(1))

    def _viterbi(self, strings: Ragged) -> tuple[Ints, Ints]:
        """The first word, and its size, in the best split of each suffix of each string.

        Both are [suffix length, string], with -1 for no word. The strings come longest first.
        """
        shape = strings.lengths.max(initial=0) + 1, len(strings.lengths)
        costs, words, sizes = np.zeros(shape, np.float32), np.full(shape, -1), np.zeros(shape, int)
        columns = np.arange(shape[1])
        for suffix, numbers in enumerate(self._words_opening_suffixes(strings), 1):
            reach, count = numbers.shape
            options = self._costs.take(numbers)
            np.minimum(options[0], _UNKNOWN_COST, out=options[0])
            options += costs[suffix - reach : suffix, :count][::-1]
            best = options.argmin(0), columns[:count]
            costs[suffix, :count], words[suffix, :count] = options[best], numbers[best]
            sizes[suffix, :count] = best[0] + 1
        return words, sizes

    def _words_opening_suffixes(self, strings: Ragged) -> Iterator[Ints]:
        """For suffixes of each length, the numbers [size - 1, string] of their first characters."""
        characters, ends = strings.values.view(np.uint64), strings.offsets + strings.lengths
        lengths = np.arange(1, strings.lengths.max(initial=0) + 1)
        counts = np.searchsorted(-strings.lengths, -lengths, "right").tolist()
        hashes, blocks = np.zeros((_LONGEST_WORD + 1, len(ends)), np.uint64), []
        for suffix, count in enumerate(counts, 1):
            reach, first = min(suffix, _LONGEST_WORD), characters[ends[:count] - suffix]
            blocks.append((hashes[:reach, :count] + first) * _MULTIPLIER)
            hashes[1 : reach + 1, :count] = blocks[-1]
        numbers, start = self._look_up(np.concatenate([hashes[0, :0], *blocks], axis=None)), 0
        for block in blocks:
            yield numbers[start : (start := start + block.size)].reshape(block.shape)

    def _look_up(self, wanted: np.ndarray) -> Ints:
        """As `searchsorted` would, but starting from each hash's bucket, which is much faster."""
        places = self._bucket_starts.take(_bucket(wanted))
        behind = where(self._hashes.take(places) < wanted)
        while len(behind):
            places[behind] += 1
            behind = behind[self._hashes.take(places[behind]) < wanted[behind]]
        return self._hashed_numbers.take(places) * (self._hashes.take(places) == wanted)  # type: ignore[no-any-return]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.words, separators=(",", ":")))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / _FILE).read_bytes()))

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _FILE).exists()


def _hashes(strings: Ragged) -> np.ndarray:
    """Each string's code points as a polynomial in `_MULTIPLIER`, modulo 2 to the 64."""
    places = np.arange(len(strings.values)) - strings.offsets.repeat(strings.lengths)
    terms = strings.values.view(np.uint64) * _POWERS.take(places, mode="wrap")
    return np.add.reduceat(terms, strings.offsets)


def _bucket(hashes: np.ndarray) -> Ints:
    buckets: Ints = (hashes >> np.uint64(64 - _BUCKET_BITS)).view(np.int64)
    return buckets
