"""Words spelled out for a model with a lexicon: as `normalise` gives them, but emoji described."""

import html
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tse.arrays import Ragged
from tse.text.emoji import description
from tse.text.identities import STAND_INS
from tse.text.normalise import LONGEST_FORM, normalise
from tse.text.posts import Posts

_ASCII = np.arange(129, dtype="<u4").view("<U1")  # the last stands for all the others
_IS_ALNUM, _IS_UPPER = np.strings.isalnum(_ASCII), np.strings.isupper(_ASCII)
_IS_LOWER = np.strings.islower(_ASCII)


def spelled_out(words: Sequence[str]) -> list[str]:
    """Each word's form. A name for a group of people is replaced by its stand-in."""
    forms = spelled_out_characters(words, Ragged.of_strings(words)).strings()
    return list(map(STAND_INS.get, forms, forms))


def spelled_out_characters(words: Sequence[str], written: Ragged) -> Ragged:
    """The code points of each word's form, given those of the words as `written`.

    Most words are ASCII letters and digits, perhaps after a "#". All that happens to them is done
    here to the whole batch at once: a hashtag is parted before its capitals, letters are lowered,
    and a stretched one is cut to two.
    """
    characters, starts = np.minimum(written.values, len(_ASCII) - 1), written.offsets
    is_hashtag = (characters[starts] == ord("#")) & (written.lengths > 1)
    is_plain = written.with_values(~_IS_ALNUM[characters]).sums() == is_hashtag

    is_upper = _IS_UPPER[characters]
    lowered = characters + is_upper * (ord("a") - ord("A"))
    parted = is_upper & np.roll(_IS_LOWER[characters], 1) & is_hashtag.repeat(written.lengths)
    repeats = (lowered == np.roll(lowered, 1)) & _IS_LOWER[lowered] & ~parted
    repeats[starts] = False
    copies = 1 + parted - (repeats & np.roll(repeats, 1))
    copies[starts[is_hashtag]] = 0
    forms = Ragged.split(lowered.repeat(copies), written.with_values(copies).sums())
    forms.values[copies.cumsum()[parted] - 2] = ord(" ")

    others = np.flatnonzero(~is_plain | (forms.lengths > LONGEST_FORM))
    return forms.replaced(others, Ragged.of_strings([_form(words[at]) for at in others.tolist()]))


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
