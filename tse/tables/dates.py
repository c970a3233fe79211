"""Reading a column of dates in any mix of spellings.

dateutil reads each cell. Left to itself, it would fill in missing parts from today and choose day
or month cell by cell. Here a cell is a whole date or is unreadable, and a column has one order.
"""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple

import pandas as pd
from dateutil import parser

from tse.errors import InputError

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = ("day-first", "month-first", "year-first")
_YEARS = range(1900, 2100)
_UNIX_EPOCH, _EXCEL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
# Hours east of UTC. The American names are read as email reads them. "IST" has three meanings.
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES |= {"jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}

_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_FIGURES = re.compile(r"(?<![\d:])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_MINUTES = re.compile(r"(?<![\d:+-])(\d\d?):([0-5]\d)(?::([0-5]\d|60)(?:[.,]\d+)?)?")
# What dateutil refuses, and "GMT" before an offset, which it would read backwards.
_NOISE = re.compile(
    r"[·年月日]|\bTHE\b|(?<=\s)-(?=\s)|\([A-Z ]+\)|\[[A-Z_/]+\]|(?:GMT|UTC)(?= ?[+-]\d)"
)


class Dates(NamedTuple):
    times: "pd.Series[pd.Timestamp]"  # all on one clock, and NaT where blank or unreadable
    notes: list[str]  # how the order and the time zone were settled
    offset: timedelta | None = None  # of that clock from UTC, if the file says


class _Time(NamedTuple):
    clock: datetime  # as written
    offset: timedelta | None = None
    unknown_zone: str = ""


_Readings = tuple[_Time | None, ...]  # of one cell, in each of `ORDERS`


def read_dates(cells: "pd.Series[str]", order: str | None, source: str) -> Dates:
    """The times in `cells`, which are indexed by line. `order` is None to let the column decide."""
    texts = cells.tolist()
    read = {text: _readings(text) for text in dict.fromkeys(texts)}
    notes = []
    if telling := {text: each for text, each in read.items() if each.count(each[0]) < len(each)}:
        order, reason = (order, "--date-order says") if order else _settle(telling, cells, source)
        notes.append(f"Dates in figures are read {order}, as {reason}.")
    which = ORDERS.index(order or DAY_FIRST)

    times = [read[text][which] for text in texts]
    dated = list(filter(None, times))
    offsets = Counter(time.offset for time in dated if time.offset is not None)
    zone = max(offsets, key=offsets.__getitem__, default=timedelta())
    clocks = [t and (t.clock if t.offset is None else t.clock + (zone - t.offset)) for t in times]
    return Dates(
        pd.Series(clocks, cells.index, dtype="datetime64[us]"),
        notes + _zone_notes(dated, offsets, zone),
        zone if offsets else None,
    )


def _settle(telling: dict[str, _Readings], cells: "pd.Series[str]", source: str) -> tuple[str, str]:
    """The one order that fits every date, and the date that shows it."""

    def cite(text: str) -> str:
        return f"{text.strip()!r} on line {(cells == text).idxmax()}"

    def advice(orders: list[str]) -> str:
        return f"Give {' or '.join(f'--date-order {order}' for order in orders)}."

    left, proof = list(ORDERS), next(iter(telling))
    for text, readings in telling.items():
        fitting = [order for order, time in zip(ORDERS, readings, strict=True) if time]
        if not (shared := [order for order in left if order in fitting]):
            raise InputError(
                f"{source}: {cite(proof)} is {' or '.join(left)} but {cite(text)} is "
                f"{' or '.join(fitting)}. {advice(left + fitting)} Dates that don't fit count as "
                "unreadable."
            )
        if shared != left:
            left, proof = shared, text
    for text, readings in telling.items():
        if len({readings[ORDERS.index(order)] for order in left}) > 1:
            raise InputError(f"{source}: {cite(text)} could be {' or '.join(left)}. {advice(left)}")
    return left[0], f"{cite(proof)} must be" if len(left) == 1 else "the other order gives the same"


def _zone_notes(dated: list[_Time], offsets: Counter[timedelta], zone: timedelta) -> list[str]:
    hours, minutes = divmod(abs(zone) // timedelta(minutes=1), 60)
    name = f"UTC{'-' if zone < timedelta() else '+'}{hours:02}:{minutes:02}" if zone else "UTC"
    if not offsets:
        notes = ["Times are taken as written, with no time zone."]
    elif len(offsets) == 1:
        notes = [f"Times are in {name}, as in the file."]
    else:
        notes = [f"Times are converted to {name}, the commonest of the file's time zones."]
    if offsets and (bare := len(dated) - offsets.total()):
        notes.append(f"Those with no time zone ({bare:,}) are taken as written.")
    if unknown := sorted({time.unknown_zone for time in dated} - {""}):
        notes.append(f"Unknown or ambiguous time zones are ignored: {', '.join(unknown[:5])}.")
    return notes


def _readings(text: str) -> _Readings:
    # A spreadsheet's apostrophe marks a cell as text.
    text = " ".join(text.upper().replace("−", "-").split()).removeprefix("'")
    if (number := _NUMBER.fullmatch(text)) and len(number[1]) not in (8, 14):  # 20181024
        return (_counted(number[1], number[2] or "0"),) * len(ORDERS)
    if len(text) > 100:  # no date, and slow to refuse
        return (None,) * len(ORDERS)
    if _ISO.match(text):
        with suppress(ValueError):
            return (_plausible(datetime.fromisoformat(text)),) * len(ORDERS)

    # dateutil is slow, so it sees each hour once, and the minutes are added afterwards.
    past = timedelta()
    if clock := _MINUTES.search(text):
        past = timedelta(minutes=int(clock[2]), seconds=int(clock[3] or 0))
        text = f"{text[: clock.start()]}{clock[1]}:00{text[clock.end() :]}"
    return tuple(
        t and _Time(t.clock + past, t.offset, t.unknown_zone) for t in _in_each_order(text)
    )


@lru_cache(maxsize=1 << 16)
def _in_each_order(text: str) -> _Readings:
    text = _NOISE.sub(" ", text)
    if not (found := _FIGURES.search(text)):
        return (_parsed(text),) * len(ORDERS)

    def reading(year: str, month: str, day: str) -> _Time | None:
        with suppress(ValueError):
            date = datetime.strptime(
                f"{year} {month} {day}", "%Y %m %d" if year[2:] else "%y %m %d"
            )
            return _parsed(f"{text[: found.start()]} {date:%Y-%m-%d}{text[found.end() :]}")
        return None

    one, two, three = found.group(1, 3, 4)
    return reading(three, two, one), reading(three, one, two), reading(one, two, three)


def _parsed(text: str) -> _Time | None:
    """None unless the text has a year and a month of its own. A month stands for its first day."""
    unknown = []

    def zone(name: str | None, seconds: int | None) -> timezone | None:
        if seconds is None and name and name.lower() in _ZONES:
            seconds = 3600 * _ZONES[name.lower()]
        elif seconds is None and name:
            unknown.append(name)
        return None if seconds is None else timezone(timedelta(seconds=seconds))

    try:
        one, other = (
            parser.parse(text, default=default, tzinfos=zone)
            for default in (datetime(1904, 1, 1), datetime(1908, 3, 1))
        )
    except (ValueError, ArithmeticError):
        return None
    time = _plausible(one) if one == other else None
    return time and time._replace(unknown_zone="".join(unknown[:1]))


def _plausible(time: datetime) -> _Time | None:
    clock = time.replace(tzinfo=None, microsecond=0)
    return _Time(clock, time.utcoffset()) if time.year in _YEARS else None


def _counted(whole: str, fraction: str) -> _Time | None:
    """Excel's days, or Unix seconds, milliseconds or microseconds, told apart by length.

    Nanoseconds are left out, as a tweet's ID would pass for them.
    """
    if len(whole) == 5 and "25569" <= whole < "73051":  # 1970 to 2099
        clock = timedelta(seconds=round(float(f"0.{fraction}") * 86_400))
        return _Time(_EXCEL_EPOCH + timedelta(int(whole)) + clock)
    if len(whole) in (10, 13, 16):
        time = _UNIX_EPOCH + timedelta(seconds=int(whole[:10]))
        return _Time(time, timedelta()) if time.year in _YEARS else None
    return None
