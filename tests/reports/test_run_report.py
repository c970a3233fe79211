import json
import math

import numpy as np
import pandas as pd
import pytest

from tse.analysis.causes import find_causes
from tse.reports.shared.charts import Axis


def test_sections_follow_what_the_run_saved(report, write_run):
    history = [{"step": 5, "train/loss": math.nan}, {"step": 9, "val/accuracy": 0.5}]
    network = report("run", write_run("a", spans=True, files={"history.json": history}))
    page = network.read_text(encoding="utf-8")
    assert "Learning curves" in page
    assert "Strongest words" not in page

    words = {"strongest_words.json": {"positive": [["<3", 2.0]], "negative": []}}
    page = report("run", write_run("b", files=words)).read_text(encoding="utf-8")
    assert "&lt;3" in page
    assert "Learning curves" not in page
    assert "<th>Jaccard" not in page


@pytest.mark.parametrize("labels", [2, 50])
def test_any_labels_will_do(report, write_run, sample, labels):
    rows = sample[:100].assign(sentiment=[f"mood {row % labels}" for row in range(100)])
    page = report("run", write_run(rows=rows)).read_text(encoding="utf-8")
    assert "10 posts have the wrong label" in page
    assert "Neutral against not" not in page


def test_causes():
    table = pd.DataFrame(
        {
            "text": ["sooo good", "I don`t know... www.example.com", "a knot, 1000 of them"],
            "sentiment": ["good", "neutral", "neutral"],
            "label": ["good", "good", "neutral"],
            "p_good": [0.9, 0.55, 0.1],
            "p_neutral": [0.1, 0.45, 0.9],
            "unknown_words": [0, 0, 2],
        }
    )
    found = {each.name: each.rows.tolist() for each in find_causes(table, ["good", "neutral"])}
    assert found == {
        "Unknown words": [False, False, True],
        "Stretched words": [True, False, False],
        "Negation": [False, True, False],
        "Low confidence": [False, False, False],
        "Neutral against not": [False, True, False],
    }


def test_low_confidence_is_relative_to_the_models_other_answers():
    odds = 0.5 + np.arange(10, 0, -1) / 1000
    table = pd.DataFrame(
        {"text": "a", "sentiment": "a", "label": "a", "p_a": odds, "p_b": 1 - odds}
    )
    (cause,) = (each for each in find_causes(table, ["a", "b"]) if each.name == "Low confidence")
    assert np.flatnonzero(cause.rows).tolist() == [8, 9]


def test_curves_mark_the_step_that_has_the_final_scores(report, write_run):
    scores = {10: 0.5, 20: 65 / 75, 30: 0.9, 40: 0.7}
    history = [{"step": step, "val/accuracy": score} for step, score in scores.items()]
    page = report("run", write_run(files={"history.json": history})).read_text(encoding="utf-8")
    assert '<text x="50.0%" y="-7" style="text-anchor:middle">saved</text>' in page


@pytest.mark.parametrize("broken", [3, 75])
def test_probabilities_that_are_not_numbers_leave_the_browser_working(report, write_run, broken):
    path = write_run() / "predictions.csv"
    rows = pd.read_csv(path)
    rows.loc[: broken - 1, ["confidence", "p_negative", "p_neutral", "p_positive"]] = math.nan
    rows.to_csv(path, index=False)
    page = report("run", path.parent).read_text(encoding="utf-8")
    data = json.loads(page.partition('id="data">')[2].partition("</script>")[0])
    assert data["rows"]["confidence"].count(None) == broken
    assert f"not numbers for {broken} posts" in page


def test_true_spans_are_promised_only_if_the_data_has_them(report, write_run, sample):
    folder = write_run(rows=sample[:50].assign(selected_text=""), spans=True)
    page = report("run", folder).read_text(encoding="utf-8")
    assert "is underlined" in page
    assert "is shaded" not in page
    assert "lowest Jaccard" not in page


@pytest.mark.parametrize("file", ["predictions.csv", "history.json", "metrics.json"])
def test_a_damaged_run_is_named(report, write_run, file):
    folder = write_run()
    (folder / file).write_text("{oops")
    with pytest.raises(SystemExit, match=f"Error: {folder}"):
        report("run", folder)


def test_a_sweep_is_pointed_to_compare(report, write_run):
    write_run("0")
    with pytest.raises(SystemExit, match="tse report compare"):
        report("run", write_run("1").parent)


@pytest.mark.parametrize("values", [[0.7, 0.7], [0.1, 0.3], [-3, 20_000], [0.7012, 0.7019]])
def test_an_axis_holds_its_values_under_a_few_distinct_ticks(values):
    axis = Axis.linear("", values)
    assert all(0 <= axis.place(value) <= 100 for value in values)
    assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 7
