"""Recognising shifted labels, and recovering the words that their annotators chose."""

from collections.abc import Iterable, Sequence

import numpy as np

from tse.arrays import Floats, Ints
from tse.inputs.base import batches_by_length
from tse.kaggle.shift import shift
from tse.text.align import label_fit, locate, word_ranges
from tse.text.posts import Posts
from tse.text.spans import Layout
from tse.text.words import WINDOW_WORDS

_ROWS_TO_JUDGE = 2000
# Some labels are not shifted, but the shifted reading wins where both fit.
_UNSHIFTED_DISCOUNT = 0.99
# "love" and "love!" can be shifted to the same label. The one that is nearer as written wins.
_TIE_BREAK = 0.005
_FEWEST_LETTERS = 3  # a shift can run two into the next word
_EXPLAINED = 0.98  # the least fit of a span that gives exactly the label


def looks_shifted(texts: Iterable[str], spans: Iterable[str]) -> bool:
    """Whether more of these labelled spans sit on shifted word boundaries than on true ones."""
    telling = [
        (text, span)
        for text, span in zip(texts, spans, strict=True)
        if "  " in text and span.strip() and span.strip() in text
    ][:_ROWS_TO_JUDGE]
    if not telling:
        return False
    posts = Posts.cut(text for text, _ in telling)
    pairs = zip(posts, telling, strict=True)
    labelled = np.array([locate(tweet, span) for tweet, (_, span) in pairs])
    layout, words = Layout.of(posts.texts), word_ranges(posts)

    def exact(starts: Ints, ends: Ints) -> int:
        start, end = layout.spans(starts, ends)
        fits = (start.offset == labelled[:, :1]).any(1) & (end.offset == labelled[:, 1:]).any(1)
        return int(fits.sum())

    return exact(*shift(layout, *words)) > exact(*words)


def shifted_label_fit(posts: Posts, labelled: Ints) -> Floats:
    """As `label_fit`, where the best pair is the one that the shift turns into the label."""
    as_written = label_fit(posts, labelled)
    as_shifted = label_fit(posts, labelled, shift(Layout.of(posts.texts), *word_ranges(posts)))
    best = np.maximum(as_written * _UNSHIFTED_DISCOUNT, as_shifted)
    return best + _TIE_BREAK * (as_written - 1)  # type: ignore[no-any-return]


def repaired(texts: Sequence[str], ranges: Ints) -> Ints:
    """The whole-word character ranges [B, 2] that the shift turned into the labelled `ranges`."""
    posts, found = Posts.cut(texts), ranges.copy()
    short = np.flatnonzero((posts.lengths > 0) & (posts.lengths <= WINDOW_WORDS))
    for batch in batches_by_length(posts.lengths[short]):
        some = posts.take(rows := short[batch])
        fit = shifted_label_fit(some, ranges[rows])
        firsts, lasts = np.divmod(fit.reshape(len(rows), -1).argmax(1), fit.shape[2])
        # Where the shift doesn't explain a label, its last word may just be cut short.
        starts, ends = word_ranges(some)
        inside = ranges[rows, 1:] - starts
        mostly_inside = (ends > 0) & (inside >= np.maximum((ends - starts) / 2, _FEWEST_LETTERS))
        final = (mostly_inside * np.arange(starts.shape[1])).max(1)
        unexplained = fit.max((1, 2)) < _EXPLAINED
        lasts = np.where(unexplained, np.maximum(lasts, final), lasts)
        found[rows] = np.hstack(some.character_ranges(firsts[:, None], lasts[:, None]))
    return found
