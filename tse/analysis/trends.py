"""Shares of a feeling by group and by period, and the reasons given for it."""

from typing import Any, NamedTuple

import pandas as pd

from tse.analysis.groups import Groups
from tse.analysis.labelling import LabelledPosts
from tse.analysis.periods import DAY, Timeline, Times, Unit
from tse.analysis.phrases import Phrases, Reason
from tse.runs.intervals import Share
from tse.tables.examples import some_rows

_MOST_GROUPS, _MOST_SIDES = 20, 5
_REASONS, _OTHER_REASONS, _PEAK_REASONS = 8, 4, 5


class Peak(NamedTuple):
    unit: Unit
    period: pd.Period
    share: Share
    is_clear: bool  # of every other period's interval
    reasons: list[Reason]


class Side(NamedTuple):
    name: str
    label: str  # whose colour it takes
    tweets: int
    reasons: list[Reason]


class Group(NamedTuple):
    name: str
    share: Share  # of the followed labels
    counts: dict[str, int]
    by_period: dict[int, Share]
    peaks: list[Peak]  # the period, then the day if periods are longer
    sides: list[Side]


class Trends:
    """`groups` holds the largest, ranked by the low end of their intervals, as peaks are.

    So three tweets out of three don't outrank nine hundred out of a thousand.
    """

    def __init__(self, posts: LabelledPosts, times: Times | None, groups: Groups | None) -> None:
        self.scale = posts.scale
        self.notes, self.warnings = [posts.origin], list(posts.warnings)
        self.rows = posts.rows.assign(followed=posts.rows.label.isin(self.scale.followed))
        self.timeline = self._date_rows(times) if times else None
        self._phrases = Phrases(self.rows)
        self.everyone = self._group("All tweets", self.rows)
        self.by = groups.by if groups else ""
        self.groups, self.group_count = self._split(groups) if groups else ([], 0)

    def _date_rows(self, times: Times) -> Timeline | None:
        """Give each row its `time` and `period`, and account for those that have none."""
        rows, timeline = self.rows, None
        rows["time"] = times.dates.times
        self.notes += times.dates.notes
        undated = times.cells[rows.index[rows.time.isna()]]
        is_blank = undated.str.strip() == ""
        left_out = {
            "with no date": undated[is_blank],
            "whose date can't be read": undated[~is_blank],
        }
        if len(undated) < len(rows):
            timeline = Timeline.of(rows.time.dropna())
            rows["period"] = timeline.place(rows.time)
            far = rows.index[rows.time.notna() & (rows.period < 0)]
            left_out["dated far from the rest"] = times.cells[far]
        for fault, cells in left_out.items():
            if len(cells):
                example = f", such as {cell[:40]!r}" if (cell := cells.iloc[0].strip()) else ""
                which = f"{some_rows(cells.index)} {fault}{example}"
                self.warnings.append(f"In the totals but not the timeline: {which}.")
        return timeline

    def _split(self, groups: Groups) -> tuple[list[Group], int]:
        members = groups.members[groups.members.index.isin(self.rows.index)]
        if len(outside := self.rows.index.difference(members.index)):
            self.warnings.append(
                f"In the totals but in no group: {some_rows(outside)} with no {groups.by}."
            )
        if members.index.has_duplicates:
            self.notes.append("A tweet counts towards each of its hashtags.")
        sizes = members.value_counts()
        lines = {name: members.index[members == name] for name in sizes.index[:_MOST_GROUPS]}
        if len(sizes) > len(lines):
            covered = members.index[members.isin(list(lines))].nunique()
            self.warnings.append(
                f"Showing the {len(lines)} largest of {len(sizes):,} groups, "
                f"which hold {covered:,} of the {len(self.rows):,} tweets."
            )
        largest = [self._group(name, self.rows.loc[own]) for name, own in lines.items()]
        return sorted(largest, key=lambda group: -group.share.interval.low), len(sizes)

    def _group(self, name: str, rows: pd.DataFrame) -> Group:
        counts = rows.label.value_counts().reindex(self.scale.labels, fill_value=0)
        by_period, peaks = {}, []
        if self.timeline:
            dated = rows[rows.period >= 0]
            by_period = _shares(dated, dated.period)
            units = [self.timeline.unit, *[DAY] * self.timeline.hides_days]
            peaks = [peak for unit in units if (peak := self._peak(name, dated, unit))]
        followed, *others = self.scale.sides.items()
        others.sort(key=lambda side: -counts[side[1]].sum())
        sides = []
        for side, labels in [followed, *others][:_MOST_SIDES]:
            if len(lines := rows.index[rows.label.isin(labels)]):
                limit = _REASONS if side == self.scale.name else _OTHER_REASONS
                reasons = self._phrases.commonest(lines, limit, besides=name)
                sides.append(Side(side, labels[0], len(lines), reasons))
        share = Share(int(rows.followed.sum()), len(rows))
        return Group(
            name, share, dict(zip(self.scale.labels, counts, strict=True)), by_period, peaks, sides
        )

    def _peak(self, name: str, rows: pd.DataFrame, unit: Unit) -> Peak | None:
        periods = rows.time.dt.to_period(unit.frequency)
        shares = _shares(rows, periods)
        if len(shares) < 2 or not rows.followed.any():
            return None
        period = max(shares, key=lambda each: shares[each].interval.low)
        share = shares.pop(period)
        lines = rows.index[(periods == period) & rows.followed]
        reasons = self._phrases.commonest(lines, _PEAK_REASONS, besides=name)
        return Peak(unit, period, share, all(map(share.is_above, shares.values())), reasons)


def _shares(rows: pd.DataFrame, keys: "pd.Series[Any]") -> dict[Any, Share]:
    totals = rows.followed.groupby(keys).agg(["sum", "size"])
    return {key: Share(hits, size) for key, hits, size in totals.itertuples()}
