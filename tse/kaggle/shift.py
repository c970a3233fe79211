"""How the competition wrote a chosen span down. docs/data.md has examples."""

import numpy as np

from tse.arrays import Bools, Ints
from tse.text.spans import Layout, Spans

# Recorded with a run's scores. A change to this file that moves them needs a new number.
SHIFT_RULES = 2

_OVERRUN = 2
_MOST_SURPLUS_IN_WHOLE_TWEET = 3


def displaced(layout: Layout, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Ranges [B, K] that were marked on text with its spaces collapsed, and cut from the original.

    After k surplus spaces, a start lies k characters early and an end k - 2 early. If that leaves
    one character after a space at the end, it is dropped.
    """
    starts = starts - layout.surplus_before(starts)
    ends = ends - layout.surplus_before(ends) + _OVERRUN
    has_stray = layout.is_space[layout.origins + ends - 2]
    return starts, np.where(has_stray, ends - 2, ends)


def displaced_words(layout: Layout) -> Spans:
    return layout.spans(*displaced(layout, layout.starts, layout.ends))


def as_labelled(layout: Layout, firsts: Ints, lasts: Ints, neutral: Bools) -> Spans:
    """The likeliest label for each span [B, K] from a first word to a last one."""
    rows = np.arange(len(firsts))[:, None]
    final = lasts == np.array([[len(tweet) - 1] for tweet in layout.tweets])
    whole = final & (firsts == 0)
    # Annotators leave out the marks after their last word, unless a phrase ends the tweet.
    bare = _without_marks(layout)[rows, lasts]
    lasts = np.where(whole | (final & (bare > firsts)), lasts, np.maximum(bare, firsts))
    starts, ends = displaced(layout, layout.starts[rows, firsts], layout.ends[rows, lasts])

    # A whole neutral tweet tends to keep its links and its last character. For one window of a
    # long post, that is the whole post.
    sizes = np.array([[len(tweet.text)] for tweet in layout.tweets])
    surplus = layout.surplus_before(layout.ends.max(1, keepdims=True))
    intact = whole & neutral[:, None] & (surplus <= _MOST_SURPLUS_IN_WHOLE_TWEET)
    return layout.spans(np.where(intact, 0, starts), np.where(intact, sizes, ends))


def _without_marks(layout: Layout) -> Ints:
    """Each word's number [B, W] or, for a mark that clings to a word, the number of that word."""
    starts, ends = layout.starts, layout.ends
    is_mark = (ends - starts == 1) & ~np.strings.isalnum(layout.characters[layout.origins + starts])
    clings = is_mark & (starts == np.roll(ends, 1, axis=1))
    return np.maximum.accumulate(np.where(clings, 0, np.arange(starts.shape[1])), axis=1)
