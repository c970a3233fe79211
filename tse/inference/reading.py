"""Texts made ready for models, a bounded amount at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from tse.arrays import Floats, Ints
from tse.inputs.base import Featuriser
from tse.text.words import WINDOW_WORDS, Tweet

Item = TypeVar("Item")

_CHARACTERS_AT_ONCE = 400_000
_ITEMS_AT_ONCE = 4096
_BAG_WORDS = 16  # a larger bag of a long post's words would drown its one telling sentence


class Reading:
    """Texts cut into windows of words, and tokenised for each model."""

    def __init__(self, texts: Sequence[str], featurisers: Sequence[Featuriser]) -> None:
        size = _BAG_WORDS if all(each.reads == "bags" for each in featurisers) else WINDOW_WORDS
        windows = [Tweet.cut(text).windows(size) for text in texts]
        self.size = len(texts)
        self.windows = [window for each in windows for window in each]
        self.owners = np.repeat(np.arange(self.size), list(map(len, windows)))
        self.inputs = [featuriser(self.windows) for featuriser in featurisers]
        self.lengths: Ints = np.max([inputs.lengths for inputs in self.inputs], axis=0)

    def batch(self, rows: Ints) -> list[dict[str, Ints]]:
        return [inputs.batch(rows) for inputs in self.inputs]

    def strongest(self, strength: Floats, values: np.ndarray) -> np.ndarray:
        """For each text, the values of its window with the greatest strength."""
        order = np.lexsort((-strength, self.owners))
        owners, firsts = np.unique(self.owners[order], return_index=True)
        chosen = np.zeros((self.size, *values.shape[1:]), values.dtype)
        chosen[owners] = values[order[firsts]]
        return chosen


def in_parts(items: Iterable[Item], characters: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Lists large enough to fill batches, whose memory is bounded however long the posts are."""
    part, size = [], 0
    for item in items:
        part.append(item)
        size += characters(item)
        if size >= _CHARACTERS_AT_ONCE or len(part) == _ITEMS_AT_ONCE:
            yield part
            part, size = [], 0
    if part:
        yield part
