import json
import re

import pytest

from tse.cli import main
from tse.runs.ranking import Ranking
from tse.runs.recipes import pool_folds
from tse.runs.run import find_runs

SVM = {"name": "svm"}


def ranking(folder):
    return Ranking(pool_folds(find_runs([folder.parent])[0]))


def test_ranks_by_validation_and_not_by_test(report, write_run, capsys):
    write_run("0", wrong=30, model=SVM, results={"test/accuracy": 0.99})
    folder = write_run("1", wrong=15, results={"test/accuracy": 0.5, "vectors": "glove.6B.50d"})
    page = report("compare", folder.parent).read_text(encoding="utf-8")
    printed = capsys.readouterr()
    first, second = (line.split() for line in printed.out.splitlines()[1:3])
    assert first[:3] == ["1", "bilstm_crf", "0.8000"]
    assert {"0.5000", "glove.6B.50d"} <= set(first)
    assert second[:3] == ["2", "svm", "0.6000"]
    assert "-0.2000" in second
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


def test_a_recipe_that_two_sweeps_share_stays_pooled(write_run):
    for fold, wrong in enumerate([0, 20, 25]):
        write_run(f"a{fold}", fold=fold, wrong=wrong, model=SVM | {"C": 1})
        write_run(f"b{fold}", fold=fold, wrong=wrong + 2, model=SVM | {"C": 1.0})
        folder = write_run(f"c{fold}", fold=fold, wrong=10, model=SVM | {"C": 2})
    ranked = ranking(folder)
    first, shared = ranked.recipes
    assert (first.name, shared.name) == ("svm model.C=2", "svm model.C=1")
    assert len(shared.row_scores) == 225
    assert ranked.score(shared).mean == pytest.approx(1 - 48 / 225)
    assert ranked.gap(shared).mean == pytest.approx(-18 / 225)
    assert "averaged: svm model.C=1" in ranked.warnings()[0]


def test_a_count_of_one_is_not_a_share_of_all(write_run):
    write_run("0", model=SVM, features={"name": "tfidf", "min_df": 1})
    folder = write_run("1", model=SVM, features={"name": "tfidf", "min_df": 1.0})
    assert len(ranking(folder).recipes) == 2


def test_runs_on_changed_data_are_listed_apart(write_run):
    write_run("0")
    names = [each.name for each in ranking(write_run("1", results={"split": "other"})).recipes]
    assert names == ["bilstm_crf (runs/0)", "bilstm_crf (runs/1)"]


@pytest.mark.parametrize(
    ("rival", "headline"),
    [
        ({"wrong": 11}, "but its lead over svm is within chance."),
        ({"wrong": 30}, "The best by validation accuracy is bilstm_crf."),
        ({"wrong": 30, "fold": 1}, "but it shares no post with svm."),
    ],
)
def test_only_a_sure_lead_is_called_the_best(report, write_run, capsys, rival, headline):
    write_run("0", wrong=10)
    page = report("compare", write_run("1", model=SVM, **rival).parent).read_text(encoding="utf-8")
    assert headline in page
    assert headline in capsys.readouterr().out


def test_a_run_with_no_validation_rows_is_left_out(report, write_run, capsys):
    write_run("0")
    final = write_run("1", validated=False)
    report("compare", final.parent)
    assert f"Left out {final}, which has no validation rows" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="tse evaluate"):
        main(["cv", str(final)])
    assert "Trained on every row" in report("run", final).read_text(encoding="utf-8")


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


def charts_against(key, page):
    figures = page.read_text(encoding="utf-8").split("<figure")
    return [each.partition("</figure>")[0] for each in figures if f"against {key}" in each]


def ticks(chart):
    return {name: float(left) for left, name in re.findall(r'"left:([\d.]+)%[^>]*>([^<]*)', chart)}


def test_ticks_name_the_values_and_many_lines_are_all_drawn(report, write_run):
    for alpha in (0, 0.001, 0.1, 10):
        for seed in range(7):
            folder = write_run(f"{alpha}-{seed}", model=SVM | {"alpha": alpha, "seed": seed})
    charts = charts_against("model.alpha", report("compare", folder.parent))
    assert [each.count('class="join"') for each in charts] == [6 * 3, 3]
    assert ticks(charts[0]) == {"0": 12.5, "0.001": 37.5, "0.1": 62.5, "10": 87.5}


def test_a_zero_keeps_a_long_sweep_logarithmic(report, write_run):
    for alpha in (0, *(0.001 * 2**power for power in range(13))):
        folder = write_run(str(alpha), model=SVM | {"alpha": alpha})
    (chart,) = charts_against("model.alpha", report("compare", folder.parent))
    assert ticks(chart) == {"0": 0, "0.001": 20, "0.01": 40, "0.1": 60, "1": 80, "10": 100}
