"""A list of words, and splitting strings such as "terribleservice" into the likeliest of them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from tse.arrays import Ints, Ragged, offsets_of, previous, where

UNKNOWN = 0  # the number of a character that starts no word; the words' numbers follow it
_LONGEST_WORD = 14  # that a split looks for. Its size must fit in `_SIZE_BITS`
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.full(256, _MULTIPLIER).cumprod()  # as keys, so that a hash can grow by a character
_BUCKET_BITS = 18
_STRINGS_AT_ONCE = 1024  # so that their substrings' hashes stay in the processor's cache
_FILE = "lexicon.json"

# A step of a split is one integer, so that a plain minimum finds the cheapest and tells what it is.
# The cost's bits have room for a string as long as a post.
_SIZE_SHIFT, _COST_SHIFT = 24, 28
_NUMBER_BITS, _SIZE_BITS, _COST_BITS = (1 << _SIZE_SHIFT) - 1, 0xF << _SIZE_SHIFT, -1 << _COST_SHIFT


def _step(cost: ArrayLike, size: ArrayLike, number: ArrayLike) -> Ints:
    """From its highest bits down: a cost in fixed point, a size and a word's number."""
    step: Ints = np.multiply(cost, 1 << 16).astype(np.int64) << _COST_SHIFT
    step |= np.minimum(size, _LONGEST_WORD) << _SIZE_SHIFT | np.asarray(number)
    return step


_UNKNOWN_STEP = _step(18, 1, UNKNOWN)  # over one character. It costs more than any word
_NO_STEP = _step(1000, 1, UNKNOWN)  # it costs more than unknown characters in any word's place


class Lexicon:
    def __init__(self, words: Sequence[str]) -> None:
        """`words` come commonest first, as a word's likelihood is taken from its rank."""
        self.words = list(words)
        spellings = Ragged.of_strings(self.words)
        numbers = np.arange(1, len(self.words) + 1)
        costs = np.log(numbers + 20) + 2  # by Zipf's law
        self._steps = np.append(_NO_STEP, _step(costs, spellings.lengths, numbers))
        hashes = spellings.hashes(_POWERS)
        order = hashes.argsort()
        self._hashes = np.append(hashes[order], np.iinfo(np.uint64).max)
        self._hashed_numbers = np.append(order + 1, UNKNOWN).astype(np.int32)
        sizes = np.bincount(_bucket(hashes), minlength=1 << _BUCKET_BITS)
        self._bucket_starts = offsets_of(sizes).astype(np.int32)

    def __reduce__(self) -> tuple[type[Self], tuple[list[str]]]:
        return type(self), (self.words,)

    def find(self, strings: Ragged) -> Ints:
        """The number of each string of code points, or `UNKNOWN`. None may be empty."""
        return self._look_up(strings.hashes(_POWERS)).astype(np.int64)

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
        starts = range(0, max(len(order), 1), _STRINGS_AT_ONCE)
        groups = (strings.take(order[start : start + _STRINGS_AT_ONCE]) for start in starts)
        return Ragged.joined(list(map(self._viterbi, groups))).take(order.argsort())

    def _viterbi(self, strings: Ragged) -> Ragged:
        """The cheapest words that spell each string. The strings come longest first."""
        # For each suffix of each string, the first step of its best split, with the whole's cost.
        best = np.zeros((strings.lengths.max(initial=0) + 1, len(strings.lengths)), np.int64)
        for suffix, numbers in enumerate(self._words_opening_suffixes(strings), 1):
            reach, count = numbers.shape
            options = self._steps.take(numbers)
            np.minimum(options[0], _UNKNOWN_STEP, out=options[0])
            options += best[suffix - reach : suffix, :count][::-1] & _COST_BITS
            best[suffix, :count] = options.min(0)

        columns, left, taken = np.arange(best.shape[1]), strings.lengths, []
        while left.any():
            taken.append(best[left, columns])
            left = left - ((taken[-1] & _SIZE_BITS) >> _SIZE_SHIFT)
        steps = np.array(taken, np.int64).reshape(len(taken), len(columns)).T
        return Ragged.split(steps[steps > 0] & _NUMBER_BITS, (steps > 0).sum(1))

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


def _bucket(hashes: np.ndarray) -> Ints:
    buckets: Ints = (hashes >> np.uint64(64 - _BUCKET_BITS)).view(np.int64)
    return buckets
