"""Traits of a tweet, or of the answer to it, that go with errors."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tse.analysis.vocabulary import is_negation
from tse.arrays import Bools
from tse.text.labels import NEUTRAL
from tse.text.normalise import normalise, spellings
from tse.text.words import split_words

_CLOSE_CALL = 0.2


class Cause(NamedTuple):
    name: str
    meaning: str
    rows: Bools
    only_errors: bool = False  # so that its error rate says nothing


def find_causes(table: pd.DataFrame, labels: list[str]) -> list[Cause]:
    """Those that apply to these predictions. A row may have several, or none."""
    stretched, negated = _wording(table.text)
    ranked = np.sort(table[[f"p_{label}" for label in labels]].to_numpy(), axis=1)
    causes = [
        Cause("Stretched words", "a letter three times in a row, as in “sooo”", stretched),
        Cause("Negation", "“not”, “never”, “don't” and the like", negated),
        Cause(
            "Low confidence",
            f"the two likeliest labels are within {_CLOSE_CALL}",
            ranked[:, -1] - ranked[:, -2] < _CLOSE_CALL,
        ),
    ]
    if "unknown_words" in table:
        unknown = (table.unknown_words > 0).to_numpy()
        causes.insert(0, Cause("Unknown words", "a word that no training tweet has", unknown))
    if NEUTRAL in labels:
        crossed = ((table.sentiment == NEUTRAL) != (table.label == NEUTRAL)) & (table.label != "")
        meaning = "neutral taken for a sentiment, or the reverse"
        causes.append(Cause("Neutral against not", meaning, crossed.to_numpy(), only_errors=True))
    return causes


def _wording(texts: "pd.Series[str]") -> tuple[Bools, Bools]:
    """Which texts have a stretched word, and which a negation."""
    seen: set[str] = set()
    stretched: set[str] = set()
    negating: set[str] = set()
    found = np.zeros((2, len(texts)), bool)
    for row, text in enumerate(texts):
        words = set(split_words(text))
        for word in words - seen:  # each distinct word is judged once
            seen.add(word)
            if word[0].isalpha() and len(spellings(word)) > 1:
                stretched.add(word)
            if is_negation(normalise(word)):
                negating.add(word)
        found[:, row] = bool(words & stretched), bool(words & negating)
    return found[0], found[1]
