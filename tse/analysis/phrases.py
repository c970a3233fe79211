"""The phrases that recur in posts or in their spans, and those that set some posts apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import xlogy

from tse.analysis.corpus import Corpus
from tse.analysis.vocabulary import is_content, is_leading, is_negation
from tse.arrays import Bools, Floats, Ints

_LONGEST, _CANDIDATES = 4, 150
# A lone word is a reason only if it often makes a short span: "worst" does, "flight" doesn't.
_SHORT_SPAN, _OFTEN = 2, 0.2
_MOSTLY = 0.5  # the share of a phrase's posts past which another phrase stands for it
_PREPOSITIONS = frozenset(("at", "in", "off", "on"))  # "on hold" says more than "hold"


class Phrase(NamedTuple):
    text: str
    posts: int  # among those that were asked about
    number: int  # in its index


class PhraseIndex:
    """Which phrases each text holds, worked out once for every group, topic and period.

    A phrase is up to four words with no punctuation between them, has content at both ends,
    keeps its negation, and occurs at least twice. Methods take posts by their places.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        content = corpus.where(is_content)
        places, numbers, self._examples, self._lengths = _find_phrases(corpus, content)
        self._holds = corpus.incidence(places, numbers, len(self._lengths))
        self._is_head = content[self._examples]  # or else it starts with a preposition
        is_short = np.bincount(corpus.owners, content, corpus.size) <= _SHORT_SPAN
        alone = self.counts(np.flatnonzero(is_short))
        self.totals = self._holds.sum(0)
        self._is_reason = (self._lengths > 1) | (alone >= _OFTEN * self.totals)

    def counts(self, posts: Ints) -> Ints:
        """How many of these posts hold each phrase."""
        return np.bincount(self._holds[posts].indices, minlength=len(self._lengths))

    def commonest(self, posts: Ints, limit: int, *, besides: str = "") -> list[Phrase]:
        """The phrases that most posts use, other than the name `besides`."""
        counts = self.counts(posts)
        found = self.ranked(posts, counts * self._is_reason * (counts > 1), limit, besides=besides)
        return sorted(found, key=lambda phrase: -phrase.posts)

    def ranked(
        self,
        posts: Ints,
        scores: Floats,
        limit: int,
        *,
        besides: str = "",
        overlap: float = _MOSTLY,
    ) -> list[Phrase]:
        """The phrases with the highest of these `scores`, if above 0.

        One is dropped if more than `overlap` of its posts hold a better one.
        """
        numbers = np.flatnonzero(scores > 0)
        order = np.lexsort((-self._lengths[numbers], -scores[numbers]))
        return self._distinct(posts, numbers[order[:_CANDIDATES]], limit, besides, overlap)

    def around(self, phrase: str, posts: Ints, limit: int) -> list[Phrase]:
        """The commonest longer phrases in these posts that contain this one."""
        numbers, counts = np.unique(self._holds[posts].indices, return_counts=True)
        is_longer = (counts > 1) & (self._lengths[numbers] > phrase.count(" ") + 1)
        order = np.argsort(-counts[is_longer], kind="stable")[:_CANDIDATES]
        longer = [each for each in numbers[is_longer][order] if _has(self._text(each), phrase)]
        return self._distinct(posts, np.array(longer, int), limit)

    def holders(self, phrases: Sequence[Phrase], posts: Ints) -> list[Ints]:
        """For each phrase, the places in `posts` of those that hold it."""
        columns = self._holds[posts][:, [phrase.number for phrase in phrases]].tocsc()
        return np.split(columns.indices, columns.indptr[1:])[:-1]

    def _distinct(
        self, posts: Ints, numbers: Ints, limit: int, besides: str = "", overlap: float = _MOSTLY
    ) -> list[Phrase]:
        """These phrases, each as the longest that most of its uses are part of."""
        texts = list(map(self._text, numbers))
        columns = self._holds[posts][:, numbers]
        shared = (columns.T @ columns).toarray()
        counts = shared.diagonal()
        # "#fail" is no reason for the group #fail.
        own_name = "".join(besides.casefold().split()).lstrip("#@")
        kept: list[int] = []
        for place in np.flatnonzero(self._is_head[numbers]):
            companions = np.flatnonzero(shared[place] > _MOSTLY * counts[place])
            fullest = max(
                (each for each in companions if _has(texts[each], texts[place])),
                key=lambda each: self._lengths[numbers[each]],
            )
            is_repeat = fullest in kept or (shared[fullest, kept] > overlap * counts[fullest]).any()
            if not is_repeat and texts[fullest].replace(" ", "") != own_name:
                kept.append(int(fullest))
            if len(kept) == limit:
                break
        return [Phrase(texts[each], int(counts[each]), int(numbers[each])) for each in kept]

    def _text(self, number: int) -> str:
        start = self._examples[number]
        tokens = self._corpus.tokens[start : start + self._lengths[number]]
        return " ".join(self._corpus.words[token] for token in tokens)


def surprise(counts: Ints, size: int, other_counts: Ints, other_size: int) -> Floats:
    """How far counts among `size` posts exceed what other posts predict, or 0 if they don't.

    It is a Poisson log-likelihood ratio.
    """
    expected = (other_counts + 0.5) / (other_size + 1) * size
    return np.where(counts > expected, xlogy(counts, counts / expected) - counts + expected, 0)


def _has(longer: str, phrase: str) -> bool:
    return f" {phrase} " in f" {longer} "


def _find_phrases(corpus: Corpus, content: Bools) -> tuple[Ints, Ints, Ints, Ints]:
    """Each occurrence's first token and phrase, and each phrase's example token and length."""
    tokens = corpus.tokens
    in_clause = corpus.where(lambda word: word[:1].isalnum())  # so an emoji stands alone
    negation, leading = corpus.where(is_negation), corpus.where(is_leading)
    thank_you = corpus.where("you".__eq__) & np.roll(corpus.where("thank".__eq__), 1)
    can_end = (content & ~negation & ~leading) | thank_you
    # Someone who wrote "not happy" or "not very happy" didn't say "happy".
    is_filler = in_clause & (leading | ~content)
    is_negated = np.roll(negation, 1) | (np.roll(negation, 2) & np.roll(is_filler, 1))
    places = np.flatnonzero((content | corpus.where(_PREPOSITIONS.__contains__)) & ~is_negated)

    found, total = [], 0
    keys = tokens[places]
    for length in range(1, _LONGEST + 1):
        runs, _ = pd.factorize(keys)
        recurs = np.bincount(runs)[runs] > 1  # or else no longer run can either
        places, runs = places[recurs], runs[recurs]
        is_phrase = can_end[places + length - 1] & (content[places] | (length == 2))
        numbers, distinct = pd.factorize(runs[is_phrase])
        examples = np.empty(len(distinct), np.int64)
        examples[numbers] = places[is_phrase]
        found.append((places[is_phrase], numbers + total, examples, np.full(len(distinct), length)))
        total += len(distinct)

        goes_on = in_clause[places] & in_clause[places + length]
        places = places[goes_on]
        keys = runs[goes_on] * len(corpus.words) + tokens[places + length]
    places, numbers, examples, lengths = map(np.concatenate, zip(*found, strict=True))
    return places, numbers, examples, lengths
