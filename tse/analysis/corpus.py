"""Posts as one long array of word numbers, so that counting them needs no loop over posts."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from tse.analysis.vocabulary import as_counted
from tse.arrays import Bools, Ints, Ragged, ranges
from tse.text.posts import Posts

_POSTS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Corpus:
    words: list[str]  # distinct, as `as_counted` gives them. The first, "", ends each post
    tokens: Ints  # places in `words`, post after post
    owners: Ints  # the post that each token is in
    size: int  # how many posts

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        parts = []
        for first in range(0, len(texts), _POSTS_AT_ONCE):
            posts = Posts.cut(texts[first : first + _POSTS_AT_ONCE])
            # A hashtag may be several words.
            forms = [[numbers[word] for word in as_counted(w).split()] for w in posts.vocabulary]
            table = Ragged.of([*forms, [0]])
            spellings = np.insert(posts.words.values, posts.lengths.cumsum(), len(forms))
            parts.append(table.values[ranges(table.offsets[spellings], table.lengths[spellings])])
        tokens = np.concatenate(parts)
        return cls(list(numbers), tokens, np.cumsum(tokens == 0) - (tokens == 0), len(texts))

    def where(self, test: Callable[[str], bool]) -> Bools:
        """Which tokens are words that pass the test."""
        return np.fromiter(map(test, self.words), bool, len(self.words))[self.tokens]

    def incidence(self, places: Ints, features: Ints, width: int) -> csr_array:
        """[posts, width]: 1 where a post has a feature, given the tokens at which each occurs."""
        cells = self.owners[places].astype(np.int32), features.astype(np.int32)
        return csr_array((np.ones(len(places), bool), cells), (self.size, width)).astype(np.float32)
