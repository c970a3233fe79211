import json
import re

import pandas as pd
import pytest

import tse
from tests.reports.pages import shown
from tse.analysis.periods import Timeline
from tse.analysis.polarity import Scale
from tse.cli import main

LOST, LOVELY = ("they lost my bag again", "lost my bag"), ("a lovely crew", "lovely")
COLUMNS = ["text", "span", "label", "brand", "when"]
BOTH = ("--time", "when", "--by", "brand")


@pytest.fixture
def write(tmp_path):
    def write(rows, columns=COLUMNS):
        pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "tweets.csv", index=False)
        return tmp_path / "tweets.csv"

    return write


def tweets(brand, when, angry, glad):
    return [(*LOST, "negative", brand, when)] * angry + [(*LOVELY, "positive", brand, when)] * glad


@pytest.fixture
def brands():
    """Tiny is always negative, and so was Acme on the 15th, but both in very few tweets."""
    return [
        *tweets("Acme", "13/03/2020", 20, 20),
        *tweets("Acme", "Sat Mar 14 20:19:24 +0000 2020", 30, 2),
        *tweets(" ACME", "14 March 2020", 8, 0),
        *tweets("Acme", "2020-03-15", 2, 0),
        *tweets("Bolt", "2020-03-14", 10, 30),
        *tweets("Tiny", "2020-03-14", 2, 0),
    ]


def test_the_headline_says_who_when_and_why(report, write, brands, capsys):
    page = shown(report("trends", write(brands), *BOTH))
    for text in (page, " ".join(capsys.readouterr().out.replace(":", "").split())):
        assert "Acme 73% of 82 posts were negative (95% interval 63% to 82%)" in text
        assert "Saturday 14 March 2020 95% of 40 posts" in text
        assert "“lost my bag” (60)" in text
        assert "Labels are from the file's column “label”" in text


def test_names_that_look_alike_are_one(report, write):
    rows = [(*LOST, "Negative.", "Zoe\u0308"), (*LOST, "ｎｅｇａｔｉｖｅ", "Zoë")]
    page = shown(report("trends", write(rows, COLUMNS[:4]), "--by", "brand"))
    assert "Zoë 100% negative, of 2" in page


def test_a_narrow_lead_is_not_called(report, write):
    rows = tweets("Acme", "", 11, 9) + tweets("Bolt", "", 10, 10)
    assert "too close to call" in shown(report("trends", write(rows), "--by", "brand"))


def test_every_row_is_accounted_for(report, write, brands, capsys):
    odd = [("Acme", ""), ("Acme", "soon"), ("Acme", "1970-01-01"), ("", "2020-03-14")]
    rows = [(*LOST, "negative", *each) for each in odd] + [(*LOST, "", "Acme", "2020-03-14")]
    page = shown(report("trends", write(rows + brands), *BOTH))
    for text in (page, capsys.readouterr().err):
        assert "(row 2) with no date" in text
        assert "(row 3) whose date can't be read, such as 'soon'" in text
        assert "(row 4) dated far from the rest" in text
        assert "(row 6) with no label" in text
    assert "128 posts, from 13 Mar 2020 to 15 Mar 2020" in page


def test_only_the_largest_groups_are_shown(report, write, brands):
    rows = brands + [row for number in range(500) for row in tweets(f"b{number}", "", 1, 0)]
    page = shown(report("trends", write(rows), "--by", "brand"))
    assert "Only in the 483 smaller groups 100.0% negative" in page
    assert "b499" not in page


def test_a_tweet_counts_once_for_each_hashtag(report, write):
    texts = ["bad #Rain #rain #wind", "bad #Rain's back", "bad #1 http://example.com/#top &#39;"]
    source = write([(text, "bad", "negative") for text in texts], COLUMNS[:3])
    page = shown(report("trends", source, "--by", "hashtag")).lower()
    assert "#rain 100% negative, of 2" in page
    assert "#wind 100% negative, of 1" in page
    assert "no hashtag 100.0% negative" in page


