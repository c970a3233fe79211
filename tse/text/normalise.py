"""How models read a word. Offsets never come from here, so a reading may have any length."""

import html
import unicodedata
from functools import lru_cache
from itertools import product

import regex

from tse.text.words import APOSTROPHES, LINK, MENTION, Tweet

_LONGEST_READING = 40
_LINK = regex.compile(LINK)
_MENTION = regex.compile(MENTION)
_EMOJI = regex.compile(r"\p{Extended_Pictographic}")
_STRETCH = regex.compile(r"([^\d*])\1{2,}")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cf}\p{Cs}\p{Variation_Selector}]")
_PLAIN_APOSTROPHES = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))

# Three cases, stretched or not, and three widths of gap on either side.
SHAPES = 3 * 2 * 3 * 3


def _plain(word: str) -> str:
    if _LINK.match(word):
        return "http"
    if _MENTION.match(word):
        return "@user"
    word = html.unescape(word)
    if names := [unicodedata.name(emoji, "emoji") for emoji in _EMOJI.findall(word)]:
        return " ".join(names).lower()
    word = unicodedata.normalize("NFKC", word.translate(_PLAIN_APOSTROPHES))
    return _INVISIBLE.sub("", word).lower().strip() or "_"


@lru_cache(maxsize=1 << 17)
def normalise(word: str) -> str:
    """Lower case, plain apostrophes, emoji by name, and stretched letters cut to two."""
    return _STRETCH.sub(r"\1\1", _plain(word))[:_LONGEST_READING]


def spellings(word: str) -> list[str]:
    """What a stretched word may stand for: "cooooool" is "col" or "cool"."""
    # Splitting on a group leaves each stretched letter at the odd positions.
    parts = _STRETCH.split(_plain(word), maxsplit=4)
    choices = [(part, part * 2) if place % 2 else (part,) for place, part in enumerate(parts)]
    return ["".join(choice) for choice in product(*choices)]


@lru_cache(maxsize=1 << 17)
def _look(word: str) -> int:
    case = 2 if word.isupper() and len(word) > 1 else int(word[0].isupper())
    return case * 2 + bool(_STRETCH.search(word))


def shapes(tweet: Tweet) -> list[int]:
    """What normalising hides, as a number below `SHAPES` per word: case, stretching and gaps."""
    inner = [min(start - end, 2) for start, end in zip(tweet.starts[1:], tweet.ends, strict=False)]
    gaps = [1, *inner, 1]
    return [_look(word) * 9 + gaps[at] * 3 + gaps[at + 1] for at, word in enumerate(tweet.words)]
