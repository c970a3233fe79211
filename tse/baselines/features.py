"""A tweet as one row of numbers: word counts, TF-IDF, averaged word vectors, or both."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from tse.arrays import Floats, Ints, Ragged
from tse.errors import InputError
from tse.inputs.base import Featuriser
from tse.inputs.vectors import WordVectors
from tse.inputs.words import WordFeaturiser
from tse.text.normalise import normalise
from tse.text.posts import Posts
from tse.text.words import Tweet

_TERMS_FILE, _ARRAYS_FILE = "terms.json", "features.safetensors"


@dataclass(frozen=True)
class BagInputs:
    matrix: Any  # [B, D], sparse if it has terms
    terms: Ragged  # each word's column, or -1

    @property
    def lengths(self) -> Ints:
        return self.terms.lengths

    def batch(self, rows: Ints) -> dict[str, Any]:
        terms = self.terms.padded(rows, fill=-1)
        return {"matrix": self.matrix[rows], "terms": terms, "lengths": self.lengths[rows]}


@dataclass
class BagFeaturiser(Featuriser):
    """A column per term, then one per dimension of the word vectors. Either part may be empty."""

    reads: ClassVar[str] = "bags"

    terms: list[str]
    stem: bool
    idf: Floats  # empty for plain counts
    words: WordFeaturiser
    vectors: Floats  # [words + 1, D], standardised so that tweets' averages have unit length

    @classmethod
    def fit(
        cls,
        tweets: Posts,
        vectors: WordVectors | None,
        *,
        weighting: str | None = None,
        stem: bool = False,
        min_df: float = 1,
        max_df: float = 1.0,
        max_words: int | None = None,
    ) -> Self:
        """`weighting` is "counts", "tfidf", or None for no terms."""
        empty = np.zeros(0, np.float32)
        features = cls([], stem, empty, WordFeaturiser([]), np.zeros((1, 0), np.float32))
        if weighting:
            counter = CountVectorizer(
                analyzer=features.terms_of,
                min_df=min_df,
                max_df=float(max_df),  # scikit-learn reads the integer 1 as one tweet
                max_features=max_words,
            )
            try:
                counts = counter.fit_transform(tweets)
            except ValueError as error:
                raise InputError(f"The features.* settings don't fit: {error}") from error
            features.terms = counter.get_feature_names_out().tolist()
            if weighting == "tfidf":
                features.idf = TfidfTransformer().fit(counts).idf_.astype(np.float32)
        if vectors:
            features.words = WordFeaturiser.fit(tweets, vectors.words)
            features.vectors = vectors.table(features.words.vocabulary)
            averages = features.averages(tweets)
            spread = averages.std(0) * np.sqrt(averages.shape[1])
            features.vectors = (features.vectors - averages.mean(0)) / spread.clip(1e-6)
        return features

    def __call__(self, tweets: Posts) -> BagInputs:
        columns = {term: column for column, term in enumerate(self.terms)}
        terms = Ragged.of(
            [[columns.get(term, -1) for term in self.terms_of(each)] for each in tweets]
        )
        matrix = self.averages(tweets)
        if self.terms and tweets:
            counts = _counts(terms.values, terms.lengths, len(self.terms))
            weights = normalize(counts.multiply(self.idf)) if len(self.idf) else counts
            matrix = sparse.hstack([weights, sparse.csr_matrix(matrix)], format="csr")
        return BagInputs(matrix, terms)

    @property
    def width(self) -> int:
        return len(self.terms) + int(self.vectors.shape[1])

    def terms_of(self, tweet: Tweet) -> list[str]:
        return list(map(_stem if self.stem else normalise, tweet.words))

    def averages(self, tweets: Posts) -> Floats:
        """Each tweet's mean word vector, and zero where it has no known word."""
        if not (self.vectors.size and tweets):
            return np.zeros((len(tweets), self.vectors.shape[1]), np.float32)
        inputs = self.words(tweets)
        pieces = inputs.pieces[inputs.words.values]
        counts = _counts(
            pieces.ravel() - 1, inputs.lengths * pieces.shape[1], len(self.vectors) - 1
        )
        return np.asarray(normalize(counts, norm="l1") @ self.vectors[1:])

    def save(self, folder: Path) -> None:
        (folder / _TERMS_FILE).write_text(json.dumps({"terms": self.terms, "stem": self.stem}))
        (folder / _ARRAYS_FILE).write_bytes(save({"idf": self.idf, "vectors": self.vectors}))
        self.words.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = json.loads((folder / _TERMS_FILE).read_bytes()) | load_file(folder / _ARRAYS_FILE)
        return cls(words=WordFeaturiser.load(folder), **fields)


def train_word2vec(tweets: Posts, *, size: int, epochs: int, seed: int) -> WordVectors:
    from gensim.models import Word2Vec

    sentences = [list(map(normalise, tweet.words)) for tweet in tweets]
    # One worker, as more make the result depend on their timing.
    learned = Word2Vec(
        sentences, vector_size=size, epochs=epochs, sg=1, min_count=1, seed=seed, workers=1
    )
    return WordVectors("word2vec", learned.wv.index_to_key, learned.wv.vectors)


def _counts(columns: Ints, lengths: Ints, width: int) -> Any:
    """A sparse count matrix from each row's columns, end to end. Negative columns don't count."""
    rows, kept = np.repeat(np.arange(len(lengths)), lengths), columns >= 0
    ones = np.ones(kept.sum(), np.float32)
    return sparse.csr_matrix((ones, (rows[kept], columns[kept])), (len(lengths), width))


@lru_cache(maxsize=1 << 17)
def _stem(word: str) -> str:
    from gensim.parsing.porter import PorterStemmer

    return str(PorterStemmer().stem(normalise(word)))
