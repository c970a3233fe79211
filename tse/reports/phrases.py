"""The phrases that recur in spans, which are the reasons that people give."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from tse.reports.vocabulary import as_counted, is_content
from tse.text.words import split_words

_LONGEST, _CANDIDATES, _EXAMPLES = 4, 150, 2
# A lone word is a reason only if it often makes a short span: "worst" does, "flight" doesn't.
_SHORT_SPAN, _OFTEN = 2, 0.1
_MOSTLY = 0.5


class Reason(NamedTuple):
    phrase: str
    tweets: int
    examples: pd.DataFrame


class Phrases:
    """Which phrases each tweet's span holds, worked out once for every group and period."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self._rows = rows
        ranges = zip(rows.text.tolist(), rows.start.tolist(), rows.end.tolist(), strict=True)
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
        holders = {
            self._names[number]: set(places[rows].tolist())
            for number, rows in zip(
                found, np.split(columns.indices, columns.indptr[1:-1]), strict=False
            )
            if self._names[number] != as_counted(besides)
        }
        chosen: dict[str, set[int]] = {}
        for phrase in holders:
            own = holders[phrase := _fullest(phrase, holders)]
            if all(len(own & other) <= _MOSTLY * len(own) for other in chosen.values()):
                chosen[phrase] = own
        ranked = sorted(chosen, key=lambda phrase: -len(chosen[phrase]))[:limit]
        quoted: set[int] = set()
        return [
            Reason(each, len(chosen[each]), self._examples(chosen[each], quoted)) for each in ranked
        ]

    def _examples(self, places: set[int], quoted: set[int]) -> pd.DataFrame:
        """Those whose span is most nearly the phrase alone, and which aren't yet `quoted`."""
        ranked = sorted(places, key=lambda place: (place in quoted, self._lengths[place], place))
        texts = self._rows.text.iloc[ranked[:50]]
        kept = np.array(ranked[:50])[~texts.duplicated()][:_EXAMPLES]
        quoted.update(kept.tolist())
        return self._rows.iloc[kept]


def _fullest(phrase: str, holders: dict[str, set[int]]) -> str:
    """The longest phrase that most of this one's uses are part of."""
    least = _MOSTLY * len(holders[phrase])
    around = (e for e in holders if f" {phrase} " in f" {e} " and len(holders[e]) > least)
    return max(around, key=lambda each: each.count(" "))


def _phrases(span: str) -> tuple[list[str], int]:
    """Runs of words that start and end on content and cross no punctuation, and the content."""
    phrases: dict[str, None] = {}
    length = 0
    for in_clause, run in groupby(
        map(as_counted, split_words(span)), lambda word: word[:1].isalnum()
    ):
        words = list(run)
        content = [place for place, word in enumerate(words) if is_content(word)]
        length += len(content)
        reach = _LONGEST if in_clause else 1  # an emoji stands alone
        for number, first in enumerate(content):
            for last in content[number : number + reach]:
                if last - first < reach:
                    phrases[" ".join(words[first : last + 1])] = None
    return list(phrases), length
