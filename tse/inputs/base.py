"""What training and inference need from any way of turning posts into arrays."""

from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, Protocol, Self

import numpy as np

from tse.arrays import Ints
from tse.text.posts import Posts


class Inputs(Protocol):
    """Posts, tokenised once."""

    @property
    def lengths(self) -> Ints:
        """Each post's cost, by which batches are grouped."""

    def batch(self, rows: Ints) -> dict[str, Ints]:
        """Padded arrays, named after the arguments of the network's `forward`."""


class Featuriser(Protocol):
    reads: ClassVar[str]  # its name in an exported model's card

    def __call__(self, posts: Posts) -> Inputs: ...

    def use_one_core(self) -> None:
        """Start no threads from now on. Most never do."""
        return

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...


def batches_by_length(lengths: Ints, positions: int = 4096, *, pad: bool = True) -> Iterator[Ints]:
    """Row numbers in batches of similar length, or of equal length, each within `positions`."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        longest = lengths[order[0]]
        rows = order[: max(positions // longest, 1)]
        rows = rows[lengths[rows] >= (longest // 2 if pad else longest)]
        yield rows
        order = order[len(rows) :]
