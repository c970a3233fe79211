"""How models read a word. Offsets never come from here, so a reading may have any length."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, product

import numpy as np
import regex

from tse.arrays import Ragged
from tse.text.emoji import meaning
from tse.text.words import APOSTROPHES, Tweet

_LONGEST_READING = 40
_ADDRESS = regex.compile(r"(?i)https?://|www\.|@\w")
_HASHTAG_BREAK = regex.compile(r"^#|_|(?<=\p{Ll})(?=\p{Lu})")
_STRETCH = re.compile(r"([^\d*])\1{2,}")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cf}\p{Cs}\p{Variation_Selector}]")
_PLAIN_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))

# Three cases, stretched or not, and three widths of gap on either side.
SHAPES = 3 * 2 * 3 * 3


def _plain(word: str) -> str:
    if word.isascii() and word.isalnum():  # most words, to which nothing below applies
        return word.lower()
    if _ADDRESS.match(word):
        return "http"
    word = html.unescape(word).translate(_PLAIN_APOSTROPHES)
    if said := meaning(word):
        return said
    if word.startswith("#"):
        word = " ".join(_HASHTAG_BREAK.sub(" ", word).split()) or "#"
    word = unicodedata.normalize("NFKC", word)
    return _INVISIBLE.sub("", word).lower().strip() or "_"


@lru_cache(maxsize=1 << 17)
def normalise(word: str) -> str:
    """Lower case, plain apostrophes, emoji and hashtags as words, stretched letters cut to two."""
    return _STRETCH.sub(lambda run: run[1] * 2, _plain(word))[:_LONGEST_READING]


def spellings(word: str) -> list[str]:
    """What a stretched word may stand for: "cooooool" is "col" or "cool"."""
    # Splitting on a group leaves each stretched letter at the odd positions.
    parts = _STRETCH.split(_plain(word), maxsplit=4)
    if len(parts) == 1:
        return parts
    choices = [(part, part * 2) if place % 2 else (part,) for place, part in enumerate(parts)]
    return ["".join(choice) for choice in product(*choices)]


@lru_cache(maxsize=1 << 17)
def _look(word: str) -> int:
    case = 2 if word.isupper() and len(word) > 1 else int(word[0].isupper())
    return case * 2 + bool(_STRETCH.search(word))


def shapes(tweets: Sequence[Tweet]) -> Ragged:
    """What normalising hides, as a number below `SHAPES` per word: case, stretching and gaps."""
    gaps = Ragged.of([tweet.gaps for tweet in tweets])
    looks = np.fromiter(map(_look, chain.from_iterable(each.words for each in tweets)), np.int64)
    # After a tweet's last word comes the next tweet's first gap, which is always one.
    return Ragged.split(looks * 9 + gaps.values * 3 + np.roll(gaps.values, -1), gaps.lengths)
