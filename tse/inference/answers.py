"""Predictions as arrays, and the reasons why a post may get none."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from tse.arrays import Floats, Ints


class Skip(IntEnum):
    NONE = 0
    EMPTY = 1
    PLACEHOLDER = 2
    OTHER_LANGUAGE = 3
    NOT_MENTIONED = 4  # the name that it was asked about


_REASONS = {
    Skip.EMPTY: "with no text",
    Skip.PLACEHOLDER: "deleted or unavailable",
    Skip.OTHER_LANGUAGE: "not in English",
    Skip.NOT_MENTIONED: "without the name",
}


class Answers(NamedTuple):
    """A row for each post. One that was skipped has the label -1, and zeros."""

    probabilities: Floats  # [B, L]
    labels: Ints  # [B] the number of the given label, or else of the likeliest
    spans: Ints  # [B, 2] the character range that shows that label
    skipped: Ints  # [B] a `Skip`

    @classmethod
    def none(cls, skipped: Ints, labels: int) -> "Answers":
        """To be filled in, for a model with this many labels."""
        probabilities = np.zeros((len(skipped), labels), np.float32)
        return cls(
            probabilities, np.full(len(skipped), -1), np.zeros((len(skipped), 2), int), skipped
        )

    @classmethod
    def joined(cls, parts: Iterable["Answers"]) -> "Answers":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def skip_counts(skipped: Ints) -> dict[str, int]:
    """How many posts got no label for each reason that occurs, as in {"not in English": 3}."""
    counts = np.bincount(skipped, minlength=len(Skip)).tolist()
    return {reason: counts[skip] for skip, reason in _REASONS.items() if counts[skip]}
