"""What training and inference need from any way of turning tweets into arrays."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from tse.arrays import Ints
from tse.text.words import Tweet


class Inputs(Protocol):
    """Tweets, tokenised once."""

    @property
    def lengths(self) -> Ints:
        """Each tweet's cost, by which batches are grouped."""

    def batch(self, rows: Ints) -> dict[str, Ints]:
        """Padded arrays, named after the arguments of the network's `forward`."""


class Featuriser(Protocol):
    def __call__(self, tweets: Sequence[Tweet]) -> Inputs: ...

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...


def batches_by_length(lengths: Ints, positions: int = 2048) -> Iterator[Ints]:
    """Row numbers in batches of similar length, each of at most `positions` when padded."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = max(positions // lengths[order[0]], 1)
        yield order[:size]
        order = order[size:]
