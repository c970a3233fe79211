import json
import sys

import pytest

from tests.helpers import SMALL, displaced_sample, metrics_of, run


@pytest.fixture(scope="module")
def shifted_run(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kaggle")
    displaced_sample().to_csv(folder / "train.csv", index=False)
    return train(*SMALL, f"data.dir={folder}", "trainer.max_epochs=6", "optimizer.lr=0.02")


def test_a_new_process_reproduces_the_validation_score(shifted_run, tse, tmp_path):
    rows, answers = shifted_run / "predictions.csv", tmp_path / "submission.csv"
    run([sys.executable, "-m", "tse", "submit", "-m", shifted_run, "-i", rows, "-o", answers])
    scores = json.loads(tse("score", rows, answers, "--json"))
    assert scores["jaccard"] == pytest.approx(metrics_of(shifted_run)["val/jaccard"], abs=1e-9)


def test_only_submissions_of_a_shifted_model_are_displaced(shifted_run, crf_run, tse, write):
    source = write("in.csv", "textID,text,sentiment\na,     wow,positive\n")
    target = source.with_name("out.csv")
    tse("submit", "-m", shifted_run, "-i", source, "-o", target, "--offsets")
    assert target.read_text() == "textID,start,end\na,0,0\n"
    tse("submit", "-m", crf_run, "-i", source, "-o", target, "--offsets")
    assert target.read_text() == "textID,start,end\na,5,8\n"
    assert "[wow]" in tse("predict", "-m", shifted_run, "     wow")


def test_only_a_neutral_submission_keeps_its_link(shifted_run, tse, write):
    rows = "textID,text,sentiment\na,bus http://t.co/a,neutral\nb,bus http://t.co/a,positive\n"
    target = (source := write("in.csv", rows)).with_name("out.csv")
    tse("submit", "-m", shifted_run, "-i", source, "-o", target, "--offsets")
    assert target.read_text() == "textID,start,end\na,0,17\nb,0,3\n"


def test_evaluate_reproduces_the_validation_scores(shifted_run, tse):
    rows = shifted_run / "predictions.csv"
    scores = json.loads(tse("evaluate", rows, "-m", shifted_run, "--json"))
    for name in ("jaccard", "accuracy", "macro_f1", "macro_recall"):
        assert scores[name] == pytest.approx(metrics_of(shifted_run)[f"val/{name}"], abs=1e-9)


def test_a_submission_has_every_id_in_order_and_quoted_spans(crf_run, tse, write):
    rows = 'textID,text,sentiment\n007,NA,Neutral\n1e10,,neutral\n"a,b","""",positive\n'
    source = write("in.csv", rows)
    tse("submit", "-m", crf_run, "-i", source, "-o", source.with_name("out.csv"))
    expected = 'textID,selected_text\n007,"NA"\n1e10,""\n"a,b",""""\n'
    assert source.with_name("out.csv").read_text() == expected


GOLD = "textID,selected_text,sentiment\na,so good,positive\nb,,neutral\n"


def test_score_matches_rows_by_id(tse, write):
    answers = write("answers.csv", "textID,selected_text,label\nb,,positive\na,Good,positive\n")
    scores = json.loads(tse("score", write("gold.csv", GOLD), answers, "--json"))
    assert (scores["rows"], scores["jaccard"], scores["accuracy"]) == (2, 0.5, 0.5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,x\n", r"answers.csv is missing 1 ID \('b'\)"),
        ("a,x\nb,y\na,z\n", r"duplicate rows for 1 ID \('a'\)"),
        ("a,x\nb,y\nc,z\n", r"gold.csv is missing 1 ID \('c'\)"),
    ],
)
def test_score_reports_ids_that_do_not_pair_up(tse, write, rows, message):
    with pytest.raises(SystemExit, match=message):
        tse("score", write("gold.csv", GOLD), write("answers.csv", "textID,selected_text\n" + rows))


def test_cv_pools_folds_and_pairs_models(train, tse):
    sweep = train("-m", "model=whole_tweet,heaviest_words", "data.fold=0,1,2,3,4")
    whole, heaviest = json.loads(tse("cv", sweep, "--json"))
    folds = [metrics_of(sweep / str(job))["val/jaccard"] for job in range(5)]
    score, gain = whole["scores"]["jaccard"], heaviest["differences"]["jaccard"]
    assert (whole["rows"], whole["folds"]) == (750, [0, 1, 2, 3, 4])
    assert score["low"] < score["mean"] == pytest.approx(sum(folds) / 5)
    assert gain["mean"] == pytest.approx(heaviest["scores"]["jaccard"]["mean"] - score["mean"])
    # Both take their labels from the same classifier, which only a paired interval can show.
    assert heaviest["differences"]["accuracy"] == {"mean": 0, "low": 0, "high": 0}
