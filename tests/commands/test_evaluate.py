import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, recall_score

from tests.helpers import displaced_sample, sample
from tse.runs.scoring import metric_intervals, metrics

POSTS = """id,text,label,kind
a,I love it,positive,easy
b,I hate it,negative,easy
c,I love it so much,negative,hard
d,[deleted],neutral,hard
e,no label,,hard
"""


def evaluate(tse, *arguments):
    return json.loads(tse("evaluate", *arguments, "--json"))


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "d", ""])), min_size=1)
)
def test_metrics_agree_with_scikit_learn(pairs):
    truth, guess = map(list, zip(*pairs, strict=True))
    options = {"average": "macro", "zero_division": 0}
    expected = {
        "accuracy": accuracy_score(truth, guess),
        "macro_f1": f1_score(truth, guess, labels=sorted({*truth, *guess} - {""}), **options),
        "macro_recall": recall_score(truth, guess, labels=sorted(set(truth)), **options),
    }
    assert metrics(pd.DataFrame({"sentiment": truth, "label": guess})) == pytest.approx(expected)


def test_the_interval_of_macro_recall_is_as_wide_as_theory_says():
    guess = ["a"] * 800 + ["b"] * 200 + ["a"] * 40 + ["b"] * 60
    table = pd.DataFrame({"sentiment": ["a"] * 1000 + ["b"] * 100, "label": guess})
    reach = 1.96 * np.sqrt(0.8 * 0.2 / 1000 + 0.6 * 0.4 / 100) / 2
    expected = pytest.approx((0.7, 0.7 - reach, 0.7 + reach), abs=0.004)
    assert metric_intervals(table)["macro_recall"] == expected


def test_a_post_with_no_answer_is_wrong_and_one_with_no_label_is_left_out(tse, write, caplog):
    scores = evaluate(tse, write("posts.csv", POSTS), "--by", "kind")
    assert (scores["rows"], scores["accuracy"], scores["macro_recall"]) == (4, 0.5, 0.5)
    assert scores["confusion"] == [[1, 0, 1], [0, 0, 0], [0, 0, 1]]
    assert {name: own["accuracy"] for name, own in scores["by"].items()} == {"easy": 1, "hard": 0}
    assert "jaccard" not in scores
    assert "count as wrong: 1 deleted or unavailable" in caplog.text
    assert "Left out 1 row (row 6)" in caplog.text


def test_the_terminal_and_the_page_show_the_scores(tse, write, tmp_path):
    printed = tse("evaluate", write("posts.csv", POSTS), "--by", "kind", "-o", tmp_path / "e.html")
    lines = [line.split() for line in printed.splitlines()]
    assert ["Accuracy", "0.5000", "0.1500", "to", "0.8500"] in lines
    assert ["neutral", "0", "0", "0", "1"] in lines
    assert ["easy", "2", "1.0000"] in lines
    page = (tmp_path / "e.html").read_text(encoding="utf-8")
    for part in ("By kind", "Error browser", "explains the predicted label", "I love it so much"):
        assert part in page


def test_other_names_for_labels_must_be_matched(tse, write):
    source = write("posts.csv", "text,label\nI love it,4\nI hate it,0\nI like it,3\n")
    with pytest.raises(SystemExit, match="no label in common"):
        evaluate(tse, source)
    scores = evaluate(tse, source, "--rename-labels", "0=negative, 4=Positive")
    assert scores["accuracy"] == pytest.approx(2 / 3)
    assert scores["labels"] == ["negative", "neutral", "positive", "3"]


def test_jaccard_is_what_a_submission_scores(tse, tmp_path):
    rows, gold, answers = displaced_sample()[:150], tmp_path / "gold.csv", tmp_path / "answers.csv"
    rows.loc[0, ["text", "selected_text"]] = "[deleted]"
    rows.to_csv(gold, index=False)
    tse("submit", "-i", gold, "-o", answers)
    expected = json.loads(tse("score", gold, answers, "--json"))["jaccard"]
    assert evaluate(tse, gold)["jaccard"] == pytest.approx(expected)


def test_true_spans_are_not_shifted_for_a_model_that_learned_the_shift(tse, write):
    source = write("posts.csv", "text,label,span\n     wow,positive,wow\n   ugh,negative,ugh\n")
    assert evaluate(tse, source)["jaccard"] == 1


def test_one_fold_is_scored_alone(tse, tmp_path):
    rows = sample()[:60].assign(fold=np.arange(60) % 3)
    for name, part in {"all": rows, "one": rows[rows.fold == 1]}.items():
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    whole = tmp_path / "all.csv"
    assert evaluate(tse, whole, "--folds", whole, "--fold", 1) == evaluate(
        tse, tmp_path / "one.csv"
    )
    with pytest.raises(SystemExit, match=r"no row .* in fold 7"):
        evaluate(tse, whole, "--folds", whole, "--fold", 7)


def test_a_models_own_labels_are_not_taken_for_true_ones(tse, write, tmp_path):
    tse(
        "predict", "-i", write("in.csv", "text\nI love it\nI hate it\n"), "-o", tmp_path / "out.csv"
    )
    with pytest.raises(SystemExit, match="tse wrote the labels"):
        evaluate(tse, tmp_path / "out.csv")
    assert "jaccard" not in evaluate(tse, tmp_path / "out.csv", "--label-column", "label")
