import pytest

from tests.reports.pages import shown
from tests.reports.trends.posts import BOTH, counts, tweets


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--time", "when"], "line 2 could be day-first or month-first. Give --date-order"),
        (["--time", "brand"], "no dates in 'brand', only text like 'Acme'"),
        (["--time", "absent"], "--time"),
        (["--by", "absent"], "--by"),
        (["--by", "hashtag"], "has any hashtag"),
        (["--date-order", "day-first"], "needs --time"),
        (["--fail-on-spike"], "needs --time"),
        (["--negative", "bad"], "--negative names 'bad', but the labels are negative, positive"),
        (["--about", "Acme", "--label-column", "label"], "can't go with"),
        (["--rows", "rows.html"], "must end in one of"),
    ],
)
def test_messages_say_what_to_change(report, write, arguments, message):
    with pytest.raises(SystemExit, match=message):
        report("trends", write(tweets("Acme", "03/04/2020", 1, 1)), *arguments)


def test_json_has_counts_and_iso_times(summary, write, outage, tmp_path):
    (tmp_path / "topics.txt").write_text("App: apps\nBags: bag")
    found = summary(write(outage), *BOTH, "--topics", tmp_path / "topics.txt")
    assert counts(found["groups"]) == [("Bolt", 256, 112), ("Acme", 216, 72)]
    assert counts(found["topics"]) == [("Bags", 144, 144), ("App", 40, 40), ("other", 288, 0)]
    assert found["spikes"] == [
        {
            "group": "Bolt",
            "start": "2024-03-05T14:00:00-05:00",
            "end": "2024-03-05T15:00:00-05:00",
            "posts": 43,
            "negative": 41,
            "usual_negative": pytest.approx(1, abs=0.1),
            "topics": ["App"],
            "phrases": ["app is down"],
        }
    ]


def test_a_job_fails_on_a_spike_and_still_gets_its_page(report, write, outage, tmp_path):
    with pytest.raises(SystemExit) as stop:
        report("trends", write(outage), *BOTH, "--fail-on-spike")
    assert stop.value.code == 3
    assert "Spike" in shown(tmp_path / "report.html")
    assert "No spike" in shown(report("trends", write(outage[:-40]), *BOTH, "--fail-on-spike"))
