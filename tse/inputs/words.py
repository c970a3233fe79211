"""Words as rows of a vector table and as hashed character n-grams, so that none is unknown."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from tse.arrays import Ints, Ragged
from tse.text.normalise import normalise, shapes, spellings
from tse.text.words import Tweet

NGRAM_BUCKETS = 1 << 15
_NGRAM_SIZES = (4,)
_MAX_NGRAMS = 12
_MAX_PIECES = 3
# Beyond the training words, a model keeps vectors for this many of the commonest words.
_COMMON_WORDS = 60_000
# GloVe has no contractions: it splits "don't" into "do" and "n't".
_PIECE = re.compile(r"[^\s']+?(?=n't\b)|n't\b|'(?:s|m|d|re|ve|ll)\b|[^\s']+")
_FILE = "vocabulary.json"


@dataclass(frozen=True)
class WordInputs:
    words: Ragged  # rows of the two tables below, of which row 0 is padding
    shapes: Ragged
    pieces: Ints
    ngrams: Ints

    @property
    def lengths(self) -> Ints:
        return self.words.lengths

    def batch(self, rows: Ints) -> dict[str, Ints]:
        words = self.words.padded(rows)
        return {
            "pieces": self.pieces[words],
            "ngrams": self.ngrams[words],
            "shapes": self.shapes.padded(rows),
            "lengths": self.lengths[rows],
        }


class WordFeaturiser:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        """`vocabulary` lists the words that have vectors, commonest first."""
        self.vocabulary = list(vocabulary)
        self._ids = {word: number for number, word in enumerate(vocabulary, start=1)}

    @classmethod
    def fit(cls, tweets: Iterable[Tweet], pretrained: Sequence[str]) -> Self:
        """Keep the pretrained words that training uses, and the commonest of the others."""
        known = set(pretrained)
        counts = Counter(normalise(word) for tweet in tweets for word in tweet.words)
        used = (
            piece
            for reading, _ in counts.most_common()
            for piece in (reading, *_PIECE.findall(reading))
            if piece in known
        )
        return cls(list(dict.fromkeys([*used, *pretrained[:_COMMON_WORDS]])))

    def __call__(self, tweets: Sequence[Tweet]) -> WordInputs:
        distinct: dict[str, int] = {}
        words = [
            [distinct.setdefault(word, len(distinct) + 1) for word in tweet.words]
            for tweet in tweets
        ]
        return WordInputs(
            words=Ragged.of(words),
            shapes=Ragged.of([shapes(tweet) for tweet in tweets]),
            pieces=_table(map(self._pieces, distinct), _MAX_PIECES),
            ngrams=_table(map(_ngrams, distinct), _MAX_NGRAMS),
        )

    def _pieces(self, word: str) -> list[int]:
        if known := [self._ids[each] for each in spellings(word) if each in self._ids]:
            return [min(known)]
        return [self._ids[piece] for piece in _PIECE.findall(normalise(word)) if piece in self._ids]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.vocabulary))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / _FILE).read_bytes()))


def _ngrams(word: str) -> list[int]:
    whole = f"<{normalise(word)}>".encode()
    parts = [whole[at : at + size] for size in _NGRAM_SIZES for at in range(len(whole) - size + 1)]
    return [zlib.crc32(part) % (NGRAM_BUCKETS - 1) + 1 for part in dict.fromkeys([whole, *parts])]


def _table(rows: Iterable[list[int]], width: int) -> Ints:
    padding = [0] * width
    return np.array([padding, *((row + padding)[:width] for row in rows)], np.int64)
