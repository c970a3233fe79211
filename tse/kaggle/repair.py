"""Recognising shifted labels, and recovering the words that their annotators chose."""

from collections.abc import Iterable, Sequence

import numpy as np

from tse.arrays import Ints
from tse.inputs.base import batches_by_length
from tse.text.align import label_fit, labels_are_shifted, locate
from tse.text.words import WINDOW_WORDS, Tweet

_ROWS_TO_JUDGE = 2000


def looks_shifted(texts: Iterable[str], spans: Iterable[str]) -> bool:
    """Whether more of these labelled spans sit on shifted word boundaries than on true ones."""
    telling = [
        (text, span)
        for text, span in zip(texts, spans, strict=True)
        if "  " in text and span.strip() and span.strip() in text
    ][:_ROWS_TO_JUDGE]
    tweets = [Tweet.cut(text) for text, _ in telling]
    ranges = [locate(tweet, span) for tweet, (_, span) in zip(tweets, telling, strict=True)]
    return bool(tweets) and labels_are_shifted(tweets, np.array(ranges))


def repaired(texts: Sequence[str], ranges: Ints) -> Ints:
    """The whole-word character ranges [B, 2] that the shift turned into the labelled `ranges`."""
    tweets = [Tweet.cut(text) for text in texts]
    short = np.flatnonzero([0 < len(tweet) <= WINDOW_WORDS for tweet in tweets])
    found = ranges.copy()
    for batch in batches_by_length(np.array([len(tweets[row]) for row in short])):
        rows = short[batch]
        fit = label_fit([tweets[row] for row in rows], ranges[rows], shifted=True)
        firsts, lasts = np.divmod(fit.reshape(len(rows), -1).argmax(1), fit.shape[2])
        for row, first, last in zip(rows, firsts, lasts, strict=True):
            found[row] = tweets[row].starts[first], tweets[row].ends[last]
    return found
