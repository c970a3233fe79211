"""Cutting a stretch of time into few enough hours, days, weeks, months or years to chart."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import pandas as pd

from tse.arrays import Ints
from tse.errors import InputError
from tse.tables.dates import Dates, read_dates
from tse.tables.frames import Posts

_MOST_PERIODS = 40
_MOST_STRAYS, _LEAST_GAP = 0.02, pd.Timedelta(days=180)


class Times(NamedTuple):
    cells: "pd.Series[str]"
    dates: Dates


def read_times(posts: Posts, column: str, order: str | None) -> Times:
    cells, source = posts.field(column, "--time"), posts.source
    dates = read_dates(cells, order, source)
    if dates.times.isna().all():
        example = next((f", only text like {each[:40]!r}" for each in cells if each.strip()), "")
        raise InputError(f"{source} has no dates in {column!r}{example}. Is --time right?")
    return Times(cells, dates)


def say_stretch(start: pd.Timestamp, end: pd.Timestamp) -> str:
    """From `start` up to `end`, as in "Sun 22 Feb 2015, 06:00 to 18:00"."""

    def day(time: pd.Timestamp) -> str:
        return f"{time:%a} {time.day} {time:%b %Y}"

    first, last = day(start), day(end - pd.Timedelta(seconds=1))
    if start.hour == end.hour == 0:
        return first if first == last else f"{first} to {last}"
    if first == last:
        return f"{first}, {start:%H:%M} to {end.hour or 24:02}:00"
    return f"{first}, {start:%H:%M} to {day(end)}, {end:%H:%M}"


class Unit(NamedTuple):
    name: str
    frequency: str
    short: str  # formats of a period's start
    full: str

    def say(self, period: pd.Period, *, short: bool = False) -> str:
        start = period.start_time
        return (self.short if short else self.full).format(t=start, q=start.quarter)


_HOUR = Unit("hour", "h", "{t:%a %H}h", "the hour from {t:%H:%M} on {t.day} {t:%b %Y}")
DAY = Unit("day", "D", "{t.day} {t:%b}", "{t:%A} {t.day} {t:%B %Y}")
_WEEK = Unit("week", "W", "{t.day} {t:%b}", "the week from {t.day} {t:%B %Y}")
_MONTH = Unit("month", "M", "{t:%b %Y}", "{t:%B %Y}")
_QUARTER = Unit("quarter", "Q", "Q{q} {t:%Y}", "Q{q} {t:%Y}")
_YEAR = Unit("year", "Y", "{t:%Y}", "{t:%Y}")


@dataclass(frozen=True)
class Timeline:
    unit: Unit
    periods: pd.PeriodIndex
    hides_days: bool  # the file tells days apart, but the periods are longer
    step: pd.Timedelta  # an hour, or a day if the file has no times of day

    @classmethod
    def of(cls, times: "pd.Series[pd.Timestamp]") -> Self:
        """Over `times`, without the far outliers that placeholders and typing slips make."""
        times = _without_strays(times)
        # No finer than the file, in which a bare day is its midnight and a bare month its first.
        units = [_HOUR, DAY, _WEEK, _MONTH, _QUARTER, _YEAR]
        if (times == times.dt.normalize()).mean() > 0.1:
            units = units[3:] if (times.dt.day == 1).all() and times.nunique() > 1 else units[1:]
        for unit in units:
            first, last = (time.to_period(unit.frequency) for time in (times.min(), times.max()))
            if last.ordinal - first.ordinal < _MOST_PERIODS:
                break
        step = pd.Timedelta(hours=1 if _HOUR in units else 24)
        return cls(unit, pd.period_range(first, last), DAY in units[: units.index(unit)], step)

    def place(self, times: "pd.Series[pd.Timestamp]") -> Ints:
        """Each time's period by number, or -1."""
        periods = pd.Index(times.dt.to_period(self.unit.frequency))
        return self.periods.get_indexer(periods)

    @cached_property
    def names(self) -> list[str]:
        return [self.unit.say(period, short=True) for period in self.periods]


def _without_strays(times: "pd.Series[pd.Timestamp]") -> "pd.Series[pd.Timestamp]":
    """Strays are few, and lie beyond a gap that is long even beside the span of the rest."""
    ordered = times.sort_values().reset_index(drop=True)
    tail = round(_MOST_STRAYS * len(ordered))
    first, last = tail, len(ordered) - 1 - tail
    longest = max(2 * (ordered[last] - ordered[first]), _LEAST_GAP)
    stretch = (ordered.diff() > longest).cumsum()
    return ordered[stretch == stretch[first]]
