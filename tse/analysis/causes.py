"""Traits of a post, or of the answer to it, that go with errors."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tse.analysis.vocabulary import is_negation
from tse.arrays import Bools, Floats
from tse.text.labels import NEUTRAL
from tse.text.normalise import normalise, spellings
from tse.text.posts import Posts

_CLOSEST_SHARE = 0.2
_POSTS_AT_ONCE = 50_000


class ErrorCause(NamedTuple):
    name: str
    meaning: str
    rows: Bools
    only_errors: bool = False  # so that its error rate says nothing


def find_causes(table: pd.DataFrame, labels: list[str]) -> list[ErrorCause]:
    """The traits to look for in a table of predictions, each with the rows that have it."""
    stretched, negated = _wording(table.text)
    causes = [
        ErrorCause("Stretched words", "a letter three times in a row, as in “sooo”", stretched),
        ErrorCause("Negation", "“not”, “never”, “don't” and the like", negated),
        ErrorCause(
            "Low confidence",
            f"the {_CLOSEST_SHARE:.0%} of posts whose two likeliest labels are closest",
            _close_calls(table[[f"p_{label}" for label in labels]].to_numpy()),
        ),
    ]
    if "unknown_words" in table:
        unknown = (table.unknown_words > 0).to_numpy()
        causes.insert(0, ErrorCause("Unknown words", "a word that no training post has", unknown))
    if NEUTRAL in labels:
        crossed = ((table.sentiment == NEUTRAL) != (table.label == NEUTRAL)) & (table.label != "")
        meaning = "neutral taken for a sentiment, or the reverse"
        causes.append(
            ErrorCause("Neutral against not", meaning, crossed.to_numpy(), only_errors=True)
        )
    return causes


def _close_calls(probabilities: Floats) -> Bools:
    """Which rows have the smallest margins between their two likeliest labels."""
    # By rank, since some classifiers, such as AdaBoost, give every post nearly even odds.
    ranked = np.sort(probabilities, axis=1)
    margins = pd.Series(ranked[:, -1] - ranked[:, -2]).where(ranked[:, -1] > 0)
    return (margins.rank(method="max", pct=True) <= _CLOSEST_SHARE).to_numpy()


def _wording(texts: "pd.Series[str]") -> Bools:
    """[2, B]: which texts have a stretched word, and which a negation."""
    found = []
    for first in range(0, len(texts), _POSTS_AT_ONCE):
        posts = Posts.cut(texts.iloc[first : first + _POSTS_AT_ONCE].tolist())
        stretched = [word[0].isalpha() and len(spellings(word)) > 1 for word in posts.vocabulary]
        negating = [is_negation(normalise(word)) for word in posts.vocabulary]
        found.append([_any_word(posts, stretched), _any_word(posts, negating)])
    return np.hstack(found)


def _any_word(posts: Posts, in_vocabulary: list[bool]) -> Bools:
    return posts.words.with_values(np.array(in_vocabulary, int)[posts.words.values]).sums() > 0
