"""Halves of emoji, which a post cut short can hold, and which UTF-8 can't."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """With U+FFFD in the place of each, so that offsets stay the same."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
