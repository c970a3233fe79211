import numpy as np
import pytest

from tse.analysis.shares import Estimator, Share


def test_intervals_are_wilsons():
    assert Share.of(81, 263).interval == pytest.approx((0.308, 0.2553, 0.3662), abs=1e-4)
    assert Share.of(3, 3).interval == pytest.approx((1, 0.4385, 1), abs=1e-4)


def corrected(size, share, part, trust=True):
    """The true share of the first `part` of the posts, and its intervals from 600 samples."""
    random = np.random.default_rng(0)
    truth = random.random(size) < share
    labels = random.random(size) < np.where(truth, 0.75, 0.1)
    intervals = []
    for _ in range(600):
        checked, sample = np.full(size, np.nan), random.choice(size, 200, replace=False)
        checked[sample] = truth[sample]
        intervals.append(Estimator(labels, checked, trust=trust).share(np.arange(part)).interval)
    return truth[:part].mean(), np.array(intervals).T


@pytest.mark.parametrize(
    ("size", "share", "part"),
    [(5000, 0.6, 5000), (500, 0.6, 500), (5000, 0.15, 5000), (5000, 0.6, 1500)],
)
def test_corrected_intervals_hold_the_true_share(size, share, part):
    truth, (means, lows, highs) = corrected(size, share, part)
    assert means.mean() == pytest.approx(truth, abs=0.01)
    assert 0.93 <= np.mean((lows <= truth) & (truth <= highs)) <= 0.98


def test_the_labels_make_the_interval_narrower_than_the_sample_alone():
    with_labels, alone = (corrected(2000, 0.6, 2000, trust)[1] for trust in (True, False))
    assert np.mean(with_labels[2] - with_labels[1]) < 0.85 * np.mean(alone[2] - alone[1])


def test_posts_that_were_all_checked_are_certain_and_unchecked_ones_are_not():
    estimator = Estimator(np.array([True, True, False, True]), np.array([1, 0, 0, np.nan]))
    assert estimator.share(np.arange(3)).interval == pytest.approx([1 / 3] * 3)
    assert estimator.share(np.array([3])).interval == pytest.approx((0.5, 0, 1))
