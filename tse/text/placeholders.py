"""What platforms and data sets leave in the place of a post that is gone."""

import re

import numpy as np

from tse.arrays import Ints, where
from tse.text.posts import Posts

_MOST_WORDS = 12
_PLACEHOLDER = re.compile(
    r"(?:\s*\[\s*(?i:deleted(?: by user)?|removed(?: by \w+)?|unavailable)\s*\])+\s*"
    r"|\s*Not Available\s*"
)


def are_placeholders(posts: Posts) -> Ints:
    """The rows whose whole text is one, such as Reddit's "[deleted]"."""
    short = where(posts.lengths <= _MOST_WORDS).tolist()
    texts = posts.texts
    marked = [row for row in short if "[" in texts[row] or "Not A" in texts[row]]
    return np.array([row for row in marked if _PLACEHOLDER.fullmatch(texts[row])], np.int64)
