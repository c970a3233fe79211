"""How the competition wrote a chosen span down. docs/data.md explains it, with examples."""

import numpy as np

from tse.arrays import Bools, Ints
from tse.text.decode import Candidates, best_bets
from tse.text.labels import NEUTRAL
from tse.text.posts import Posts
from tse.text.spans import Layout, Spans

_OVERRUN = 2
_MOST_SURPLUS_IN_WHOLE_TWEET = 3


def decode_shifted(posts: Posts, candidates: Candidates, labels: np.ndarray) -> Ints:
    """The character range [B, 2] with the highest expected Jaccard against a shifted label."""
    firsts, lasts = candidates.firsts.astype(np.int64), candidates.lasts.astype(np.int64)
    spans = as_labelled(posts, firsts, lasts, labels == NEUTRAL)
    best = np.arange(len(posts)), best_bets(spans, candidates.probabilities)
    starts, ends = spans.start.offset[best], spans.end.offset[best]
    # A shifted span can fall entirely on spaces, and is then empty.
    return np.column_stack([np.minimum(starts, ends), ends]).clip(0)


def shift(layout: Layout, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Ranges [B, K] that were marked on text with its spaces collapsed, and cut from the original.

    After k surplus spaces, a start lies k characters early and an end k - 2 early. If that leaves
    one character after a space at the end, it is dropped.
    """
    starts = starts - _surplus_before(layout, starts)
    ends = ends - _surplus_before(layout, ends) + _OVERRUN
    has_stray = layout.is_space[layout.origins + ends - 2]
    return starts, np.where(has_stray, ends - 2, ends)


def as_labelled(posts: Posts, firsts: Ints, lasts: Ints, neutral: Bools) -> Spans:
    """The likeliest label for each span [B, K] from a first word to a last one."""
    layout, final_words = Layout.of(posts.texts), posts.lengths[:, None] - 1
    final = lasts == final_words
    whole = final & (firsts == 0)
    # Annotators leave out the marks after their last word, unless a phrase ends the tweet.
    offsets = posts.words.offsets[:, None]
    bare = _without_marks(posts, layout)[offsets + lasts] - offsets
    lasts = np.where(whole | (final & (bare > firsts)), lasts, np.maximum(bare, firsts))
    starts, ends = shift(layout, *posts.character_ranges(firsts, lasts))

    # A whole neutral tweet tends to keep its links and its last character. For one window of a
    # long post, that is the whole post.
    sizes = np.array([[len(text)] for text in posts.texts])
    surplus = _surplus_before(layout, posts.ends[offsets + final_words])
    intact = whole & neutral[:, None] & (surplus <= _MOST_SURPLUS_IN_WHOLE_TWEET)
    return layout.spans(np.where(intact, 0, starts), np.where(intact, sizes, ends))


def _surplus_before(layout: Layout, offsets: Ints) -> Ints:
    """How many spaces before each offset [B, K] lead the tweet or follow another space."""
    surplus: Ints = np.cumsum(layout.is_space & np.roll(layout.is_space, 1))
    return surplus[layout.origins + offsets - 1] - surplus[layout.origins - 1]


def _without_marks(posts: Posts, layout: Layout) -> Ints:
    """Each word's place in the batch or, for a mark that clings to a word, that word's place."""
    starts, ends = posts.starts, posts.ends
    characters = layout.characters[layout.origins[:, 0].repeat(posts.lengths) + starts]
    clings = (ends - starts == 1) & ~np.strings.isalnum(characters) & (starts == np.roll(ends, 1))
    clings[posts.words.offsets] = False
    return np.maximum.accumulate(np.where(clings, 0, np.arange(len(starts))))
