"""The page on how people feel, over time and by group, and why."""

from collections.abc import Mapping

import pandas as pd

from tse.reports.charts import Axis, Chart, Point, Series
from tse.reports.headline import Finding
from tse.reports.intervals import Share
from tse.reports.page import label_colours, render
from tse.reports.periods import Timeline
from tse.reports.trends import Trends

_MOST_LINES = 6  # as many as there are colours and markers
_FEW_TWEETS = 30


def trends_report(name: str, trends: Trends, findings: list[Finding]) -> str:
    colours = label_colours(trends.scale.labels)
    followed = colours[trends.scale.followed[0]]
    over_time = {}
    if timeline := trends.timeline:
        dated = trends.rows[trends.rows.period >= 0]
        counts = pd.crosstab(dated.period, dated.label).reindex(
            index=range(len(timeline.periods)), columns=trends.scale.labels, fill_value=0
        )
        sizes = counts.sum(axis=1).tolist()
        largest = counts.sum().nlargest(_MOST_LINES).index
        lines = [
            _series(
                label,
                {at: Share(hits, sizes[at]) for at, hits in enumerate(counts[label]) if sizes[at]},
                timeline,
                colours[label],
            )
            for label in trends.scale.labels
            if label in largest
        ]
        # One scale for every group's chart, so that they can be compared by eye.
        shared = Axis.linear(f"Share {trends.scale.name}", [0, 1], percent=True)
        over_time = {
            "chart": Chart.fitted(timeline.axis, "Share of tweets", lines, percent=True),
            "counts": counts.to_numpy().tolist(),
            "tallies": counts.to_dict("records"),
            "volume": Axis.linear("Tweets", [0, max(*sizes, 5)]),
            "first": dated.time.min(),
            "last": dated.time.max(),
            "charts": {
                group.name: Chart(
                    timeline.axis,
                    shared,
                    [_series(group.name, group.by_period, timeline, followed)],
                )
                for group in trends.groups
            },
        }
    return render(
        "trends.html",
        name=name,
        trends=trends,
        findings=findings,
        colours=colours,
        followed=followed,
        over_time=over_time,
        few=_FEW_TWEETS,
    )


def _series(name: str, shares: Mapping[int, Share], timeline: Timeline, colour: int) -> Series:
    names, points = timeline.names, []
    for period, share in shares.items():
        mean, low, high = share.interval
        note = f"{mean:.0%} of {share.size:,} ({low:.0%} to {high:.0%}), {names[period]}"
        points.append(Point(period, mean, (low, high), note))
    return Series(name, points, colour=colour)
