"""The page on how people feel, over time and by group, and why."""

from collections.abc import Mapping

import pandas as pd

from tse.reports.charts import Axis, Chart, Point, Series
from tse.reports.headline import Finding
from tse.reports.page import label_colours, render
from tse.reports.periods import Timeline
from tse.reports.trends import Trends
from tse.runs.intervals import Share

_MOST_LINES = 6  # as many as there are colours and markers
_FEW_TWEETS = 10


def trends_report(name: str, trends: Trends, findings: list[Finding]) -> str:
    colours = label_colours(trends.scale.labels)
    return render(
        "trends.html",
        name=name,
        trends=trends,
        findings=findings,
        colours=colours,
        over_time=trends.timeline and _over_time(trends, trends.timeline, colours),
    )


def _over_time(trends: Trends, timeline: Timeline, colours: dict[str, int]) -> dict[str, object]:
    scale, names = trends.scale, timeline.names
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
        "counts": counts.to_dict("records"),
        "volume": Axis.linear("Tweets", [0, max(sizes.max(), 5)]),
        "chart": Chart.fitted(timeline.axis, "Share of tweets", lines, percent=True),
        "charts": {
            each.name: Chart(
                timeline.axis, shared, [line(each.name, each.by_period, scale.followed[0])]
            )
            for each in trends.groups
        },
    }


def _point(period: int, share: Share, name: str) -> Point:
    mean, low, high = share.interval
    note = f"{mean:.0%} of {share.size:,} ({low:.0%} to {high:.0%}), {name}"
    return Point(period, mean, (low, high), note)
