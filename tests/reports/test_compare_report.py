import json

import pytest

from tse.cli import main
from tse.runs.ranking import Ranking
from tse.runs.run import find_runs

SVM = {"name": "svm"}


def ranking(folder):
    return Ranking(find_runs([folder.parent])[0])


def test_ranks_by_validation_and_not_by_test(report, write_run, capsys):
    write_run("0", wrong=30, model=SVM, results={"test/accuracy": 0.99})
    folder = write_run("1", wrong=15, results={"test/accuracy": 0.5, "vectors": "glove.6B.50d"})
    page = report("compare", folder.parent).read_text(encoding="utf-8")
    printed = capsys.readouterr()
    first, second = (line.split() for line in printed.out.splitlines()[1:3])
    assert first[:3] == ["1", "bilstm_crf", "0.8000"]
    assert {"0.5000", "glove.6B.50d"} <= set(first)
    assert second[:3] == ["2", "svm", "0.6000"]
    assert "glove.6B.50d" in page
    assert "99.00%" in page
    assert not printed.err


def test_folds_are_pooled_as_cv_pools_them(write_run, capsys):
    for fold in range(3):
        folder = write_run(str(fold), fold=fold, wrong=fold, spans=True)
    ranked = ranking(folder)
    (recipe,) = ranked.recipes
    main(["cv", str(folder.parent), "--json"])
    (pooled,) = json.loads(capsys.readouterr().out)
    assert ranked.metric == "jaccard"
    assert ranked.score(recipe)._asdict() == pooled["scores"]["jaccard"]
    assert not ranked.warnings()


def test_repeats_are_listed_apart(write_run):
    write_run("0")
    names = [each.name for each in ranking(write_run("1")).recipes]
    assert names == ["bilstm_crf (runs/0)", "bilstm_crf (runs/1)"]


def test_the_gap_is_paired(write_run):
    write_run("0", wrong=10)
    ranked = ranking(write_run("1", wrong=15, model=SVM))
    best, second = ranked.recipes
    assert ranked.gap(second).mean == pytest.approx(-5 / 75)
    assert ranked.gap(second).high < 0
    assert ranked.score(second).high > ranked.score(best).low


def test_other_splits_and_unfinished_runs_are_warned_of(report, write_run, capsys):
    write_run("0")
    write_run("1", model=SVM, results={"split": "another"})
    unfinished = write_run("2")
    (unfinished / "metrics.json").unlink()
    page = report("compare", unfinished.parent).read_text(encoding="utf-8")
    for text in (page, capsys.readouterr().err):
        assert "2 different splits" in text
        assert f"Left out {unfinished}" in text


def test_features_are_a_grid_and_not_a_swept_setting(report, write_run):
    write_run("0", model=SVM, features={"name": "tfidf", "min_df": 1, "max_words": 5000})
    folder = write_run("1", model=SVM, features={"name": "onehot", "min_df": 2})
    assert [each.name for each in ranking(folder).recipes] == ["svm + tfidf", "svm + onehot"]
    page = report("compare", folder.parent).read_text(encoding="utf-8")
    assert "Features by classifier" in page
    assert "Swept settings" not in page


@pytest.mark.parametrize("values", [(1, 2, 5), (1, 30, 1000), (10, 20, None)])
def test_a_curve_has_a_line_for_each_value_of_the_other_setting(report, write_run, values):
    for value in values:
        for stem in (True, False):
            features = {"name": "onehot", "min_df": value, "stem": stem}
            folder = write_run(f"{value}{stem}", model=SVM, features=features)
    page = report("compare", folder.parent).read_text(encoding="utf-8")
    curve = page.partition("against features.min_df")[2].partition("</figure>")[0]
    assert curve.count('class="join"') == 4
    assert "svm + onehot features.stem=true</li>" in curve
