"""Starting from a saved model, with the same labels or others."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import tse
from tests.helpers import corpus_of, metrics_of, sample
from tse import cli
from tse.export.restoring import restored
from tse.inference.predictor import Predictor
from tse.loading import open_model
from tse.models.runtime import TorchModel
from tse.text.jaccard import jaccard
from tse.text.posts import Posts
from tse.training.finetuning import refitted

TEXTS = list(sample().text[:150])


@pytest.fixture(scope="module")
def two_headed_run(train, tmp_path_factory):
    path = tmp_path_factory.mktemp("other") / "other.csv"
    sample()[["text"]].assign(label="neutral").to_csv(path, index=False)
    sources = f"data.sources=[{{name:a}},{{name:b,path:{path},weight:0.2}}]"
    recipe = ["trainer.max_epochs=3", "optimizer.batch_size=32", "model.size=96"]
    return train("model=conv_span", sources, "data.default_head={a:3,b:1}", *recipe)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 2e-3), ("int8", 2e-2)])
def test_an_export_gives_its_network_back(two_headed_run, tmp_path, precision, tolerance):
    cli.main(["export", str(two_headed_run), "-o", str(tmp_path), "--precision", precision])
    back, original = Predictor([restored(open_model(tmp_path))]), tse.load(two_headed_run)
    ours, theirs = back.answer(TEXTS), original.answer(TEXTS)
    np.testing.assert_allclose(ours.probabilities, theirs.probabilities, atol=tolerance)
    assert (ours.spans == theirs.spans).all(1).mean() > 0.95


@pytest.mark.parametrize("run", ["two_headed_run", "crf_run", "roberta_run"])
def test_new_labels_and_one_head_start_as_the_old_ones_that_they_match(request, run):
    start, labels = open_model(request.getfixturevalue(run)), ["meh", "pos", "very negative"]
    network = refitted(start, replace(corpus_of(), labels=[*labels, "neutral"])).eval()
    batch = start.featuriser(Posts.cut(TEXTS[:5])).batch(np.arange(5))
    new, old = TorchModel(start.card, network).logits(batch), start.logits(batch)
    default = np.einsum("bhl,h->bl", old.labels.reshape(5, -1, 3), start.card.head_weights())
    expected = np.column_stack([default.mean(1), default[:, [2, 0, 1]]])
    np.testing.assert_allclose(new.labels, expected, atol=1e-4)
    torch.testing.assert_close(new.spans[:, 1:], old.spans[:, [2, 0, 1]], atol=1e-4, rtol=1e-4)


def test_training_on_labels_alone_keeps_the_spans(train, crf_run, tmp_path, monkeypatch):
    sample().drop(columns="selected_text").to_csv(labels := tmp_path / "labels.csv", index=False)
    options = [
        f"init={crf_run}",
        f"data.train={labels}",
        "callbacks.keep=last",
        "optimizer.lr=0.02",
    ]

    def spans(run):
        return [each.span for each in tse.load(run).predict(TEXTS, sample().sentiment[:150])]

    def agreement():
        run = train(*options, "trainer.max_epochs=3", "loss.adversarial=0")
        return np.mean(list(map(jaccard, spans(run), spans(crf_run))))

    kept = agreement()
    monkeypatch.setattr("tse.training.finetuning._span_weights", lambda labels: 1e-7 + 0 * labels)
    assert kept > agreement() + 0.1


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["model=compact"], "needs model=bilstm_crf"),
        (["model.hidden_size=99"], "model.hidden_size would have no effect"),
        (["model.vectors=glove.6B.50d"], "model.vectors would have no effect"),
    ],
)
def test_the_start_keeps_its_architecture(train, crf_run, overrides, message):
    with pytest.raises(SystemExit, match=message):
        train(f"init={crf_run}", *overrides)


def test_init_chooses_the_model_and_scores_it_as_it_was(train, two_headed_run):
    results = metrics_of(train(f"init={two_headed_run}", "trainer.max_epochs=0"))
    assert results["model"] == "conv_span"
    assert results["val/jaccard"] == pytest.approx(metrics_of(two_headed_run)["val/jaccard"])


def test_the_bundled_model_learns_other_labels(train, two_headed_run, tmp_path, monkeypatch):
    cli.main(["export", str(two_headed_run), "-o", str(tmp_path / "export"), "--precision", "int8"])
    monkeypatch.setattr("tse.loading.BUNDLED", tmp_path / "export")
    rows = [f"I {verb} the {n} bus,{verb}" for n in range(60) for verb in ("love", "hate")]
    (posts := tmp_path / "posts.csv").write_text("\n".join(["text,label", *rows]))
    recipe = ["trainer.max_epochs=8", "optimizer.batch_size=8", "optimizer.lr=0.02"]
    model = tse.load(train("init=bundled", f"data.train={posts}", *recipe))
    found = model.predict(["I love the 99 bus", "I hate the 99 bus"])
    assert ([each.label for each in found], model.finds_spans) == (["love", "hate"], True)
