import pytest

import tse
from tests.reports.pages import shown
from tests.reports.trends.posts import BOTH, COLUMNS, LOST, tweets
from tse.analysis.polarity import Scale
from tse.cli import main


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
