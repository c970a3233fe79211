"""Words spelled out for a model with a lexicon: as `normalise` gives them, but emoji described."""

import html
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from tse.arrays import Bools, Ragged, previous, where
from tse.text.emoji import description
from tse.text.identities import STAND_INS
from tse.text.normalise import LONGEST_FORM, normalise
from tse.text.posts import ASCII, Posts, plain_words

_IS_UPPER, _IS_LOWER = np.strings.isupper(ASCII), np.strings.islower(ASCII)
_LOWERED = np.arange(len(ASCII)) + _IS_UPPER * (ord("a") - ord("A"))


def spelled_out(words: Sequence[str]) -> list[str]:
    """Each word's form. A name for a group of people is replaced by its stand-in."""
    forms = SpelledWords.of(words).forms.strings()
    return list(map(STAND_INS.get, forms, forms))


class SpelledWords(NamedTuple):
    forms: Ragged  # of code points
    is_hashtag: Bools
    is_shortened: Bools

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        """Most words are ASCII letters and digits, perhaps after a "#".

        All that happens to those is done here to the whole batch at once: a hashtag is parted
        before its capitals, letters are lowered, and a stretched one is cut to two.
        """
        written = Ragged.of_strings(words)
        characters, starts = np.minimum(written.values, len(ASCII) - 1), written.offsets
        is_plain, is_hashtag = plain_words(written)

        lowered = _LOWERED[characters]
        parted = _IS_UPPER[characters] & previous(_IS_LOWER[characters])
        parted &= is_hashtag.repeat(written.lengths)
        repeats = (lowered == previous(lowered)) & _IS_LOWER[lowered] & ~parted
        repeats[starts] = False
        copies = 1 + parted - (repeats & previous(repeats))
        copies[starts[is_hashtag]] = 0
        forms = Ragged.split(lowered.repeat(copies), np.add.reduceat(copies, starts))
        forms.values[copies.cumsum()[parted] - 2] = ord(" ")

        if len(others := where(~is_plain | (forms.lengths > LONGEST_FORM))):
            their_forms = [_form(words[place]) for place in others.tolist()]
            forms = forms.replaced(others, Ragged.of_strings(their_forms))
        return cls(forms, is_hashtag, forms.lengths < written.lengths)


def repeated_words(posts: Posts) -> list[str]:
    """The forms that occur twice, commonest first. Hashtags aren't words."""
    occurrences = np.bincount(posts.words.values, minlength=len(posts.vocabulary)).tolist()
    counts: Counter[str] = Counter()
    forms = spelled_out(posts.vocabulary)
    for word, form, count in zip(posts.vocabulary, forms, occurrences, strict=True):
        if word[0] != "#" or len(word) == 1:
            counts[form] += count
    return [word for word, count in counts.most_common() if count > 1]


@lru_cache(maxsize=1 << 14)
def _form(word: str) -> str:
    described = description(html.unescape(word))
    return f"({described})" if described else normalise(word)
