"""Which of a file's labels are the unhappy ones, whatever it calls them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import regex

from tse.errors import InputError
from tse.text.labels import NEUTRAL

NEGATIVE, POSITIVE = "negative", "positive"
_NAMES = {
    NEGATIVE: r"neg(ative)?|bad|angry|anger|sad(ness)?|unhappy|disgust(ed)?|fear(ful)?|afraid|"
    r"hate(ful)?|worr(y|ied)|anxi(ety|ous)|frustrat(ed|ion)|annoy(ed|ance)|disappoint(ed|ment)|"
    r"dis(satisfied|approval)|upset|grief|pessimism|complaint|detractor|-[1-9]\d*(\.0)?",
    NEUTRAL: r"neu(tral)?",
    POSITIVE: r"pos(itive)?|good|happy|happiness|joy|love|optimism|fun|enthusiasm|relief|"
    r"excite(d|ment)|gratitude|admiration|amusement|approval|satisfied|praise|promoter",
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
    def of(cls, commonest_first: Sequence[str], negative: Sequence[str] = ()) -> Self:
        """Follow the labels in `negative`, or else those whose names say that they are."""
        labels = sorted(commonest_first, key=lambda label: (label not in negative, _place(label)))
        if unknown := [label for label in negative if label not in labels]:
            raise InputError(
                f"--negative names {unknown[0]!r}, but the labels are {', '.join(labels)}."
            )
        if negative := negative or [label for label in labels if polarity(label) == NEGATIVE]:
            return cls(labels, list(negative), is_negative=True)
        if all(map(polarity, labels)):  # everyone is content
            return cls([NEGATIVE, *labels], [NEGATIVE], is_negative=True)
        # The lowest number, or the commonest name.
        followed = next((label for label in labels if polarity(label) != NEUTRAL), labels[0])
        return cls(labels, [followed], is_negative=False)

    @property
    def name(self) -> str:
        """What the followed posts are, as in "60% are negative"."""
        return NEGATIVE if self.is_negative else f"labelled {self.followed[0]}"

    @property
    def explanation(self) -> str | None:
        """Which labels are followed, unless that goes without saying."""
        others = [label for label in self.labels if label not in self.followed]
        if not self.is_negative:
            return (
                f"No label is called negative, so this follows the posts that are {self.name}. "
                "Choose others with --negative."
            )
        if self.followed == [NEGATIVE] and set(others) <= {NEUTRAL, POSITIVE}:
            return None
        rest = f" Not counted: {', '.join(others)}." if others else ""
        return f"Counted as negative: {', '.join(self.followed)}.{rest} --negative sets them."

    @property
    def sides(self) -> dict[str, list[str]]:
        """The labels whose reasons are listed together. A neutral post gives no reason."""
        sides = {self.name: self.followed}
        for label in self.labels:
            if label not in self.followed and (kind := polarity(label)) != NEUTRAL:
                name = POSITIVE if kind == POSITIVE else f"labelled {label}"
                sides.setdefault(name, []).append(label)
        return sides


def _place(label: str) -> float:
    """A sort key that puts the worst label first."""
    if number := _NUMBER.fullmatch(label):
        return float(number[1])
    sign = {NEGATIVE: -1, POSITIVE: 1}.get(polarity(label) or NEUTRAL, 0)
    return sign * (2 if label.startswith(_STRONG) else 1)
