"""TF-IDF of words and pairs of words, for a linear model that needs nothing but NumPy."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np

from tse.arrays import Floats, Ints, factorise
from tse.text.identities import STAND_INS
from tse.text.posts import Posts


class SparseMatrix(NamedTuple):
    """A list of entries. Those at the same place add up."""

    rows: Ints
    columns: Ints
    values: Floats
    shape: tuple[int, int]

    def __matmul__(self, dense: Floats) -> Floats:
        products = (self.values * column.take(self.columns) for column in dense.T)
        return np.column_stack([np.bincount(self.rows, each, self.shape[0]) for each in products])

    def transposed(self) -> "SparseMatrix":
        return SparseMatrix(self.columns, self.rows, self.values, self.shape[::-1])


class Terms:
    """Lower-case `words`, and then `pairs` of them as `first * len(words) + second`, sorted."""

    def __init__(self, words: Sequence[str], pairs: Ints, idf: Floats) -> None:
        self.words, self.pairs, self.idf = list(words), pairs, idf
        self._numbers = {word: number for number, word in enumerate(self.words)}

    @classmethod
    def fit(cls, posts: Posts) -> Self:
        """Every word, and each pair that recurs. Names for groups of people are left out."""
        used = [posts.vocabulary[word].lower() for word in np.unique(posts.words.values).tolist()]
        words = [word for word in factorise(used)[1] if word not in STAND_INS]
        blank = cls(words, np.zeros(0, np.int64), np.ones(len(words)))
        pairs, counts = np.unique(blank._words_and_pairs(posts)[1], return_counts=True)
        pairs = pairs[(counts > 1) & (pairs >= 0)]
        found = cls(words, pairs, np.ones(len(words) + len(pairs))).tfidf(posts)
        in_posts = np.unique(found.columns * len(posts) + found.rows) // len(posts)
        frequencies = np.bincount(in_posts, minlength=found.shape[1])
        return cls(words, pairs, 1 + np.log((1 + len(posts)) / (1 + frequencies)))

    def tfidf(self, posts: Posts) -> SparseMatrix:
        """[B, terms]. A row has length 1, unless it repeats a term or has none."""
        words, pairs = self._words_and_pairs(posts)
        rows = np.arange(len(posts)).repeat(posts.lengths)
        known, candidates = np.flatnonzero(words >= 0), np.flatnonzero(pairs >= 0)
        places = self.pairs.searchsorted(pairs[candidates])
        is_listed = np.append(self.pairs, -1)[places] == pairs[candidates]
        rows = np.concatenate([rows[known], rows[candidates[is_listed]]])
        columns = np.concatenate([words[known], len(self.words) + places[is_listed]])
        values = self.idf[columns]
        values = values / np.sqrt(np.bincount(rows, values**2))[rows]
        return SparseMatrix(rows, columns, values, (len(posts), len(self.idf)))

    def _words_and_pairs(self, posts: Posts) -> tuple[Ints, Ints]:
        """Each word's number, and the pair that it makes with the next. -1 is for none."""
        found = map(self._numbers.get, map(str.lower, posts.vocabulary), repeat(-1))
        words = np.fromiter(found, np.int64, len(posts.vocabulary))[posts.words.values]
        following = np.roll(words, -1)
        following[(posts.words.offsets + posts.lengths - 1)[posts.lengths > 0]] = -1
        return words, np.where(
            (words >= 0) & (following >= 0), words * len(self.words) + following, -1
        )