def test_the_file_is_only_ever_text(report, write, capsys):
    markup = "<img src=x>&lt;img&gt;\x1b[2J"
    rows = [(f"bad {markup}", f"bad {markup}", markup, markup, when) for when in (markup, "43397")]
    page = report("trends", write(rows + tweets("Acme", "43398", 0, 1)), *BOTH).read_text("utf-8")
    assert "<img" not in page
    assert "<mark>bad &lt;img" in page
    assert "\x1b" not in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("labels", "followed", "name"),
    [
        (["positive", "negative", "very negative"], ["very negative", "negative"], "negative"),
        (["pos", "neg"], ["neg"], "negative"),
        (["1", "0", "-1"], ["-1"], "negative"),
        (["10", "5", "2"], ["2"], "labelled 2"),
        (["neutral", "spam", "ham"], ["spam"], "labelled spam"),
    ],
)
def test_any_labels_will_do(report, write, labels, followed, name):
    assert Scale.of(labels).followed == followed
    rows = [(*LOST, label, "Acme", "2020-03-14") for label in labels]
    share = len(followed) / len(labels)
    assert f"Overall {share:.0%} {name}" in shown(report("trends", write(rows), *BOTH))


def test_a_model_supplies_what_the_file_lacks(report, write, sample, crf_run):
    rows = sample[:90]
    page = shown(report("trends", write(rows, ["text"]), "-m", crf_run))
    assert "Labels and reasons were predicted by the model" in page

    labels = rows.sentiment.replace({"negative": "very negative", "positive": "odd"})
    path = report("trends", write(rows.assign(label=labels), ["text", "label"]), "-m", crf_run)
    assert f"Overall {(rows.sentiment == 'negative').mean():.0%} negative" in shown(path)
    assert "Reasons were picked out by the model" in shown(path)
    assert "no label like odd," in shown(path)
    assert "<mark>" in path.read_text("utf-8")


def test_predictions_are_read_back_with_no_model(report, write, sample, crf_run, tmp_path):
    source = write(sample[:30].assign(label="mine"), ["text", "label"])
    main(["predict", "-m", str(crf_run), "-i", str(source), "-o", str(tmp_path / "out.csv")])
    page = shown(report("trends", tmp_path / "out.csv", "-m", "absent"))
    assert "“tse_label”, predicted by a model. Reasons are from its column “span”" in page

    page = shown(report("trends", tmp_path / "out.csv", "--label-column", "label", "-m", crf_run))
    assert "Reasons were picked out by the model" in page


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


@pytest.fixture
def summary(report, capsys):
    def run(*arguments):
        capsys.readouterr()
        report("trends", *arguments, "--json")
        return json.loads(capsys.readouterr().out)

    return run


def counts(subsets):
    return [(each["name"], each["posts"], each["negative"]) for each in subsets]


@pytest.fixture
def outage():
    """Three calm days for two brands, and an hour in which Bolt's app is down."""
    hours = pd.date_range("2024-03-04", periods=72, freq="h", tz="-05:00").map(str)
    calm = [
        row for hour in hours for brand in ("Acme", "Bolt") for row in tweets(brand, hour, 1, 2)
    ]
    return calm + [("the app is down", "down", "negative", "Bolt", "2024-03-05T14:30-05:00")] * 40


def test_a_spike_leads_the_page_and_the_terminal(report, write, outage, capsys):
    page = shown(report("trends", write(outage), *BOTH))
    assert page.index("Spike Bolt Tue 5 Mar 2024, 14:00 to 15:00 41 negative") < page.index("Most")
    first, second, *_ = capsys.readouterr().out.splitlines()
    assert first == "Spike: Bolt, Tue 5 Mar 2024, 14:00 to 15:00"
    assert "New phrases: “app is down” (40)" in second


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


def test_groups_are_worst_first_with_the_smallest_last(summary, write):
    rows = tweets("Big", "", 94, 6) + tweets("Less", "", 20, 0) + tweets("Tiny", "", 3, 0)
    found = summary(write(rows), "--by", "brand")
    assert [each["name"] for each in found["groups"]] == ["Less", "Big", "Tiny"]


def test_places_are_one_however_punctuated_and_blanks_are_none(summary, write, tmp_path):
    places = [
        "Washington, DC",
        "Washington, DC",
        "washington d.c.",
        "1.5",
        "15",
        "null",
        "N/A",
        "-",
    ]
    found = summary(write([tweets(each, "", 1, 0)[0] for each in places]), "--by", "brand")
    assert sorted(counts(found["groups"])) == [
        ("1.5", 1, 1),
        ("15", 1, 1),
        ("Washington, DC", 3, 3),
    ]
    assert re.search(r"No brand 100.0% negative \S+ to \S+ 3 ", shown(tmp_path / "report.html"))


