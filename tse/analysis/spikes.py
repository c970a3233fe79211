"""Stretches of time in which a group gets more negative posts than it usually does.

Every window, from one step of time upwards, is compared with the group's other posts at the same
times of day. More posts alone are no spike, as news of any kind brings them: the share that is
negative must rise too, by more than chance would give in any of the windows that were tried.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtr, xlogy

from tse.analysis.groups import EVERYONE
from tse.arrays import Bools, Floats, Ints

# The chance of a false spike in a file is shared out: some evenly over all windows, and some over
# the few surges in volume. Labels play no part in finding those, so they can have an easier test.
_EVEN_CHANCE, _SURGE_CHANCE = 0.01, 0.02
# Evidence of a surge is a Poisson log-likelihood ratio, and its pace is that for each step.
_SURGE_RATIO, _SURGE_EVIDENCE, _SHARP_PACE = 2, 15, 40
_LEAST_RATIO, _LEAST_EXCESS = 1.25, 10  # of negative posts, over the usual number
_SATURATED = 0.9  # a usual share from which no rise could show, so that a surge is enough
_PARTS_OF_DAY = 8
# What a time of day is assumed to have in common with the group's others, before its own posts.
_PRIOR_POSTS, _PRIOR_STEPS = 50, 1
_VOLUME_NOISE = 0.3  # how much volume swings anyway, as a share of itself
_SUDDENNESS = 0.04  # of two spikes about as large, the shorter is the stronger
_STRAYS = 0.01  # of a group's posts, at each end, that may lie outside its active time
_HOUR = pd.Timedelta(hours=1)


class Spike(NamedTuple):
    group: str
    start: pd.Timestamp
    end: pd.Timestamp  # just past it
    posts: int
    negative: int
    usual_negative: float
    usual_share: float
    strength: float

    @property
    def excess(self) -> float:
        return self.negative - self.usual_negative

    def covers(self, times: "pd.Series[pd.Timestamp]") -> Bools:
        return times.between(self.start, self.end, inclusive="left").to_numpy()


def find_spikes(posts: pd.DataFrame, groups: Mapping[str, Ints], step: pd.Timedelta) -> list[Spike]:
    """The spikes, strongest first, in `posts`, which have a `time` and say if they're `negative`.

    `groups` gives each group's places in `posts`. Windows start and end on multiples of `step`.
    A spike is put down to `EVERYONE` only if no group's own spike accounts for it.
    """
    negative = posts.negative.to_numpy()
    scan = partial(_scan, step=step, overall_share=negative.mean())
    by_group = scan({name: posts.iloc[places] for name, places in groups.items()})
    group_shares = np.full(len(posts), negative.mean())
    for places in groups.values():
        group_shares[places] = negative[places].mean()

    def is_widespread(spike: Spike) -> bool:
        during = (each for each in by_group if each.start < spike.end and spike.start < each.end)
        # The overall share also rises when an unhappier group merely gets busy.
        shares = group_shares[spike.covers(posts.time)]
        is_more_than_mix = spike.negative - shares.sum() >= 2 * np.sqrt(shares @ (1 - shares))
        return is_more_than_mix and sum(each.excess for each in during) < spike.excess / 2

    overall = [each for each in scan({EVERYONE: posts}) if not groups or is_widespread(each)]
    return sorted(by_group + overall, key=lambda spike: -spike.strength)


def _scan(
    groups: Mapping[str, pd.DataFrame], step: pd.Timedelta, overall_share: float
) -> list[Spike]:
    parts = [
        windows.assign(group=name)
        for name, posts in groups.items()
        if posts.time.count() > _LEAST_EXCESS
        for windows in _windows(posts[posts.time.notna()], step)
    ]
    if not parts:
        return []
    windows = pd.concat(parts, ignore_index=True)
    usual = windows.usual_negative
    excess = windows.negative - usual
    noise = np.sqrt(_LEAST_EXCESS**2 + usual + (_VOLUME_NOISE * usual) ** 2)
    windows["strength"] = excess / noise / (windows.end - windows.start) ** _SUDDENNESS
    is_large = (excess >= _LEAST_EXCESS) & (windows.negative >= _LEAST_RATIO * usual)
    found = _disjoint(windows[is_large & _is_significant(windows, overall_share)], "strength")
    return [
        Spike(group, pd.Timestamp(0) + start * step, pd.Timestamp(0) + end * step, *counts)
        for group, start, end, *counts in found[list(Spike._fields)].itertuples(index=False)
    ]


def _is_significant(windows: pd.DataFrame, overall_share: float) -> Bools:
    """Which windows' shares rose by more than chance, by a weighted Bonferroni test."""
    posts, usual = windows.posts, windows.usual_posts
    evidence = xlogy(posts, posts / usual) - posts + usual
    is_surge = (posts >= _SURGE_RATIO * usual) & (evidence >= _SURGE_EVIDENCE)
    candidates = windows.assign(pace=evidence / (windows.end - windows.start))[is_surge]
    pace = _disjoint(candidates, "pace").pace
    weights = (pace**2 / (_SHARP_PACE**2 + (pace**2).sum())).reindex(windows.index, fill_value=0)
    threshold = _EVEN_CHANCE / len(windows) + _SURGE_CHANCE * weights
    # In an unhappy group even an outage barely lifts the share, so the file's share may stand in.
    beside_overall = bdtrc(windows.negative - 1, posts, overall_share)
    is_sharp = (pace >= _SHARP_PACE).reindex(windows.index, fill_value=False)
    p_value = windows.p_value.mask(is_sharp & (windows.usual_share > overall_share), beside_overall)
    is_saturated = is_surge & windows.is_crowded & (windows.usual_share >= _SATURATED)
    return np.asarray((p_value <= threshold) | is_saturated)


