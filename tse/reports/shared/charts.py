"""The geometry of charts, in percentages so that they fit any screen without shrinking text."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

COLOURS = 6  # in the stylesheet, and so the most lines that a chart can tell apart
_MOST_STEPS = 5


class Point(NamedTuple):
    x: float
    y: float
    interval: tuple[float, float] | None = None
    note: str = ""  # shown on pointing at it, in place of its coordinates
    link: str = ""
    after_gap: bool = False  # so that no line joins it to the point before


class Series(NamedTuple):
    name: str
    points: Sequence[Point]
    joined: bool = True
    colour: int | None = None  # by default, its place among the series


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: dict[float, str]
    low: float
    high: float
    is_log: bool = False

    @classmethod
    def linear(cls, title: str, values: Iterable[float], *, percent: bool = False) -> Self:
        """From a round number below the values to one above them."""
        values = list(values)
        low, high = min(values), max(values)
        if math.isclose(low, high):
            low, high = low - 0.01, high + 0.01
        step = round_step((high - low) / _MOST_STEPS)
        # Rounded, or 0.3 / 0.1 falls just short of 3 and adds a tick.
        first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
        ticks = [number * step for number in range(first, last + 1)]
        digits = max(-math.floor(math.log10(step)) - 2 * percent, 0)
        names = [f"{tick:,.{digits}{'%' if percent else 'f'}}" for tick in ticks]
        return cls(title, dict(zip(ticks, names, strict=True)), ticks[0], ticks[-1])

    @classmethod
    def log(cls, title: str, values: Sequence[float]) -> Self:
        """A zero among the values belongs at `low`, which is then a step before the others."""
        first = math.floor(math.log10(min(filter(None, values))))
        last = math.ceil(math.log10(max(values)))
        step = math.ceil((last - first) / _MOST_STEPS)
        ticks = {10.0**power: f"{10.0**power:,g}" for power in range(first, last + 1, step)}
        if 0 in values:
            ticks = {10.0 ** (first - step): "0"} | ticks
        return cls(title, ticks, min(ticks), 10.0**last, is_log=True)

    @classmethod
    def named(cls, title: str, names: Sequence[str]) -> Self:
        """Categories, at 0, 1, 2 and so on."""
        return cls(title, dict(enumerate(names)), -0.5, len(names) - 0.5)

    def place(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 100."""
        if self.is_log:
            return round(100 * math.log(value / self.low, self.high / self.low), 2)
        return round(100 * (value - self.low) / (self.high - self.low), 2)


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    series: Sequence[Series]
    milestone: tuple[float, str] | None = None  # a place on the x axis, and its name

    @classmethod
    def fitted(
        cls, x: Axis, title: str, series: Sequence[Series], *, percent: bool = False
    ) -> Self:
        """With an upright axis that holds every point and its interval."""
        points = [point for each in series for point in each.points]
        heights = (y for point in points for y in (point.y, *(point.interval or ())))
        return cls(x, Axis.linear(title, heights, percent=percent), series)


def round_step(least: float) -> float:
    """The first of ..., 0.5, 1, 2, 5, 10, ... that is at least this large."""
    unit = 10.0 ** math.floor(math.log10(least))
    return next(factor * unit for factor in (1, 2, 5, 10) if factor * unit >= least * 0.999)