def test_mentions_are_groups(summary, write):
    texts = [
        "@Acme @acme bad",
        "bad, @Acme.Why",
        "me@bolt.com http://x.example/@bolt",
        "@a.bsky.social",
    ]
    found = summary(
        write([(text, text, "negative") for text in texts], COLUMNS[:3]), "--by", "mention"
    )
    assert counts(found["groups"]) == [("@Acme", 2, 2), ("@a.bsky.social", 1, 1)]


def test_lists_nested_fields_and_offsets_are_read(summary, tmp_path):
    records = [
        {
            "text": "so awful",
            "label": [[3, 8, "negative"]],
            "tags": ["a", "b"],
            "user": {"name": "x"},
        },
        {"text": "so good", "label": [[3, 7, "positive"]], "tags": ["a"], "user": {"name": "x"}},
    ]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert counts(summary(path, "--by", "tags")["groups"]) == [("b", 1, 1), ("a", 2, 1)]
    assert counts(summary(path, "--by", "user.name")["groups"]) == [("x", 2, 1)]
    assert "so <mark>awful</mark>" in (tmp_path / "report.html").read_text("utf-8")


def test_the_negative_labels_are_named_and_can_be_chosen(summary, write, tmp_path):
    source = write([(*LOST, label) for label in ("hate", "worry", "meh", "love")], COLUMNS[:3])
    assert summary(source)["negative"] == 2
    assert "Counted as negative: hate, worry. Not counted: meh, love." in shown(
        tmp_path / "report.html"
    )
    assert summary(source, "--negative", "Meh")["negative_labels"] == ["meh"]


def test_a_file_with_no_complaint_is_not_negative(report, write):
    page = shown(report("trends", write(tweets("", "", 0, 3))))
    assert "Overall 0% negative" in page
    assert "No label is called" not in page


def test_posts_without_an_answer_are_counted_by_reason(summary, write, tmp_path):
    found = summary(write([("I hate this", 1), ("[deleted]", 2), ("", 3)], ["text", "n"]))
    assert (found["posts"], found["negative"]) == (1, 1)
    assert found["left_out"] == {"with no text": 1, "deleted or unavailable": 1}
    assert found["model"] == tse.load().digest
    assert found["model"] in shown(tmp_path / "report.html")


def test_rows_are_numbered_as_in_a_spreadsheet(report, write):
    rows = [("two\nlines", "two", "negative"), (*LOST, "")]
    assert "(row 3) with no label" in shown(report("trends", write(rows, COLUMNS[:3])))


def test_rows_are_predicts_with_a_topic(report, tmp_path):
    records = [
        {"text": "my bag is awful", "n": 1, "topic": [1]},
        {"text": "", "n": 2, "topic": None},
    ]
    (source := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "topics.txt").write_text("Bags: bag")
    report("trends", source, "--rows", tmp_path / "rows.json", "--topics", tmp_path / "topics.txt")
    main(["predict", "-i", str(source), "-o", str(tmp_path / "predicted.json")])
    rows, predicted = (
        json.loads((tmp_path / f"{n}.json").read_text()) for n in ("rows", "predicted")
    )
    assert rows == [predicted[0] | {"tse_topic": "Bags"}, predicted[1] | {"tse_topic": None}]

    report("trends", tmp_path / "predicted.json", "--rows", tmp_path / "again.csv")
    again = pd.read_csv(tmp_path / "again.csv")
    assert again.tse_confidence[0] == predicted[0]["confidence"]


def test_each_name_gets_its_own_opinion(summary, write, tmp_path):
    texts = ["Acme was fantastic, but Bolt was awful", "I hate Bolt", "nice weather"]
    source = write([(text, "x") for text in texts], ["text", "place"])
    found = summary(source, "--about", "Acme,Bolt", "--rows", tmp_path / "rows.csv")
    assert counts(found["groups"]) == [("Bolt", 2, 2), ("Acme", 1, 0)]
    assert found["left_out"] == {"without the name": 1}
    rows = pd.read_csv(tmp_path / "rows.csv", na_filter=False)
    assert rows.about_Acme.tolist() == ["positive", "", ""]
    assert "" not in rows.label.tolist()
    found = summary(source, "--about", "Bolt,Absent", "--by", "place")
    assert counts(found["groups"]) == [("Bolt · x", 2, 2)]