def _disjoint(windows: pd.DataFrame, score: str) -> pd.DataFrame:
    """The best windows, without any within a step of a better one of its group."""
    kept = []
    for _, own in windows.groupby("group", sort=False):
        ranked = own.sort_values(score, ascending=False, kind="stable")
        left = np.c_[ranked.index, ranked.start, ranked.end]
        while len(left):
            best, start, end = left[0]
            kept.append(best)
            left = left[(left[:, 2] < start - 1) | (left[:, 1] > end + 1)]
    return windows.loc[kept].sort_values(score, ascending=False, kind="stable")


def _windows(posts: pd.DataFrame, step: pd.Timedelta) -> Iterator[pd.DataFrame]:
    """For each width, the windows with enough posts: their counts, and what is usual for them."""
    steps = (posts.time - pd.Timestamp(0)).to_numpy() // step.to_timedelta64()
    busy, places = np.unique(steps, return_inverse=True)
    parts = _PARTS_OF_DAY if step == _HOUR else 1
    part_steps = 24 // _PARTS_OF_DAY if step == _HOUR else 1

    def running(counted: Bools) -> Ints:
        """[busy steps + 1, parts of the day]: how many of these posts come before each step."""
        cells = (places + 1) * parts + steps // part_steps % parts
        counts = np.bincount(cells[counted], minlength=(len(busy) + 1) * parts)
        return counts.reshape(-1, parts).cumsum(0)

    def elapsed(until: Ints) -> Ints:
        """[times, parts of the day]: how many steps of each part come before each time."""
        days, rest = np.divmod(until[:, None], parts * part_steps)
        today = (rest - np.arange(parts) * part_steps).clip(0, part_steps)
        return np.asarray(days * part_steps + today)

    all_posts, negatives = running(np.ones(len(posts), bool)), running(posts.negative.to_numpy())
    # A few posts from before a group's collection began would make all the rest a surge.
    active = np.quantile(steps, [_STRAYS, 1 - _STRAYS], method="nearest") + np.array([0, 1])
    all_steps = np.diff(elapsed(active), axis=0)
    for width in _widths(int(all_steps.sum()) // 2):
        # A wide window that starts a step later is much the same window.
        firsts = np.unique(busy // max(width // 8, 1), return_index=True)[1]
        stops = busy.searchsorted(busy[firsts] + width)
        sizes = (all_posts[stops] - all_posts[firsts]).sum(1)
        is_testable = (sizes >= _LEAST_EXCESS) & (sizes < len(posts))
        if not is_testable.any():
            continue
        firsts, stops = firsts[is_testable], stops[is_testable]
        starts, ends = busy[firsts], busy[stops - 1] + 1
        inside, negative = (each[stops] - each[firsts] for each in (all_posts, negatives))
        outside = all_posts[-1] - inside
        other_steps = all_steps - elapsed(ends.clip(*active)) + elapsed(starts.clip(*active))
        rates = _rates(outside, other_steps, _PRIOR_STEPS)
        usual_posts = ((elapsed(ends) - elapsed(starts)) * rates).sum(1)
        usual_share, p_value = _compare_shares(negative, inside, negatives[-1] - negative, outside)
        # A file that is dated by week, or gathered in batches, has most of its steps empty.
        crowd = inside.sum(1) / (stops - firsts)
        usual_crowd = outside.sum(1) / (len(busy) - (stops - firsts))
        yield pd.DataFrame(
            {
                "start": starts,
                "end": ends,
                "posts": inside.sum(1),
                "negative": negative.sum(1),
                "usual_posts": usual_posts,
                "usual_negative": usual_posts * usual_share,
                "usual_share": usual_share,
                "p_value": p_value,
                "is_crowded": crowd >= _SURGE_RATIO * usual_crowd,
            }
        )[ends - starts > width * 2 // 3]  # or else a narrower width covers it


def _widths(most: int) -> list[int]:
    """1, 2, 3, 4, 6, 8, 12 and so on."""
    widths = (factor << power for power in range(most.bit_length()) for factor in (1, 3))
    return sorted(width for width in widths if width <= most)


def _rates(counts: Ints, totals: Ints, prior: float) -> Floats:
    """Each part of the day's counts per total, drawn towards the whole day's where it has few."""
    overall = counts.sum(1, keepdims=True) / totals.sum(1, keepdims=True)
    rates: Floats = (counts + prior * overall) / (totals + prior)
    return rates


def _compare_shares(
    negative: Ints, posts: Ints, other_negative: Ints, others: Ints
) -> tuple[Floats, Floats]:
    """Each window's usual share, and the p-value of a one-sided G-test that its own is higher.

    The arrays are [windows, parts of the day]. Other posts are weighted to the window's own mix
    of times, and count as the smaller sample that is as precise.
    """
    hits, size = negative.sum(1), posts.sum(1)
    mix = posts / size[:, None]
    usual = (mix * _rates(other_negative, others, _PRIOR_POSTS)).sum(1).clip(0, 1)
    other_size = np.minimum(1 / (mix**2 / (others + _PRIOR_POSTS)).sum(1), others.sum(1))
    other_hits = usual * other_size
    ratio = _fit(hits, size) + _fit(other_hits, other_size)
    ratio -= _fit(hits + other_hits, size + other_size)
    return usual, ndtr(np.sign(usual - hits / size) * np.sqrt(2 * ratio.clip(0)))


def _fit(hits: Floats, size: Floats) -> Floats:
    """The log-likelihood of hits at their own share."""
    fit: Floats = xlogy(hits, hits / size) + xlogy(size - hits, 1 - hits / size)
    return fit
