import pandas as pd
import pytest

from tse.analysis.periods import Timeline


@pytest.mark.parametrize(
    ("step", "unit", "hides_days"),
    [
        ("h", "hour", False),
        ("D", "day", False),
        ("5D", "week", True),
        ("20D", "month", True),
        ("MS", "month", False),
        ("300D", "year", True),
    ],
)
def test_periods_suit_the_dates(step, unit, hides_days):
    times = pd.Series(pd.date_range("2000-01-01", periods=30, freq=step))
    timeline = Timeline.of(times)
    assert (timeline.unit.name, timeline.hides_days) == (unit, hides_days)
    assert timeline.place(times)[[0, -1]].tolist() == [0, len(timeline.periods) - 1]
