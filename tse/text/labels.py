"""Sentiment labels, which may be any set of names."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from unicodedata import normalize

import numpy as np

from tse.arrays import Ints
from tse.errors import InputError

NEUTRAL = "neutral"
MAX_LABELS = 50
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def clean_label(label: object) -> str:
    """One spelling for labels that look alike, as "Positive." and " positive" do, or 4.0 and 4."""
    name = " ".join(normalize("NFKC", str(label)).split()).lower().rstrip(".")
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(name)) else name


def label_numbers(names: Iterable[str], labels: Sequence[str]) -> Ints:
    """Each name's place in `labels`, ignoring case and stray spaces."""
    numbers = {label: number for number, label in enumerate(labels)}
    try:
        return np.fromiter(map(cache(lambda name: numbers[clean_label(name)]), names), np.int64)
    except KeyError as error:
        raise InputError(
            f"The sentiment {error} is not one of the model's: {', '.join(labels)}."
        ) from None
