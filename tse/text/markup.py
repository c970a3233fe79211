"""HTML tags and literal escapes, which exports leave in posts and which are not words."""

import re

import numpy as np

from tse.arrays import Ints

# Only these, as people also write "<sarcasm>" and "<insert name>".
_INLINE = "a|abbr|b|big|cite|code|del|em|font|i|ins|mark|q|small|span|strike|strong|sub|sup|u|wbr"
_BLOCK = (
    "article|blockquote|body|br|div|figure|h[1-6]|hr|html|img|li|ol|p|pre|section|table|t[dhr]|ul"
)
_ATTRIBUTES = r"""(?:\s++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+\s*+/?"""
_MARKUP = re.compile(
    rf"(?i:</?(?:{_INLINE}){_ATTRIBUTES}>)"
    rf"|(?P<space>(?i:</?(?:{_BLOCK}){_ATTRIBUTES}>)|&nbsp;|\\[nr])"
    r"|(?P<escape>(?:\\u[dD][89abAB][0-9a-fA-F]{2})?\\u[0-9a-fA-F]{4}|\\U000[0-9a-fA-F]{5})"
)


def has_markup(text: str) -> bool:
    return ("<" in text or "\\" in text or "&nbsp;" in text) and bool(_MARKUP.search(text))


def without_markup(text: str) -> tuple[str, Ints, Ints]:
    """The plain text, and where each of its characters starts and ends in the original."""
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []

    def keep(start: int, end: int) -> None:
        characters.extend(text[start:end])
        starts.extend(range(start, end))
        ends.extend(range(start + 1, end + 1))

    done = 0
    for match in _MARKUP.finditer(text):
        keep(done, match.start())
        done, plain = match.end(), ""
        if match["escape"]:
            plain = _unescaped(match["escape"])
        elif match["space"] and characters and not characters[-1].isspace():
            plain = "" if text[done : done + 1].isspace() else " "
        characters.extend(plain)
        starts.extend([match.start()] * len(plain))
        ends.extend([done] * len(plain))
    keep(done, len(text))
    return "".join(characters), np.array(starts, np.int64), np.array(ends, np.int64)


def _unescaped(escape: str) -> str:
    halves = escape.encode().decode("unicode_escape")
    return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
