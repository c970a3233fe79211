"""The filters of the page's list of posts, which a link sets through the URL."""

from urllib.parse import urlencode

import pandas as pd

# By the names of the list's fields: group, label, topic, from, to, phrase and reason.
Filters = dict[str, str]


def during(start: pd.Timestamp, end: pd.Timestamp) -> Filters:
    """From `start` up to, but not including, `end`."""
    return {"from": f"{start:%Y-%m-%dT%H:%M}", "to": f"{end:%Y-%m-%dT%H:%M}"}


def in_period(period: pd.Period) -> Filters:
    return during(period.start_time, (period + 1).start_time)


def url(filters: Filters) -> str:
    return "#" + urlencode(filters)
