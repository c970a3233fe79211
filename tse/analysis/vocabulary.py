"""The words that a set of posts is about."""

import html
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from math import log, sqrt

import regex
import Stemmer

from tse.text.emoji import meaning
from tse.text.normalise import normalise
from tse.text.words import split_words

# Library lists drop words that carry sentiment, such as "not", "cry" and "please".
_FUNCTION_WORDS = """
a about after again all also am an and any are as at be because been before being but by can
could did do does doing for from get got had has have having he he's her here him his how i i'd
i'll i'm i've if im in into is it it's its just me more my now of off on one only or our out over
rt she she's so some than that that's thats the their them then there there's these they they're
this those to too u up ur us was we we're were what when where which who will with would you you're
your http another other others should might must while though until we'll we've you'll you've
"""
_STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_NEGATING_WORDS = """
no not never nor neither none nobody nothing nowhere without hardly barely cannot
aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wont wouldnt
"""
_NEGATIONS = frozenset(_NEGATING_WORDS.split())
_LEADING_WORDS = "due even ever much please really still such very why"
_LEADING = frozenset(_LEADING_WORDS.split())
_EMOJI = regex.compile(r"\p{Extended_Pictographic}|\p{RI}")
# Not a number, an emoticon or a lone letter of the Latin alphabet.
_CONTENT = regex.compile(r"(?![a-z]$)\d*\p{L}")


def count_words(texts: Iterable[str]) -> Counter[str]:
    """How often each content word or emoji is used."""
    spellings = Counter(chain.from_iterable(map(split_words, texts)))
    counts: Counter[str] = Counter()
    for spelling, count in spellings.items():
        if is_content(word := as_counted(spelling)):
            counts[word] += count
    return counts


def telling_words(own: Counter[str], everyone: Counter[str], limit: int) -> list[str]:
    """The words that most set one label's posts apart, by the z-score of their log ratio."""
    own_total, other_total = own.total(), everyone.total() - own.total()
    if not own_total or not other_total:
        return []

    def score(word: str) -> float:
        here, elsewhere = own[word] + 1, everyone[word] - own[word] + 1
        return log(here / own_total * other_total / elsewhere) / sqrt(1 / here + 1 / elsewhere)

    return [word for word in sorted(own, key=score, reverse=True)[:limit] if score(word) > 0]


@lru_cache(maxsize=1 << 17)
def as_counted(spelling: str) -> str:
    """A word in one form for all its spellings. Faces stay faces, though models read a gloss."""
    return spelling if meaning(html.unescape(spelling)) else normalise(spelling).strip("'*_")


def is_negation(word: str) -> bool:
    return word.replace("'", "") in _NEGATIONS


def is_leading(word: str) -> bool:
    """Whether, like a negation, it says nothing without the word that follows."""
    return word in _LEADING


def stems(words: Sequence[str]) -> list[str]:
    """One form for "delay", "delays" and "delayed"."""
    return list(Stemmer.Stemmer("english", 0).stemWords(words))


@lru_cache(maxsize=1 << 17)
def is_content(word: str) -> bool:
    """Whether a word from `as_counted` says something by itself."""
    return word not in _STOP_WORDS and bool(_CONTENT.match(word) or _EMOJI.match(word))
