"""Where a post names something."""

import re
from functools import lru_cache

import regex

from tse.text.emoji import APOSTROPHES

# A letter or digit of a script that puts spaces between its words.
_LETTER = regex.compile(r"(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])[\p{L}\p{N}]")
_OPENING_HANDLES = re.compile(r"[\s.\"“]*(?:(?:hey|hi|dear),?\s+)?(?:@\w+[\s,]+)*@", re.IGNORECASE)
_NAME_AS_SUBJECT = re.compile(
    r"\s*(?!(?:I|It|We|You|He|She|They|Th(?:e|is|at|ese|ose|ere)|My|Our|\w+(?:thing|one|body|ly))\b)"
    r"(?:[A-Z@]\w+ ){1,2}(?:(?:is|are|was|were|has|have|had|did|does)(?:n.?t)?|lost|[a-z]{3,}ed)\b"
)
_LINK = re.compile(r"(?:https?://|www\.)\S+")


def find_mentions(text: str, name: str) -> list[tuple[int, int]]:
    """The character ranges of the name, as whole words in any case, and outside links.

    A handle or hashtag may run its words together, and add a capitalised one: "US Airways" is in
    "#usairways", and "Southwest" is in "@SouthwestAir".
    """
    if not (pattern := _pattern(name)):
        return []
    found = [each.span() for each in pattern.finditer(text) if _is_whole(text, *each.span())]
    links = [link.span() for link in _LINK.finditer(text)] if found else []
    return [each for each in found if not any(start <= each[0] < end for start, end in links)]


def is_addressed(text: str, start: int) -> bool:
    """Whether the mention that starts here is one of the handles that open the post."""
    return bool(_OPENING_HANDLES.fullmatch(text, 0, start))


def opens_with_name(text: str, start: int) -> bool:
    """Whether the clause that starts here has a name for its subject, as "Delta was late" has."""
    return bool(_NAME_AS_SUBJECT.match(text, start))


@lru_cache(maxsize=1 << 12)
def _pattern(name: str) -> re.Pattern[str] | None:
    words = [re.escape(word) for word in re.split(r"[\s_-]+", name.strip().lstrip("@#")) if word]
    spelling = r"[\s_-]*".join(words).replace(r"\&", "&(?:amp;)?")
    spelling = re.sub(f"[{APOSTROPHES}]", f"[{APOSTROPHES}]?", spelling)
    return re.compile(spelling, re.IGNORECASE) if words else None


def _is_whole(text: str, start: int, end: int) -> bool:
    before, after = text[start - 1 : start], text[end : end + 1]
    if _LETTER.match(before) and _LETTER.match(text[start]):
        return False
    if before in ("@", "#") and after.isupper() and text[end - 1].islower():
        return True
    return not (_LETTER.match(after) and _LETTER.match(text[end - 1]))
