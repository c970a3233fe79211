import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import tse
from tests.helpers import run, sample, write_obvious
from tse.errors import InputError
from tse.inference.scoring import metrics

TEXTS = ["I love this so much", "", "worst day ever, I hate it 😭"]


def test_an_ensemble_averages_across_tokenizers(crf_run, roberta_run):
    def distributions(*runs):
        predictor = tse.load(*runs)
        logits = predictor.logits(predictor.read(TEXTS).batch(np.arange(2)))
        return predictor.distributions(logits, np.array([2, 0]))

    members = zip(distributions(crf_run), distributions(roberta_run), strict=True)
    for mixed, (one, other) in zip(distributions(crf_run, roberta_run), members, strict=True):
        np.testing.assert_allclose(mixed, (one + other) / 2, atol=1e-6)
        np.testing.assert_allclose(mixed.reshape(2, -1).sum(1), 1, atol=1e-5)


def test_a_text_without_words_keeps_its_place(crf_run):
    predictor = tse.load(crf_run)
    assert [bool(each.label) for each in predictor.predict(TEXTS)] == [True, False, True]
    assert predictor.predict([]) == []
    assert [each.label for each in predictor.predict(pd.Series([None, " "]))] == ["", ""]


def test_a_given_sentiment_is_the_one_explained(crf_run):
    found = tse.load(crf_run).predict("I love this so much", [" Neutral"])[0]
    assert (found.label, found.span) == ("neutral", "I love this so much")
    with pytest.raises(InputError, match="'meh' is not one of the model's"):
        tse.load(crf_run).predict("x", ["meh"])


@pytest.mark.parametrize("features", ["onehot", "tfidf"])
def test_a_long_post_is_read_to_its_end(train, tmp_path, features):
    data = write_obvious(tmp_path / "three.csv")
    predictor = tse.load(train("model=heaviest_words", f"features={features}", data))
    filler = "I take the bus. " + "It is the 9 bus on Tuesday. " * 850
    found = predictor.predict(filler + "I hate it")[0]
    assert (found.label, "hate" in found.span, found.start >= len(filler)) == (
        "negative",
        True,
        True,
    )
    with pytest.raises(InputError, match="text 2 has 25,001 characters"):
        predictor.predict(["fine", "x" * 25_001])


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "format version 99"), ({"kind": "os"}, "no model named 'os'")],
)
def test_a_foreign_card_is_refused(crf_run, tmp_path, change, message):
    card = shutil.copytree(crf_run / "model", tmp_path / "model") / "model.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(InputError, match=message):
        tse.load(tmp_path)


def test_truncated_weights_are_named(crf_run, tmp_path):
    weights = shutil.copytree(crf_run / "model", tmp_path / "model") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(InputError, match="Can't load the model in"):
        tse.load(tmp_path)


@pytest.mark.parametrize("seed", range(5))
def test_macro_f1_equals_scikit_learns(seed):
    true, predicted = np.random.default_rng(seed).choice(list("abcd"), (2, 12))
    scores = metrics(pd.DataFrame({"sentiment": true, "label": predicted}))
    assert scores["macro_f1"] == pytest.approx(f1_score(true, predicted, average="macro"))


@pytest.mark.parametrize("cores", [1, 2])
@pytest.mark.parametrize("part_size", [5, 25], ids=["processes", "threads"])
def test_a_result_depends_on_neither_neighbours_nor_cores(monkeypatch, cores, part_size):
    monkeypatch.setattr("tse.inference.reading._ITEMS_AT_ONCE", part_size)
    predictor, texts = tse.load(cores=cores), [*sample().text[:60], ""]
    for text, found in zip(texts, predictor.predict(texts), strict=True):
        alone = predictor.predict(text)[0]
        assert (found.label, found.start, found.end) == (alone.label, alone.start, alone.end)
        assert found.probabilities == pytest.approx(alone.probabilities, abs=1e-5)


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = "import tse\nprint(len(tse.load(cores=2).predict(['hi'] * 40_000)))"
    (tmp_path / "script.py").write_text(script)
    assert run([sys.executable, tmp_path / "script.py"]) == "40000\n"


@pytest.mark.parametrize("texts", [None, b"hi", [b"hi"], pd.DataFrame({"text": ["hi"]})])
def test_what_is_not_text_is_refused(texts):
    with pytest.raises(InputError, match="not "):
        tse.load().predict(texts)


def test_an_empty_row_needs_no_sentiment():
    found = tse.load().predict(["fine", None], ["positive", None])
    assert [each.label for each in found] == ["positive", ""]
