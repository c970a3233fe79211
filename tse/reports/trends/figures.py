"""The heat maps and charts of a trends page. Every cell and point leads to its posts."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from tse.analysis.periods import Timeline
from tse.analysis.shares import Share
from tse.analysis.trends import Subset, Trends
from tse.reports.shared.charts import COLOURS, Axis, Chart, Point, Series
from tse.reports.trends.links import Filters, in_period, only

FEW_POSTS = 10  # a share of fewer swings from 0 to 100% and draws the eye
_MOST_TICKS, _ROOMY_COLUMNS = 5, 14


class Cell(NamedTuple):
    text: str
    note: str
    title: str  # shown on pointing at it
    heat: float | None  # from 0 to 1, or None where there are too few posts to shade it
    filters: Filters
    is_peak: bool = False


class HeatMap(NamedTuple):
    columns: list[str]
    rows: list[tuple[str, list[Cell | None]]]

    @property
    def is_dense(self) -> bool:
        """Whether cells have room for only a few digits."""
        return len(self.columns) > _ROOMY_COLUMNS


def shares_by_period(trends: Trends, timeline: Timeline) -> HeatMap:
    sign = "%" if len(timeline.periods) <= _ROOMY_COLUMNS else ""

    def row(group: Subset) -> list[Cell | None]:
        cells: list[Cell | None] = [None] * len(timeline.periods)
        peaks = [peak.period for peak in trends.peaks(group)]
        for at, own in trends.by_period(group).items():
            name, share = group.name, own.share.as_labelled
            period, mean = timeline.periods[at], share.interval.mean
            heat = mean**2 if share.size >= FEW_POSTS else None
            title = f"{name}, {timeline.names[at]}: {_said(share)}"
            filters = {"group": name} | in_period(period)
            cells[at] = Cell(
                f"{100 * mean:.0f}{sign}",
                f"{share.size:,}",
                title,
                heat,
                filters,
                period in peaks[:1],
            )
        return cells

    groups = [*trends.shown, trends.everyone]
    return HeatMap(timeline.names, [(group.name, row(group)) for group in groups])


def topics_by_group(trends: Trends) -> HeatMap:
    columns = [(group.name, group, {"group": group.name}) for group in trends.shown]
    return _topic_map(trends, columns)


def topics_by_period(trends: Trends, timeline: Timeline) -> HeatMap:
    posts = trends.by_period(trends.everyone)
    periods = enumerate(zip(timeline.names, timeline.periods, strict=True))
    return _topic_map(
        trends, [(name, posts.get(at), in_period(each)) for at, (name, each) in periods]
    )


def _topic_map(trends: Trends, columns: Sequence[tuple[str, Subset | None, Filters]]) -> HeatMap:
    """Counts of negative posts, shaded by their share of the column's."""
    feeling = trends.scale.name
    rows: dict[str, list[Cell | None]] = {
        each.name: [None] * len(columns) for each in trends.topics
    }
    for at, (name, subset, filters) in enumerate(columns):
        counts = trends.topic_counts(subset.places) if subset else {}
        total = sum(counts.values())
        for topic, count in filter(lambda pair: pair[1], counts.items()):
            share = count / total
            heat = min(share * len(rows) / 4, 1) if total >= FEW_POSTS else None
            title = f"{name}: {count:,} of {total:,} {feeling} posts"
            own = filters | {"topic": topic, "label": feeling}
            text = f"{count:,}" if len(columns) <= _ROOMY_COLUMNS else f"{100 * share:.0f}"
            rows[topic][at] = Cell(text, f"{share:.0%}", title, heat, own)
    return HeatMap([name for name, _, _ in columns], list(rows.items()))


class TimeCharts:
    """`link` gives the URL for some filters, or "" in a page that has no posts."""

    def __init__(
        self,
        trends: Trends,
        timeline: Timeline,
        colours: dict[str, int],
        link: Callable[[Filters], str],
    ) -> None:
        self._trends, self._timeline, self._colours, self._link = trends, timeline, colours, link
        names = timeline.names
        ticks: dict[float, str] = dict(
            list(enumerate(names))[:: math.ceil(len(names) / _MOST_TICKS)]
        )
        self.axis = Axis(timeline.unit.name.capitalize(), ticks, -0.5, len(names) - 0.5)
        self.periods = trends.by_period(trends.everyone)
        self.counts = {at: trends.label_counts(each) for at, each in self.periods.items()}
        sizes = [each.share.size for each in self.periods.values()]
        self.volume = Axis.linear("Posts", [0, max(*sizes, 5)])
        # A small file has no larger shares to plot.
        self.least = FEW_POSTS if max(sizes) >= 2 * FEW_POSTS else 1

    def labels(self) -> Chart:
        """Each label's share, as labelled."""
        largest = pd.DataFrame(self.counts).sum(axis=1).nlargest(COLOURS).index
        scale, lines = self._trends.scale, []
        for label in filter(largest.__contains__, scale.labels):
            shares = {
                at: Share.of(own[label], sum(own.values())) for at, own in self.counts.items()
            }
            lines.append(self._line(label, shares, {"label": only(label, scale)}, label))
        return Chart.fitted(self.axis, "Share of posts, as labelled", lines, percent=True)

    def group(self, group: Subset) -> Chart:
        """On one scale for every group, so that they can be compared by eye."""
        scale = self._trends.scale
        shares = {at: each.share.as_labelled for at, each in self._trends.by_period(group).items()}
        line = self._line(group.name, shares, {"group": group.name}, scale.followed[0])
        return Chart(self.axis, Axis.linear(f"Share {scale.name}", [0, 1], percent=True), [line])

    def _line(self, name: str, shares: Mapping[int, Share], filters: Filters, label: str) -> Series:
        plotted = {at: share for at, share in shares.items() if share.size >= self.least}
        points = [
            Point(
                at,
                share.interval.mean,
                (share.interval.low, share.interval.high),
                note=f"{_said(share)}, {self._timeline.names[at]}",
                link=self._link(filters | in_period(self._timeline.periods[at])),
                after_gap=at - 1 not in plotted,
            )
            for at, share in plotted.items()
        ]
        return Series(name, points, colour=self._colours[label])


def _said(share: Share) -> str:
    mean, low, high = share.interval
    return f"{mean:.0%} of {share.size:,} ({low:.0%} to {high:.0%})"
