"""Where labelled spans lie in their posts, as written and as people should see them."""

import numpy as np
import pandas as pd

from tse.arrays import Ints
from tse.kaggle.repair import looks_shifted, repaired
from tse.text.align import locate
from tse.text.posts import Posts

_POSTS_AT_ONCE = 8192
_COLUMNS = ["written_start", "written_end", "start", "end", "cuts_word"]


def are_shifted(rows: pd.DataFrame) -> bool:
    """Whether spans are shifted as the competition's are, judged by those in their posts."""
    return looks_shifted(rows.text, rows.selected_text)


def locate_spans(rows: pd.DataFrame, *, shifted: bool) -> pd.DataFrame:
    """The ranges of `selected_text`, where `start` and `end` undo the shift if there is one.

    A span that is empty, or isn't in its post, lies from 0 to 0. A `span_start` column says
    which is meant, where a span's words occur more than once.
    """
    parts = [rows[first : first + _POSTS_AT_ONCE] for first in range(0, len(rows), _POSTS_AT_ONCE)]
    ranges = np.concatenate([_ranges(part, shifted) for part in parts])
    return pd.DataFrame(ranges, rows.index, _COLUMNS).astype({"cuts_word": bool})


def _ranges(rows: pd.DataFrame, shifted: bool) -> Ints:
    ranges = np.zeros((len(rows), len(_COLUMNS)), np.int64)
    places = []
    for row, (text, span) in enumerate(zip(rows.text, rows.selected_text, strict=True)):
        if not (span := span.strip()):
            continue
        if span == text.strip():  # as many are, which saves cutting them into words
            start = text.index(span)
            ranges[row, :4] = (start, start + len(span)) * 2
        elif span in text:
            places.append(row)
    partial = rows.iloc[places]
    offsets = partial.span_start.tolist() if "span_start" in rows else [-1] * len(places)
    posts = Posts.cut(partial.text)
    for row, post, span, offset in zip(places, posts, partial.selected_text, offsets, strict=True):
        start, end = _at_offset(post.text, span, offset) or locate(post, span) or (0, 0)
        ranges[row] = start, end, start, end, start not in post.starts or end not in post.ends
    if shifted:
        ranges[places, 2:4] = repaired(list(partial.text), ranges[places, :2])
    return ranges


def _at_offset(text: str, span: str, offset: float) -> tuple[int, int] | None:
    """The span's range without its outer spaces, if it does start at `offset`."""
    if not (0 <= offset < len(text) and text.startswith(span, int(offset))):
        return None
    end = int(offset) + len(span.rstrip())
    return end - len(span.strip()), end


def word_counts(texts: "pd.Series[str]") -> "pd.Series[int]":
    """Lengths in the metric's words, which are what lies between spaces."""
    return pd.Series([len(text.split()) for text in texts], texts.index, dtype=int)
