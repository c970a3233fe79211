import pandas as pd
import pytest

from tests.reports.pages import shown
from tse.analysis.periods import Timeline
from tse.analysis.phrases import Phrases
from tse.analysis.polarity import Scale
from tse.cli import main
from tse.runs.intervals import Share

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
        assert "Acme 73% of 82 tweets were negative (95% interval 63% to 82%)" in text
        assert "Saturday 14 March 2020 95% of 40 tweets" in text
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
        assert "(line 2) with no date" in text
        assert "(line 3) whose date can't be read, such as 'soon'" in text
        assert "(line 4) dated far from the rest" in text
        assert "(line 5) with no brand" in text
        assert "(line 6) with no label" in text
    assert "128 tweets, from 13 Mar 2020 to 15 Mar 2020" in page


def test_only_the_largest_groups_are_shown(report, write, brands):
    rows = brands + [row for number in range(500) for row in tweets(f"b{number}", "", 1, 0)]
    page = shown(report("trends", write(rows), "--by", "brand"))
    assert "20 largest of 503 groups" in page
    assert "b499" not in page


def test_a_tweet_counts_once_for_each_hashtag(report, write):
    texts = ["bad #Rain #rain #wind", "bad #Rain's back", "bad #1 http://example.com/#top &#39;"]
    source = write([(text, "bad", "negative") for text in texts], COLUMNS[:3])
    page = shown(report("trends", source, "--by", "hashtag")).lower()
    assert "#rain 100% negative, of 2" in page
    assert "#wind 100% negative, of 1" in page
    assert "(line 4) with no hashtag" in page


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
    assert timeline.place(times).iloc[[0, -1]].tolist() == [0, len(timeline.periods) - 1]


def reasons(marked):
    """For tweets whose span is in square brackets."""
    rows = pd.DataFrame(
        [(t.replace("[", "").replace("]", ""), t.index("["), t.index("]") - 1) for t in marked],
        columns=["text", "start", "end"],
    )
    return Phrases(rows).commonest(rows.index, 5)


def test_phrases_are_whole_and_keep_their_negation():
    found = reasons(
        ["[not very happy]"] * 3 + ["[I LOST my bag!]", "[lost my bag]", "[no]", "[no]"]
    )
    assert [each[:2] for each in found] == [("not very happy", 3), ("lost my bag", 2)]


def test_a_word_comes_with_the_phrases_around_it():
    (found,) = reasons(["[worst] day", "the [worst] customer service", "[worst] customer service!"])
    assert found.settings == ["worst customer service"]
    assert found.examples.index.tolist() == [1, 2]


def test_intervals_are_wilsons():
    assert Share(81, 263).interval == pytest.approx((0.308, 0.2553, 0.3662), abs=1e-4)
    assert Share(3, 3).interval == pytest.approx((1, 0.4385, 1), abs=1e-4)
