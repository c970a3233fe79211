"""Training batches of similar length, in an order that can be shared out and resumed."""

import math
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import numpy as np

from tse.arrays import Floats, Ints

Batch = TypeVar("Batch")


class BucketedBatches(Generic[Batch]):
    """An epoch's batches depend only on the seed and the epoch, so a position is all the state.

    It replaces a DataLoader: the posts are already arrays, and workers would only add cost.
    """

    def __init__(
        self,
        collate: Callable[[Ints], Batch],
        lengths: Ints,
        *,
        batch_size: int,
        seed: int,
        current_epoch: Callable[[], int],
        repeats: Floats | None = None,
        rank: int = 0,
        world_size: int = 1,
    ) -> None:
        self.collate, self.lengths, self.batch_size, self.seed = collate, lengths, batch_size, seed
        self.current_epoch, self.rank, self.world_size = current_epoch, rank, world_size
        self.repeats = np.ones(len(lengths)) if repeats is None else repeats
        self.size = max(round(self.repeats.sum()), 1)
        self.epoch, self.served = 0, 0

    def __len__(self) -> int:
        return math.ceil(self.size / (self.batch_size * self.world_size))

    def __iter__(self) -> Iterator[Batch]:
        if self.epoch != self.current_epoch():
            self.epoch, self.served = self.current_epoch(), 0
        for rows in self._plan()[self.served :]:
            self.served += 1
            yield self.collate(rows)

    def _plan(self) -> list[Ints]:
        random = np.random.default_rng([self.seed, self.epoch])
        shuffled = random.permutation(len(self.lengths))
        # Evenly spaced draws show each row its share of times, rounded up or down.
        edges = self.repeats[shuffled].cumsum()
        shuffled = shuffled[
            edges.searchsorted((np.arange(self.size) + 0.5) * edges[-1] / self.size)
        ]
        if self.repeats.max() > 1:  # or a row's copies would share a batch
            shuffled = random.permutation(shuffled)
        steps = np.array_split(shuffled[self.lengths[shuffled].argsort(kind="stable")], len(self))
        # The ranks split each step's posts, so none waits for another's longer batch.
        shares = [step[self.rank % len(step) :: self.world_size] for step in steps]
        return [shares[number] for number in random.permutation(len(shares))]

    def state_dict(self) -> dict[str, int]:
        return {"epoch": self.epoch, "served": self.served}

    def load_state_dict(self, state: dict[str, int]) -> None:
        self.epoch, self.served = state["epoch"], state["served"]
