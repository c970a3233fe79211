"""Sentiment labels, which may be any set of names."""

from collections.abc import Iterable, Sequence
from unicodedata import normalize

import numpy as np

from tse.arrays import Ints
from tse.errors import InputError

NEUTRAL = "neutral"
MAX_LABELS = 50


def clean_label(label: object) -> str:
    """One spelling for labels that look alike, as "Positive." and " positive" do."""
    return " ".join(normalize("NFKC", str(label)).split()).lower().rstrip(".")


def label_numbers(names: Iterable[str], labels: Sequence[str]) -> Ints:
    """Each name's place in `labels`, ignoring case and stray spaces."""
    numbers = {label: number for number, label in enumerate(labels)}
    try:
        return np.array([numbers[clean_label(name)] for name in names], np.int64)
    except KeyError as error:
        raise InputError(
            f"The sentiment {error} is not one of the model's: {', '.join(labels)}."
        ) from None
