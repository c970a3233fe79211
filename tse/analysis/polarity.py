"""Which of a file's labels are the unhappy ones, whatever it calls them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import regex

from tse.text.labels import NEUTRAL

NEGATIVE, POSITIVE = "negative", "positive"
_NAMES = {
    NEGATIVE: r"neg(ative)?|bad|angry|anger|sad(ness)?|unhappy|disgust|fear|-[1-9]\d*(\.0)?",
    NEUTRAL: r"neu(tral)?",
    POSITIVE: r"pos(itive)?|good|happy|happiness|joy|love|optimism",
}
_DEGREE = r"(?:(very|extremely|strongly|somewhat|slightly|mildly|weakly)[ _-]?)?"
_STRONG = ("very", "extremely", "strongly")
_NUMBER = regex.compile(r"(?:label_)?([+-]?\d+(?:\.\d+)?)(?: stars?)?")


def polarity(label: str) -> str | None:
    """The usual sentiment that a label such as "very negative" or "joy" is a kind of."""
    kinds = (
        kind for kind, names in _NAMES.items() if regex.fullmatch(f"{_DEGREE}({names})", label)
    )
    return next(kinds, None)


class Scale(NamedTuple):
    """A file's labels from worst to best, and those whose share the report follows."""

    labels: list[str]
    followed: list[str]
    is_negative: bool  # or else the names don't tell

    @classmethod
    def of(cls, commonest_first: Sequence[str]) -> Self:
        labels = sorted(commonest_first, key=_place)
        if negative := [label for label in labels if polarity(label) == NEGATIVE]:
            return cls(labels, negative, is_negative=True)
        # The lowest number, or the commonest name.
        followed = next((label for label in labels if polarity(label) != NEUTRAL), labels[0])
        return cls(labels, [followed], is_negative=False)

    @property
    def name(self) -> str:
        """What the followed tweets are, as in "60% are negative"."""
        if self.is_negative:
            return NEGATIVE
        return self.followed[0] if polarity(self.followed[0]) else f"labelled {self.followed[0]}"

    @property
    def sides(self) -> dict[str, list[str]]:
        """The labels whose reasons are listed together. A neutral tweet gives no reason."""
        sides = {self.name: self.followed}
        for label in self.labels:
            if label not in self.followed and (kind := polarity(label)) != NEUTRAL:
                sides.setdefault(kind or f"labelled {label}", []).append(label)
        return sides


def _place(label: str) -> float:
    if number := _NUMBER.fullmatch(label):
        return float(number[1])
    sign = {NEGATIVE: -1, POSITIVE: 1}.get(polarity(label) or NEUTRAL, 0)
    return sign * (2 if label.startswith(_STRONG) else 1)
