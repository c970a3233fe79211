"""Word clouds as positioned text, which the browser draws sharply and in any script."""

import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tse.arrays import Bools

# In cells of the grid on which words are placed.
_LARGEST, _SMALLEST = 40.0, 5.0
# In ems. The page stretches each word to the width assumed here, whatever its font.
_WIDTHS = dict.fromkeys("ijl'", 0.3) | dict.fromkeys("frt*", 0.42) | dict.fromkeys("mw", 0.9)
_ASCENT, _DESCENT = 0.8, 0.2


class PlacedWord(NamedTuple):
    word: str
    uses: int
    x: int
    baseline: float
    size: float
    width: float


def lay_out(counts: Sequence[tuple[str, int]], shape: Bools) -> list[PlacedWord]:
    """Put each word, commonest first, in the free place nearest the shape's centre."""
    taken = ~shape
    placed: list[PlacedWord] = []
    rows, columns = np.mgrid[: shape.shape[0], : shape.shape[1]]
    # Widened, since words are wide, and so that the middle fills before the sides.
    distance = np.hypot(rows - rows[shape].mean(), 0.7 * (columns - columns[shape].mean()))
    for (word, count), size in zip(counts, _sizes(counts, shape.sum()), strict=True):
        while size >= _SMALLEST:
            width = size * _ems(word)
            box = math.ceil(size * (_ASCENT + _DESCENT)), math.ceil(width + 1.5)
            if corner := _free_corner(taken, distance, *box):
                top, left = corner
                taken[top : top + box[0], left : left + box[1]] = True
                placed.append(PlacedWord(word, count, left, top + size * _ASCENT, size, width))
                break
            size *= 0.88
    return placed


def _sizes(counts: Sequence[tuple[str, int]], area: int) -> list[float]:
    """Font sizes at which the words about fill the area, however uneven their counts are."""
    weights = np.array([count for _, count in counts]) ** 0.85
    unit_area = weights**2 @ [_ems(word) for word, _ in counts]
    sizes = weights * math.sqrt(0.75 * area / (unit_area or 1))
    return list(map(float, sizes.clip(_SMALLEST, _LARGEST)))


def _ems(word: str) -> float:
    return sum(
        1.1 if unicodedata.east_asian_width(each) in "WF" else _WIDTHS.get(each, 0.6)
        for each in word
        if unicodedata.category(each) not in ("Mn", "Cf")
    )


def _free_corner(
    taken: Bools, distance: np.ndarray, height: int, width: int
) -> tuple[int, int] | None:
    """The top left of the most central free box. A summed-area table tests them all at once."""
    sums = np.pad(taken.cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0)))
    bands = sums[height:] - sums[:-height]
    tops, lefts = np.nonzero(bands[:, width:] == bands[:, :-width])
    if not len(tops):
        return None
    best = distance[tops + height // 2, lefts + width // 2].argmin()
    return int(tops[best]), int(lefts[best])
