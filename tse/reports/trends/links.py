"""The filters of the page's list of posts, which a link sets through the URL."""

from urllib.parse import urlencode

import pandas as pd

from tse.analysis.polarity import Scale

# By the names of the list's fields: group, label, topic, from, to, phrase and reason.
Filters = dict[str, str]


def during(start: pd.Timestamp, end: pd.Timestamp) -> Filters:
    """From `start` up to, but not including, `end`."""
    return {"from": f"{start:%Y-%m-%dT%H:%M}", "to": f"{end:%Y-%m-%dT%H:%M}"}


def in_period(period: pd.Period) -> Filters:
    return during(period.start_time, (period + 1).start_time)


def only(label: str, scale: Scale) -> str:
    """The value of the `label` filter that lists this label and no other.

    The name alone won't always do, as "negative" may stand for "very negative" too.
    """
    return label if scale.sides.get(label, [label]) == [label] else f"labelled {label}"


def label_filters(scale: Scale) -> dict[str, list[str]]:
    """Each value of the `label` filter, and the labels that it lists."""
    return scale.sides | {only(label, scale): [label] for label in scale.labels}


def url(filters: Filters) -> str:
    return "#" + urlencode(filters)
