import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from tse.analysis.spikes import _compare_shares, find_spikes

START, HOUR = pd.Timestamp("2024-03-04"), pd.Timedelta(hours=1)
WEEK = np.arange(7 * 24)


def posts(group, hours, each_hour, share, seed=0):
    random = np.random.default_rng(seed)
    hours = np.repeat(hours, each_hour)
    times = START + pd.to_timedelta(hours + random.random(len(hours)), "h")
    return pd.DataFrame(
        {"group": group, "time": times, "negative": random.random(len(hours)) < share}
    )


def spikes(*parts):
    table = pd.concat(parts, ignore_index=True)
    return find_spikes(table, table.groupby("group").indices, HOUR)


def test_an_outage_is_found_where_it_is_and_only_once():
    usual = posts("a", WEEK, 10, 0.5)
    (spike,) = spikes(usual, posts("b", WEEK, 10, 0.5, 1), posts("a", [60], 100, 1))
    assert spike[:4] == ("a", START + 60 * HOUR, START + 61 * HOUR, 110)
    assert spike.negative == 100 + usual.negative[600:610].sum()
    assert spike.usual_negative == pytest.approx(5, abs=1)


def test_a_long_rise_in_the_share_is_found():
    (spike,) = spikes(posts("a", WEEK[:120], 10, 0.3), posts("a", WEEK[120:144], 10, 0.7, 1))
    assert spike.start >= START + 116 * HOUR
    assert spike.end - spike.start >= 12 * HOUR


def test_what_every_night_brings_is_usual():
    is_night = WEEK % 24 < 3
    assert not spikes(posts("a", WEEK[~is_night], 10, 0.3), posts("a", WEEK[is_night], 60, 0.9))


def test_a_handful_is_no_spike():
    assert not spikes(posts("a", WEEK, 1, 0), posts("a", [60], 9, 1))


def test_chance_and_mere_volume_seldom_give_one():
    def draw(seed):
        return spikes(posts("a", WEEK, 5, 0.6, seed), posts("a", [60], 100, 0.6, seed + 100))

    assert sum(bool(draw(seed)) for seed in range(20)) <= 1


def test_where_all_is_complaint_a_surge_is_enough():
    (spike,) = spikes(posts("a", WEEK, 5, 1), posts("a", [60], 100, 1))
    assert spike.negative == 105
    assert not spikes(posts("a", [0, 50, 90, 160], 100, 1))


def test_a_spike_spread_over_many_groups_is_everyones():
    groups = [
        posts(name, [*WEEK[::2], *[60] * 6], 1, 0.3, n) for n, name in enumerate("abcdefghij")
    ]
    table = pd.concat(groups)
    table["negative"] |= table.time.dt.floor("h") == START + 60 * HOUR
    assert [spike.group for spike in spikes(table)] == ["All posts"]


def test_an_unhappy_group_spikes_by_a_sharp_surge_but_not_by_a_busy_day():
    usual = posts("a", WEEK, 20, 0.1), posts("b", WEEK, 5, 0.7, 1)
    assert not spikes(*usual, posts("b", WEEK[48:72], 15, 0.7, 2))
    assert [spike.group for spike in spikes(*usual, posts("b", [60], 100, 0.7, 2))] == ["b"]


def test_the_test_of_shares_is_the_g_test():
    for hits, size, other_hits, others in np.random.default_rng(0).integers(
        [20, 40, 1, 300], [39, 60, 90, 400], (20, 4)
    ):
        _, (found,) = _compare_shares(
            *(np.array([[each]]) for each in (hits, size, other_hits, others))
        )
        table = [[hits, size - hits], [other_hits, others - other_hits]]
        expected = chi2_contingency(table, correction=False, lambda_="log-likelihood").pvalue / 2
        assert found == pytest.approx(expected)
