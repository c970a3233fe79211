"""Reading a column of dates in any mix of spellings.

General parsers fill in missing parts from today and choose day or month cell by cell, which
misreads silently. Here a cell is a whole date or is unreadable.
"""

import re
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from tse.errors import InputError

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
_ORDERS = (DAY_FIRST, MONTH_FIRST)
_ADVICE = f"Give --date-order {DAY_FIRST} or --date-order {MONTH_FIRST}."
_YEARS = range(1900, 2100)
_UNIX_EPOCH, _EXCEL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:letters]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for letters in (3, 4, None)
}
# Hours east of UTC. The American names are read as email reads them. "IST" has three meanings.
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_ZONES |= {"jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}

_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?<!\d))(?P<hour>\d\d?)(?=:\d\d|\s?[ap]\.?m\b)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b\.?)?"
    rf"(?:\s?(?!(?:{'|'.join(_MONTHS)}|on|mon|tue|wed|thu|fri|sat|sun)\b)(?P<zone>z|[a-z]{{2,4}})\b)?"
    r"(?:\s?(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?\b)?"
    r"(?:\s?(?:\([a-z ]+\)|\[[a-z_/]+\]))?"  # as JavaScript and Java name the zone again
)
_PACKED = re.compile(r"^((?:19|20)\d{6})t?(\d\d)(\d\d)(\d\d)(?!\d)")
_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of|on|the)\b"
    r"|(?<=\d)(?:st|nd|rd|th)\b|[年月日]"
)
_PART = re.compile(r"\d+|[^\W\d]+")


class Dates(NamedTuple):
    times: "pd.Series[pd.Timestamp]"  # all on one clock, and NaT where blank or unreadable
    notes: list[str]  # how the order and the time zone were settled


class _Cell(NamedTuple):
    days: tuple[datetime | None, ...]  # read in each of `_ORDERS`
    clock: timedelta = timedelta()
    offset: timedelta | None = None
    unknown_zone: str = ""


_UNREADABLE = _Cell((None, None))


def read_dates(cells: "pd.Series[str]", order: str | None, source: str) -> Dates:
    """The times in `cells`, which are indexed by line. `order` is None to let the column decide."""
    texts = cells.tolist()
    read = {text: _cell(text) for text in dict.fromkeys(texts)}
    notes = []
    if telling := {text: cell for text, cell in read.items() if cell.days[0] != cell.days[1]}:
        order, reason = (order, "--date-order says") if order else _settle(telling, cells, source)
        notes.append(f"Dates in figures are read {order}, as {reason}.")
    which = _ORDERS.index(order or DAY_FIRST)

    dated = [cell for text in texts if (cell := read[text]).days[which]]
    offsets = Counter(cell.offset for cell in dated if cell.offset is not None)
    zone = max(offsets, key=offsets.__getitem__, default=timedelta())

    def time(cell: _Cell) -> datetime | None:
        day = cell.days[which]
        return day and day + cell.clock + (zone - (zone if cell.offset is None else cell.offset))

    times = pd.Series([time(read[text]) for text in texts], cells.index, dtype="datetime64[us]")
    return Dates(times, notes + _zone_notes(dated, offsets, zone))


def _settle(telling: dict[str, _Cell], cells: "pd.Series[str]", source: str) -> tuple[str, str]:
    """The one order that some date needs, and the date that shows it."""

    def cite(text: str) -> str:
        return f"{text.strip()!r} on line {(cells == text).idxmax()}"

    proofs: dict[str, str] = {}
    for text, cell in telling.items():
        if None in cell.days:
            proofs.setdefault(DAY_FIRST if cell.days[0] else MONTH_FIRST, text)
    if not proofs:
        example = cite(next(iter(telling)))
        raise InputError(f"{source}: {example} could be day-first or month-first. {_ADVICE}")
    if len(proofs) > 1:
        both = " but ".join(f"{cite(text)} is {order}" for order, text in proofs.items())
        raise InputError(f"{source}: {both}. {_ADVICE} Dates that don't fit count as unreadable.")
    order, text = proofs.popitem()
    return order, f"{cite(text)} must be"


def _zone_notes(dated: list[_Cell], offsets: Counter[timedelta], zone: timedelta) -> list[str]:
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
    if unknown := sorted({cell.unknown_zone.upper() for cell in dated} - {""}):
        notes.append(f"Unknown or ambiguous time zones are ignored: {', '.join(unknown[:5])}.")
    return notes


def _cell(text: str) -> _Cell:
    # A spreadsheet's apostrophe marks a cell as text.
    text = " ".join(text.lower().replace("−", "-").split()).removeprefix("'")
    text = _PACKED.sub(r"\1 \2:\3:\4", text)
    if (number := _NUMBER.fullmatch(text)) and (counted := _counted(number[1], number[2] or "0")):
        return counted
    if not (clock := _CLOCK.search(text)):
        return _Cell(_days(text))
    hour, minute, second = (int(part or 0) for part in clock.group("hour", "minute", "second"))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    if minute > 59 or second > 60 or (hour, minute, second) > (24, 0, 0):
        return _UNREADABLE
    offset, unknown = None, ""
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        offset *= int(f"{clock['sign']}1")
    elif clock["zone"] in _ZONES:
        offset = timedelta(hours=_ZONES[clock["zone"]])
    else:
        unknown = clock["zone"] or ""
    days = _days(f"{text[: clock.start()]} {text[clock.end() :]}")
    return _Cell(days, timedelta(0, 3600 * hour + 60 * minute + second), offset, unknown)


def _counted(whole: str, fraction: str) -> _Cell | None:
    """Excel's days, or Unix seconds, milliseconds or microseconds, told apart by length.

    Nanoseconds are left out, as a tweet's ID would pass for them.
    """
    if len(whole) == 5 and "25569" <= whole < "73051":  # 1970 to 2099
        clock = timedelta(seconds=round(float(f"0.{fraction}") * 86_400))
        return _Cell((_EXCEL_EPOCH + timedelta(int(whole)),) * 2, clock)
    if len(whole) in (10, 13, 16):
        time = _UNIX_EPOCH + timedelta(seconds=int(whole[:10]))
        return _Cell((time, time), offset=timedelta()) if time.year in _YEARS else None
    return None


@lru_cache(maxsize=1 << 14)
def _days(text: str) -> tuple[datetime | None, ...]:
    """A date without its clock, read day-first and month-first. A month stands for its first."""
    parts = _PART.findall(_FILLER.sub(" ", text))
    if len(parts) == 1 and len(packed := parts[0]) == 8:
        parts = [packed[:4], packed[4:6], packed[6:]]
    month = [str(_MONTHS[part]) for part in parts if part in _MONTHS]
    match month, [part for part in parts if part not in _MONTHS]:
        case [[name], [year]] | [[], [year, name]] if len(year) == 4:
            return (_day(year, name, "1"),) * 2
        case [], [name, year] if len(year) == 4:
            return (_day(year, name, "1"),) * 2
        case [[name], [year, day]] | [[], [year, name, day]] if len(year) == 4:
            return (_day(year, name, day),) * 2
        case [name], [day, year]:
            return (_day(year, name, day),) * 2
        case [], [first, second, year]:
            return _day(year, second, first), _day(year, first, second)
    return _UNREADABLE.days


def _day(year: str, month: str, day: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        number = datetime.strptime(year, "%y").year if len(year) == 2 else int(year)
        if number in _YEARS:
            return datetime(number, int(month), int(day))
    return None
