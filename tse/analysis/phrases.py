"""The phrases that recur in spans, which are the reasons that people give."""

import math
from collections import Counter
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from tse.analysis.vocabulary import as_counted, is_content, is_negation
from tse.text.words import split_words

_LONGEST, _CANDIDATES, _EXAMPLES = 4, 150, 2
# A lone word is a reason only if it often makes a short span: "worst" does, "flight" doesn't.
_SHORT_SPAN, _OFTEN = 2, 0.2
_MOSTLY = 0.5
_SETTINGS, _TWEETS_FOR_SETTINGS = 3, 200
# Like negations, these say nothing without the word that follows.
_LEADING = frozenset(
    ("due", "even", "ever", "much", "please", "really", "still", "such", "very", "why")
)


class Reason(NamedTuple):
    phrase: str
    tweets: int
    settings: list[str]  # longer phrases around it, as most spans are a single word
    examples: pd.DataFrame


class Phrases:
    """Which phrases each tweet's span holds, worked out once for every group and period."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self._rows, self._texts = rows, rows.text.tolist()
        ranges = zip(self._texts, rows.start.tolist(), rows.end.tolist(), strict=True)
        which, spans = pd.factorize(np.array([text[a:b] for text, a, b in ranges], object))
        numbers: dict[str, int] = {}
        held: list[int] = []
        edges, lengths = [0], []
        for span in spans:
            phrases, length = _phrases(span)
            held += [numbers.setdefault(phrase, len(numbers)) for phrase in phrases]
            edges.append(len(held))
            lengths.append(length)
        shape = len(spans), len(numbers)
        self._holds = csr_array((np.ones(len(held), np.int32), held, edges), shape)[which]
        self._lengths = np.array(lengths, int)[which]
        self._names = list(numbers)
        self._words = np.array([name.count(" ") + 1 for name in numbers], int)
        alone = self._holds[self._lengths <= _SHORT_SPAN].sum(0)
        self._is_reason = (self._words > 1) | (alone >= _OFTEN * self._holds.sum(0))

    def commonest(self, lines: "pd.Index[int]", limit: int, *, besides: str = "") -> list[Reason]:
        """Among the tweets on these lines, with no two that mostly come from the same tweets."""
        places = self._rows.index.get_indexer(lines)
        holds = self._holds[places]
        counts = holds.sum(0) * self._is_reason
        # One tweet's words are no trend, unless there is nothing else.
        found = np.flatnonzero(counts >= np.clip(counts.max(initial=0), 1, 2))
        found = found[np.lexsort((-self._words[found], -counts[found]))][:_CANDIDATES]
        columns = holds[:, found].tocsc()
        own_name = as_counted(besides).replace(" ", "")  # "#fail" is no reason for #fail
        holders = {
            self._names[number]: set(places[rows].tolist())
            for number, rows in zip(
                found, np.split(columns.indices, columns.indptr[1:-1]), strict=False
            )
            if self._names[number].replace(" ", "") != own_name
        }
        chosen: dict[str, set[int]] = {}
        for phrase in holders:
            own = holders[phrase := _fullest(phrase, holders)]
            if all(len(own & other) <= _MOSTLY * len(own) for other in chosen.values()):
                chosen[phrase] = own
        ranked = sorted(chosen, key=lambda phrase: -len(chosen[phrase]))[:limit]
        quoted: set[int] = set()
        return [self._reason(each, sorted(chosen[each]), quoted) for each in ranked]

    def _reason(self, phrase: str, places: list[int], quoted: set[int]) -> Reason:
        """With examples that aren't yet `quoted`, and that use the phrase as many others do."""
        sample = places[:: math.ceil(len(places) / _TWEETS_FOR_SETTINGS)]
        distinct = {self._texts[place]: place for place in reversed(sample)}
        around = {
            place: [each for each in _phrases(text)[0] if each != phrase and _has(each, phrase)]
            for text, place in distinct.items()
        }
        uses = Counter(chain.from_iterable(around.values()))
        settings: list[str] = []
        for each in sorted(uses, key=lambda each: (-uses[each], -len(each))):
            # Skip "worst customer" for "worst customer service".
            is_part = any(
                _has(e, each) and uses[e] > _MOSTLY * uses[each] for e in uses if e != each
            )
            if uses[each] > 1 and not is_part and not any(_has(each, e) for e in settings):
                settings.append(each)
            if len(settings) == _SETTINGS or uses[each] == 1:
                break

        def oddness(place: int) -> tuple[bool, bool, int, int]:
            return (
                place in quoted,
                set(settings).isdisjoint(around[place]),
                self._lengths[place],
                place,
            )

        examples = sorted(around, key=oddness)[:_EXAMPLES]
        quoted.update(examples)
        return Reason(phrase, len(places), settings, self._rows.iloc[examples])


def _has(longer: str, phrase: str) -> bool:
    return f" {phrase} " in f" {longer} "


def _fullest(phrase: str, holders: dict[str, set[int]]) -> str:
    """The longest phrase that most of this one's uses are part of."""
    least = _MOSTLY * len(holders[phrase])
    around = (e for e in holders if _has(e, phrase) and len(holders[e]) > least)
    return max(around, key=lambda each: each.count(" "))


def _phrases(span: str) -> tuple[list[str], int]:
    """Runs of words that have content at both ends, and how many content words the span has."""
    phrases: dict[str, None] = {}
    length = 0
    # Phrases cross no punctuation, and an emoji stands alone.
    for in_clause, run in groupby(map(as_counted, split_words(span)), lambda w: w[:1].isalnum()):
        words, reach = list(run), _LONGEST if in_clause else 1
        content = [
            place
            for place, word in enumerate(words)
            if is_content(word) or words[place - 1 : place + 1] == ["thank", "you"]
        ]
        length += len(content)
        for number, last in enumerate(content):
            if words[last] in _LEADING or is_negation(words[last]):
                continue
            for first in content[max(number - reach + 1, 0) : number + 1]:
                if last - first < reach and not _is_negated(words, first):
                    phrases[" ".join(words[first : last + 1])] = None
    return list(phrases), length


def _is_negated(words: list[str], place: int) -> bool:
    """Someone who wrote "not happy" or "not very happy" didn't say "happy"."""
    before = words[max(place - 2, 0) : place]
    if before and (before[-1] in _LEADING or not is_content(before[-1])):
        before.pop()
    return bool(before) and is_negation(before[-1])
