"""Words as rows of a vector table and as hashed character n-grams, so that none is unknown."""

import json
import re
import struct
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from tse.arrays import Ints, Ragged
from tse.inputs.base import Featuriser
from tse.text.normalise import normalise, shapes, spellings
from tse.text.posts import Posts

NGRAM_BUCKETS = 1 << 15
_NGRAM_SIZE = 4
_MAX_NGRAMS = 12
_MAX_PIECES = 3
# Beyond the training words, a model keeps vectors for this many of the commonest words.
_COMMON_WORDS = 60_000
# GloVe has no contractions: it splits "don't" into "do" and "n't".
_PIECE = re.compile(r"[^\s']+?(?=n't\b)|n't\b|'(?:s|m|d|re|ve|ll)\b|[^\s']+")
_PADDING = [0] * (_MAX_PIECES + _MAX_NGRAMS)
_ROW = struct.Struct(f"{len(_PADDING)}i")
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
        padded = self.words.padded(rows)
        # A network then embeds each distinct word once.
        distinct, words = np.unique(padded, return_inverse=True)
        return {
            "words": words,
            "pieces": self.pieces[distinct],
            "ngrams": self.ngrams[distinct],
            "shapes": self.shapes.padded(rows),
            "lengths": self.lengths[rows],
        }


class WordFeaturiser(Featuriser):
    reads: ClassVar[str] = "words"

    def __init__(self, vocabulary: Sequence[str]) -> None:
        """`vocabulary` lists the words that have vectors, commonest first."""
        self.vocabulary = list(vocabulary)
        self._ids = {word: number for number, word in enumerate(vocabulary, start=1)}
        self._row = lru_cache(maxsize=1 << 17)(self._packed)

    @classmethod
    def fit(cls, posts: Posts, pretrained: Sequence[str]) -> Self:
        """Keep the pretrained words that training uses, and the commonest of the others."""
        known = set(pretrained)
        counts = Counter(normalise(word) for tweet in posts for word in tweet.words)
        used = (
            piece
            for form, _ in counts.most_common()
            for piece in (form, *_PIECE.findall(form))
            if piece in known
        )
        return cls(list(dict.fromkeys([*used, *pretrained[:_COMMON_WORDS]])))

    def __reduce__(self) -> tuple[type[Self], tuple[list[str]]]:
        return type(self), (self.vocabulary,)  # without the cache, which can't be pickled

    def __call__(self, posts: Posts) -> WordInputs:
        rows = b"".join([_ROW.pack(*_PADDING), *map(self._row, posts.vocabulary)])
        table = np.frombuffer(rows, np.int32).reshape(-1, len(_PADDING)).astype(np.int64)
        words = posts.words.with_values(posts.words.values + 1)
        return WordInputs(words, shapes(posts), table[:, :_MAX_PIECES], table[:, _MAX_PIECES:])

    def _packed(self, word: str) -> bytes:
        form = normalise(word)
        options = [form] if form == word.lower() else spellings(word)
        return _ROW.pack(
            *(self._pieces(form, options) + _PADDING)[:_MAX_PIECES],
            *(_ngrams(form) + _PADDING)[:_MAX_NGRAMS],
        )

    def _pieces(self, form: str, options: list[str]) -> list[int]:
        if known := [self._ids[each] for each in options if each in self._ids]:
            return [min(known)]
        if form.isalnum():
            return [self._ids[form]] if form in self._ids else []
        return [self._ids[piece] for piece in _PIECE.findall(form) if piece in self._ids]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(self.vocabulary))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(json.loads((folder / _FILE).read_bytes()))


def _ngrams(form: str) -> list[int]:
    whole = f"<{form}>".encode()
    parts = [whole[at : at + _NGRAM_SIZE] for at in range(len(whole) - _NGRAM_SIZE + 1)]
    return [zlib.crc32(part) % (NGRAM_BUCKETS - 1) + 1 for part in dict.fromkeys([whole, *parts])]
