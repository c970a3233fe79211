"""The page on how people feel, over time and by group, and why."""

import math
from collections.abc import Mapping

import pandas as pd

from tse.analysis.periods import Timeline
from tse.analysis.trends import Trends
from tse.reports.shared.charts import Axis, Chart, Point, Series
from tse.reports.shared.render import label_colours, render
from tse.reports.trends.headline import Finding
from tse.runs.intervals import Share

_MOST_LINES = 6  # as many as there are colours and markers
_FEW_TWEETS, _MOST_TICKS = 10, 5


def trends_report(name: str, trends: Trends, findings: list[Finding]) -> str:
    colours = label_colours(trends.scale.labels)
    return render(
        "trends/page.html",
        name=name,
        trends=trends,
        findings=findings,
        colours=colours,
        over_time=trends.timeline and _over_time(trends, trends.timeline, colours),
    )


def _over_time(trends: Trends, timeline: Timeline, colours: dict[str, int]) -> dict[str, object]:
    scale, names = trends.scale, timeline.names
    axis = _time_axis(timeline)
    dated = trends.rows[trends.rows.period >= 0]
    counts = pd.crosstab(dated.period, dated.label).reindex(
        index=range(len(names)), columns=scale.labels, fill_value=0
    )
    sizes = counts.sum(axis=1)
    # A share of two tweets swings from 0 to 100% and draws the eye. A small file has no others.
    least = _FEW_TWEETS if sizes[sizes > 0].median() >= 2 * _FEW_TWEETS else 1

    def line(name: str, shares: Mapping[int, Share], label: str) -> Series:
        points = [_point(at, each, names[at]) for at, each in shares.items() if each.size >= least]
        return Series(name, points, colour=colours[label])

    largest = counts.sum().nlargest(_MOST_LINES).index
    lines = [
        line(label, dict(enumerate(map(Share, counts[label], sizes))), label)
        for label in scale.labels
        if label in largest
    ]
    # One scale for every group's chart, so that they can be compared by eye.
    shared = Axis.linear(f"Share {scale.name}", [0, 1], percent=True)
    return {
        "first": dated.time.min(),
        "last": dated.time.max(),
        "least": least,
        "axis": axis,
        "counts": counts.to_dict("records"),
        "volume": Axis.linear("Tweets", [0, max(sizes.max(), 5)]),
        "chart": Chart.fitted(axis, "Share of tweets", lines, percent=True),
        "charts": {
            each.name: Chart(axis, shared, [line(each.name, each.by_period, scale.followed[0])])
            for each in trends.groups
        },
    }


def _time_axis(timeline: Timeline) -> Axis:
    step = math.ceil(len(timeline.periods) / _MOST_TICKS)
    ticks: dict[float, str] = dict(list(enumerate(timeline.names))[::step])
    return Axis(timeline.unit.name.capitalize(), ticks, -0.5, len(timeline.periods) - 0.5)


def _point(period: int, share: Share, name: str) -> Point:
    mean, low, high = share.interval
    note = f"{mean:.0%} of {share.size:,} ({low:.0%} to {high:.0%}), {name}"
    return Point(period, mean, (low, high), note)
