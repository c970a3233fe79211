import math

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
    assert "10 tweets have the wrong label" in page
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
        "Low confidence": [False, True, False],
        "Neutral against not": [False, True, False],
    }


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
