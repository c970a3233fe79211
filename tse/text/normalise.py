"""The forms in which models read words. Offsets never come from here, so lengths may change."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np
import regex

from tse.arrays import Ints, Ragged, code_points, lengths_of, offsets_of, where
from tse.text.emoji import APOSTROPHES, meaning
from tse.text.posts import Posts

LONGEST_FORM = 40
_ADDRESS = re.compile(r"(?i)https?://|www\.|@\w")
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
        word = " ".join(_HASHTAG_BREAK.sub(" ", word, concurrent=False).split()) or "#"
    word = unicodedata.normalize("NFKC", word)
    return _INVISIBLE.sub("", word, concurrent=False).lower().strip() or "_"


@lru_cache(maxsize=1 << 17)
def normalise(word: str) -> str:
    """Lower case, plain apostrophes, emoji and hashtags as words, stretched letters cut to two."""
    return _STRETCH.sub(lambda run: run[1] * 2, _plain(word))[:LONGEST_FORM]


def spellings(word: str) -> list[str]:
    """What a stretched word may stand for: "cooooool" is "col" or "cool"."""
    # Splitting on a group leaves each stretched letter at the odd positions.
    parts = _STRETCH.split(_plain(word), maxsplit=4)
    if len(parts) == 1:
        return parts
    choices = [(part, part * 2) if place % 2 else (part,) for place, part in enumerate(parts)]
    return ["".join(choice) for choice in product(*choices)]


def shapes(posts: Posts) -> Ragged:
    """What normalising hides, as a number below `SHAPES` per word: case, stretching and gaps."""
    looks = _looks(posts.vocabulary)[posts.words.values]
    # After a post's last word comes the next post's first gap, which is always one.
    following = np.concatenate([posts.gaps[1:], posts.gaps[:1]])
    return posts.words.with_values(looks * 9 + posts.gaps * 3 + following)


def _looks(words: Sequence[str]) -> Ints:
    """Twice each word's case (lower, capitalised or upper), plus one if it is stretched."""
    lengths, characters = lengths_of(words), code_points(" ".join(words))
    starts = offsets_of(lengths + 1)
    is_upper = np.fromiter(map(str.isupper, words), bool, len(words)) & (lengths > 1)
    looks = np.where(is_upper, 2, np.strings.isupper(characters[starts].view("<U1"))) * 2
    repeats = characters[1:] == characters[:-1]
    if len(runs := where(repeats[1:] & repeats[:-1])):
        repeated = characters[runs].view("<U1")
        runs = runs[~np.strings.isdecimal(repeated) & (repeated != "*")]
        looks[starts.searchsorted(runs, "right") - 1] |= 1
    return looks