def test_a_page_for_sharing_holds_no_post(report, write, outage):
    rows = [
        ("they lost my bag again, says Jo Secret", *LOST[1:], "negative", *outage[0][3:]),
        *outage,
    ]
    assert "Secret" in report("trends", write(rows), *BOTH).read_text("utf-8")
    page = report("trends", write(rows), *BOTH, "--no-posts").read_text("utf-8")
    assert "lost my bag" in page
    for absent in ("secret", "they lost", "the app", "<script", "href="):
        assert absent not in page.lower().partition("</style>")[2]


def test_a_large_page_holds_a_fair_sample(report, write, monkeypatch):
    monkeypatch.setattr("tse.reports.trends.embedded.MOST_POSTS", 300)
    path = report("trends", write(tweets("", "", 500, 1500)))
    data = json.loads(re.search('id="data">(.*)</script>', path.read_text("utf-8"))[1])
    assert data["posts"]["label"].count(0) == pytest.approx(75, abs=20)
    assert "random sample of 300 of the 2,000 posts" in shown(path)
    assert "25% of 2,000 posts" in shown(path)


def test_thin_months_before_a_burst_stay_in_the_timeline(report, write):
    thin = [
        tweets("", str(day.date()), 1, 0)[0]
        for day in pd.date_range("2024-01-01", periods=6, freq="15D")
    ]
    burst = tweets("", "2024-04-01", 200, 200) + tweets("", "2024-04-02", 200, 200)
    path = report("trends", write(thin + burst), "--time", "when")
    assert "far from the rest" not in shown(path)
    heat_map = re.search('id="shares".*?</table>', path.read_text("utf-8"), re.DOTALL)[0]
    assert (heat_map.count("<a "), heat_map.count("--heat")) == (7, 1)


def test_no_line_crosses_an_empty_day(report, write):
    rows = [row for day in (1, 2, 5) for row in tweets("", f"2024-04-0{day}", 30, 0)]
    page = report("trends", write(rows), "--time", "when").read_text("utf-8")
    assert page.count('class="join"') == 1


@pytest.fixture
def checked(write, tmp_path):
    """A file that is half negative, and checks by which half of the rest are too."""
    source = write(
        [(f"post {n}", "post", ("negative", "positive")[n % 2]) for n in range(400)], COLUMNS[:3]
    )

    def arguments(size=40, extra=(), **columns):
        rows = [
            (f"'ｐost  {n}", "positive" if n % 4 == 1 else "negative", True) for n in range(size)
        ]
        table = pd.DataFrame([*rows, *extra], columns=["text", "label", "random"]).assign(**columns)
        table.dropna(axis=1).to_csv(tmp_path / "checked.csv", index=False)
        return source, "--checked", tmp_path / "checked.csv"

    return arguments


def test_only_random_checks_correct_a_share(summary, checked, tmp_path):
    by_hand = [(f"post {n}", "positive", False) for n in range(100, 200)]
    found = summary(*checked(extra=[*by_hand, ("not in the file", "positive", True)]))
    assert (found["negative"], found["share"], found["corrected"]) == (200, 0.75, True)
    assert 0.6 < found["low"] < 0.7 < 0.8 < found["high"] < 0.9
    assert "(line 142) whose post" in shown(tmp_path / "report.html")


def test_labels_that_may_have_learned_the_checks_are_not_trusted(summary, checked, tmp_path):
    summary(*checked(predicted_label="positive"))
    assert "rest on the checked posts alone" in shown(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 29}, "needs 30 or more"),
        ({"random": None}, "no column called 'random'"),
        ({"random": "maybe"}, "line 2: 'random' is 'maybe'"),
        ({"label": "negatve"}, "has the label 'negatve'"),
    ],
)
def test_checks_that_cannot_correct_are_refused(report, checked, options, message):
    with pytest.raises(SystemExit, match=message):
        report("trends", *checked(**options))
