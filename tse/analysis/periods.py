"""Cutting a stretch of time into few enough hours, days, weeks, months or years to chart."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from tse.errors import InputError
from tse.tables.columns import find_column
from tse.tables.dates import Dates, read_dates

_MOST_PERIODS = 40


class Times(NamedTuple):
    cells: "pd.Series[str]"
    dates: Dates


def read_times(table: pd.DataFrame, column: str, order: str | None, source: Path) -> Times:
    cells = table[find_column(table, [], chosen=column, option="--time", source=source)]
    dates = read_dates(cells, order, str(source))
    if dates.times.isna().all():
        example = next((f", only text like {each[:40]!r}" for each in cells if each.strip()), "")
        raise InputError(f"{source} has no dates in {column!r}{example}. Is --time right?")
    return Times(cells, dates)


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

    @classmethod
    def of(cls, times: "pd.Series[pd.Timestamp]") -> Self:
        """Over `times`, without the far outliers that placeholders and typing slips make."""
        tail = round(0.02 * len(times))
        low, high = times.sort_values().iloc[[tail, -1 - tail]]
        margin = max(2 * (high - low), pd.Timedelta(days=30))
        times = times[times.between(low - margin, high + margin)]
        # No finer than the file, in which a bare day is its midnight and a bare month its first.
        units = [_HOUR, DAY, _WEEK, _MONTH, _QUARTER, _YEAR]
        if (times == times.dt.normalize()).mean() > 0.1:
            units = units[3:] if (times.dt.day == 1).all() and times.nunique() > 1 else units[1:]
        for unit in units:
            first, last = (time.to_period(unit.frequency) for time in (times.min(), times.max()))
            if last.ordinal - first.ordinal < _MOST_PERIODS:
                break
        return cls(unit, pd.period_range(first, last), DAY in units[: units.index(unit)])

    def place(self, times: "pd.Series[pd.Timestamp]") -> "pd.Series[int]":
        """Each time's period by number, or -1."""
        periods = pd.Index(times.dt.to_period(self.unit.frequency))
        return pd.Series(self.periods.get_indexer(periods), times.index)

    @property
    def names(self) -> list[str]:
        return [self.unit.say(period, short=True) for period in self.periods]
