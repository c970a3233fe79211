import json
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import f1_score

import tse
from tests.helpers import run, sample, write_obvious
from tse.errors import InputError
from tse.inference.answers import Skip, skip_counts
from tse.runs.scoring import metrics
from tse.text.posts import Posts

TEXTS = ["I love this so much", "", "worst day ever, I hate it 😭"]


def test_an_ensemble_averages_across_tokenizers(crf_run, roberta_run):
    def distributions(*runs):
        ensemble = tse.load(*runs).ensemble
        [(_, logits)] = ensemble.run(Posts.cut(TEXTS[2:]))
        spans = ensemble.span_probabilities(logits, np.array([2]))
        return ensemble.label_probabilities(logits), spans

    members = zip(distributions(crf_run), distributions(roberta_run), strict=True)
    for mixed, (one, other) in zip(distributions(crf_run, roberta_run), members, strict=True):
        np.testing.assert_allclose(mixed, (one + other) / 2, atol=1e-6)
        np.testing.assert_allclose(mixed.sum(), 1, atol=1e-5)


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


@pytest.mark.parametrize("name", ["weights.safetensors", "vocabulary.json"])
def test_a_file_that_has_changed_is_named(crf_run, tmp_path, name):
    file = shutil.copytree(crf_run / "model", tmp_path / "model") / name
    content = file.read_bytes()
    file.write_bytes(b'["other"]' if name.endswith("json") else content[:-100] + bytes(100))
    with pytest.raises(InputError, match=f"{name} is damaged"):
        tse.load(tmp_path)


def test_a_digest_follows_the_models_files(crf_run, roberta_run, tmp_path):
    copy = shutil.copytree(crf_run / "model", tmp_path / "model")
    assert tse.load(copy).digest == tse.load(crf_run).digest != tse.load(roberta_run).digest


def test_one_core_holds_for_torch(crf_run):
    predictor, seen, usual = tse.load(crf_run, cores=1), [], torch.get_num_threads()
    predictor.models[0].network.register_forward_hook(
        lambda *_: seen.append(torch.get_num_threads())
    )
    torch.set_num_threads(2)
    predictor.predict("so good")
    assert (seen, torch.get_num_threads()) == ([1], 2)
    torch.set_num_threads(usual)


def test_placeholders_get_no_label(crf_run):
    texts = [
        "[deleted]",
        "[removed] [removed]",
        "Not Available",
        "not available",
        "I [deleted] it",
        "",
    ]
    skipped = tse.load(crf_run).answer(texts).skipped
    assert skip_counts(skipped) == {"with no text": 1, "deleted or unavailable": 3}
    assert skipped[3:5].tolist() == [Skip.NONE] * 2


@pytest.mark.parametrize("seed", range(5))
def test_macro_f1_equals_scikit_learns(seed):
    true, predicted = np.random.default_rng(seed).choice(list("abcd"), (2, 12))
    scores = metrics(pd.DataFrame({"sentiment": true, "label": predicted}))
    assert scores["macro_f1"] == pytest.approx(f1_score(true, predicted, average="macro"))


@pytest.mark.parametrize("cores", [1, 2], ids=["alone", "in threads and processes"])
def test_a_result_depends_on_neither_neighbours_nor_cores(monkeypatch, cores):
    monkeypatch.setattr("tse.inference.predictor.BATCH_TEXTS", 2)
    predictor, texts = tse.load(cores=cores), [*sample().text[:90], ""]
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
