"""A batch of posts cut into words, as arrays.

Posts repeat each other's words, so each distinct chunk (a run of characters between whitespace)
is cut only once, and whatever reads a word next need only read each distinct word once. Chunks
stay rows of code points until then: as Python strings, they would keep other threads waiting.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, count
from typing import NamedTuple, Self

import numpy as np

from tse.arrays import (
    FEW_ROWS,
    Bools,
    Ints,
    Ragged,
    code_points,
    factorise,
    lengths_of,
    offsets_of,
    ranges,
    text_of,
    where,
)
from tse.text.markup import has_markup, without_markup
from tse.text.words import WINDOW_WORDS, WORD, Tweet

_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype="<u4").view("<U1"))  # none lies beyond
ASCII = np.arange(129, dtype="<u4").view("<U1")  # the last stands for all the others
_IS_MARK = (~np.strings.isalnum(ASCII)).astype(np.int64)


@dataclass(frozen=True)
class Posts:
    """The arrays have an item for each word, post after post. Iterating gives `Tweet`s."""

    texts: list[str]
    vocabulary: list[str]  # the distinct words, as written
    words: Ragged  # places in the vocabulary
    starts: Ints  # in the post's own text
    ends: Ints
    gaps: Ints  # how many spaces, up to two, come just before the word; one for a post's first

    @classmethod
    def cut(cls, texts: Iterable[str]) -> Self:
        """Cut each text into words. Markup is passed over, and offsets count it."""
        originals = list(texts)
        plain = originals.copy()
        places = {}
        for row in compress(count(), map(has_markup, originals)):
            plain[row], *places[row] = without_markup(originals[row])
        vocabulary, words, starts, ends, gaps = _cut(plain)
        for row, (character_starts, character_ends) in places.items():
            own = slice(words.offsets[row], words.offsets[row] + words.lengths[row])
            starts[own], ends[own] = character_starts[starts[own]], character_ends[ends[own] - 1]
        return cls(originals, vocabulary, words, starts, ends, gaps)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        places, vocabulary = factorise([word for part in parts for word in part.vocabulary])
        firsts = np.cumsum([0, *(len(part.vocabulary) for part in parts[:-1])])
        columns = (
            (places[first + part.words.values], part.lengths, part.starts, part.ends, part.gaps)
            for first, part in zip(firsts, parts, strict=True)
        )
        words, lengths, starts, ends, gaps = map(np.concatenate, zip(*columns, strict=True))
        texts = [text for part in parts for text in part.texts]
        return cls(texts, vocabulary, Ragged.split(words, lengths), starts, ends, gaps)

    @property
    def lengths(self) -> Ints:
        return self.words.lengths

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[Tweet]:
        places = (self.words.rows_of(each.tolist()) for each in (self.starts, self.ends, self.gaps))
        return map(Tweet, self.texts, self.word_lists(), *places)

    def word_lists(self) -> Iterator[list[str]]:
        return self.words.rows_of(np.array(self.vocabulary, object)[self.words.values].tolist())

    def compacted(self) -> Self:
        """The same posts, with a vocabulary of their own words only."""
        used, words = np.unique(self.words.values, return_inverse=True)
        vocabulary = [self.vocabulary[word] for word in used.tolist()]
        return replace(self, vocabulary=vocabulary, words=self.words.with_values(words))

    def take(self, rows: Ints) -> Self:
        """The posts in these rows."""
        if len(rows) == len(self) and (rows == np.arange(len(self))).all():
            return self
        return self._stretches(rows, np.zeros_like(rows), self.lengths[rows])

    def windows(self, rows: Ints, size: int = WINDOW_WORDS) -> tuple[Self, Ints]:
        """Overlapping windows of `size` words over these posts, and the row that each is from.

        A post of up to `WINDOW_WORDS` words is its own only window, and an empty one has none.
        """
        lengths = self.lengths[rows]
        if lengths.max(initial=0) <= WINDOW_WORDS:
            owners = rows[lengths > 0]
            return self.take(owners), owners
        is_long, stride = lengths > WINDOW_WORDS, size * 3 // 4
        counts = np.where(is_long, -((size - lengths) // stride) + 1, lengths > 0)
        sizes = np.where(is_long, size, lengths).repeat(counts)
        firsts = ranges(np.zeros_like(counts), counts) * stride
        owners = rows.repeat(counts)
        firsts = np.minimum(firsts, self.lengths[owners] - sizes)
        return self._stretches(owners, firsts, sizes), owners

    def character_ranges(self, firsts: Ints, lasts: Ints) -> tuple[Ints, Ints]:
        """Where spans [B, K] from a first word to a last one start and end in their texts."""
        offsets = self.words.offsets[:, None]
        return self.starts[offsets + firsts], self.ends[offsets + lasts]

    def _stretches(self, rows: Ints, firsts: Ints, lengths: Ints) -> Self:
        kept = ranges(self.words.offsets[rows] + firsts, lengths)
        words, gaps = Ragged.split(self.words.values[kept], lengths), self.gaps[kept]
        gaps[words.offsets[lengths > 0]] = 1
        texts = list(map(self.texts.__getitem__, rows.tolist()))
        return type(self)(texts, self.vocabulary, words, self.starts[kept], self.ends[kept], gaps)


def are_spaces(characters: np.ndarray) -> Bools:
    """Which code points are whitespace to `str.split`."""
    return _IS_SPACE.take(characters, mode="clip")


def plain_words(strings: Ragged) -> tuple[Bools, Bools]:
    """Which rows are ASCII letters and digits, perhaps after a "#", and which are hashtags."""
    is_hashtag = (strings.values[strings.offsets] == ord("#")) & (strings.lengths > 1)
    marks = np.add.reduceat(_IS_MARK.take(strings.values, mode="clip"), strings.offsets)
    return marks == is_hashtag, is_hashtag


class _ChunkWords(NamedTuple):
    """The words of some chunks."""

    spellings: Ragged
    starts: Ints  # of each word, within its chunk
    firsts: Ints  # each chunk's first word
    counts: Ints  # how many words each chunk has


def _cut(texts: list[str]) -> tuple[list[str], Ragged, Ints, Ints, Ints]:
    characters = code_points(" ".join(["", *texts, ""]))
    is_space = are_spaces(characters)
    sizes = lengths_of(texts) + 1
    origins = offsets_of(sizes) + 1
    chunk_starts, chunk_ends = (where(is_space[:-1] != is_space[1:]) + 1).reshape(-1, 2).T
    chunk_counts = chunk_starts.searchsorted(origins + sizes) - chunk_starts.searchsorted(origins)

    chunks, distinct = Ragged.split(characters[~is_space], chunk_ends - chunk_starts).factorised()
    found = _words_in(distinct)
    firsts, counts = found.firsts[chunks], found.counts[chunks]
    by_post = Ragged.split(counts, chunk_counts)
    spellings, within, lengths = found.spellings, found.starts, by_post.sums()

    # A post of nothing but links and mentions still gets an answer: they become its words.
    if len(bare := where((lengths == 0).repeat(chunk_counts))):
        firsts[bare], counts[bare] = len(within) + np.arange(len(bare)), 1
        spellings = Ragged.joined([spellings, distinct.take(chunks[bare])])
        within, lengths = np.concatenate([within, np.zeros_like(bare)]), by_post.sums()

    numbers, vocabulary = spellings.factorised()
    occurrences = ranges(firsts, counts)
    words = Ragged.split(numbers[occurrences], lengths)
    starts = chunk_starts.repeat(counts) + within[occurrences]
    gaps = is_space[starts - 1] * (1 + is_space[starts - 2])
    gaps[words.offsets[words.lengths > 0]] = 1
    starts -= origins.repeat(words.lengths)
    ends = starts + vocabulary.lengths[words.values]
    return _spaced(vocabulary).split(), words, starts, ends, gaps


def _words_in(chunks: Ragged) -> _ChunkWords:
    """Most chunks are one word or one hashtag, which the pattern would take long to confirm."""
    if len(chunks.lengths) < FEW_ROWS:
        return _matched_words(chunks)
    is_word, _ = plain_words(chunks)
    whole, matched = chunks.take(where(is_word)), _matched_words(chunks.take(where(~is_word)))

    firsts, counts = is_word.cumsum() - 1, is_word.astype(np.int64)
    firsts[~is_word], counts[~is_word] = len(whole.lengths) + matched.firsts, matched.counts
    starts = np.concatenate([np.zeros_like(whole.lengths), matched.starts])
    return _ChunkWords(Ragged.joined([whole, matched.spellings]), starts, firsts, counts)


def _matched_words(chunks: Ragged) -> _ChunkWords:
    # Words, and what lies around them, by turns. Releasing Python's lock would add a third.
    parts = WORD.split(_spaced(chunks), concurrent=False)
    starts = lengths_of(parts).cumsum()[:-1:2]
    sizes = chunks.lengths + 1
    origins = offsets_of(sizes)
    firsts = starts.searchsorted(origins)
    counts = starts.searchsorted(origins + sizes) - firsts
    spellings = Ragged.of_strings(parts[1::2])
    return _ChunkWords(spellings, starts - origins.repeat(counts), firsts, counts)


def _spaced(strings: Ragged) -> str:
    """Rows of code points as one text, with a space after each."""
    characters = np.full(len(strings.values) + len(strings.lengths), ord(" "), "<u4")
    spaces_before = np.arange(len(strings.lengths)).repeat(strings.lengths)
    characters[np.arange(len(strings.values)) + spaces_before] = strings.values
    return text_of(characters)
