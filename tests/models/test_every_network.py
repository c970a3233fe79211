"""One suite for every network in conf/model. A new model's YAML file enrols it."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import tse
from tests.helpers import sample, tiny_backbone
from tse.export.quantising import quantise
from tse.export.tracing import trace
from tse.inference.answers import Answers
from tse.inference.predictor import Predictor
from tse.inputs.vectors import WordVectors
from tse.text.posts import Posts
from tse.training.checks import parse
from tse.training.compose import CONF, composed
from tse.training.data.corpus import load_corpus
from tse.training.devices.graphs import padded
from tse.training.devices.hardware import Hardware
from tse.training.network_learner import NetworkLearner, Recipe

NETWORKS = [path.stem for path in (CONF / "model").iterdir() if "/recipe" in path.read_text()]
NETWORKS.remove("custom")  # which stands for a user's own
ROWS = np.arange(12)
TEXTS = ["So cooooool", "no", "</s> not what I hoped for, to be honest 😭 @user " * 2]


class Setup:
    def __init__(self, name, backbone):
        config = composed([f"model={name}"])
        if "backbone" in config["model"]:
            config["model"]["backbone"] = str(backbone)
        corpus = load_corpus()
        vectors = WordVectors("test", ["so", "cool", "the"], np.eye(3, dtype=np.float32))
        learner = NetworkLearner(
            Recipe(parse(config)), corpus, vectors, Hardware("cpu", 1, "32-true")
        )
        self.model, self.network = learner.model, learner.model.network
        self.module, data = learner.lightning_parts()
        self.batch = data.collate(ROWS)


@pytest.fixture(params=sorted(NETWORKS))
def setup(request, backbone):
    return Setup(request.param, backbone)


def test_overfits_a_batch(setup):
    optimizer = torch.optim.Adam(setup.network.parameters(), 5e-3)
    for _ in range(80):
        optimizer.zero_grad()
        setup.module.loss(setup.batch).backward()
        optimizer.step()
    batch = setup.batch
    labels, spans, _ = setup.network.eval()(**batch.inputs)
    true = batch.labels[:, 0].argmax(1)
    assert labels.argmax(1).tolist() == true.tolist()
    if setup.network.finds_spans:
        heaviest = ROWS, true, batch.span_weights[ROWS, true].argmax(1)
        wanted = batch.firsts[heaviest].long() * spans.shape[3] + batch.lasts[heaviest]
        assert spans[ROWS, true].flatten(1).argmax(1).tolist() == wanted.tolist()


def test_gradients_reach_every_trainable_weight(setup):
    setup.module.loss(setup.batch).backward()
    for name, weight in setup.network.named_parameters():
        assert not weight.requires_grad or not weight.numel() or weight.grad.any(), name


def test_a_padded_batch_equals_its_rows_one_by_one(setup):
    setup.network.eval()
    tweets = Posts.cut(TEXTS)
    inputs = setup.model.featuriser(tweets)
    labels, spans, _ = setup.model.logits(inputs.batch(np.arange(len(tweets))))
    for row, tweet in enumerate(tweets):
        own_labels, own_spans, _ = setup.model.logits(inputs.batch(np.array([row])))
        np.testing.assert_allclose(labels[row], own_labels[0], atol=1e-5)
        if spans is not None:
            size = len(tweet)
            np.testing.assert_allclose(spans[row, :, :size, :size], own_spans[0], atol=1e-4)
            assert (spans[row, :, :, size:] < -1e8).all()


def test_padding_for_cuda_graphs_keeps_the_loss(setup):
    setup.network.eval()
    larger = padded(setup.batch)
    assert any(larger.inputs[name].shape != each.shape for name, each in setup.batch.inputs.items())
    torch.testing.assert_close(setup.module.loss(larger), setup.module.loss(setup.batch))


def test_reloads_from_a_moved_folder(setup, tmp_path):
    setup.network.eval()
    setup.model.save(tmp_path / "here")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert tse.load(moved).predict(TEXTS) == Predictor([setup.model]).predict(TEXTS)
    assert {path.suffix for path in moved.iterdir()} == {".json", ".safetensors"}


def test_runs_under_bf16_autocast_with_losses_in_fp32(setup):
    setup.network.eval()
    exact = setup.module.loss(setup.batch)
    with torch.autocast("cpu", torch.bfloat16):
        spans = setup.network(**setup.batch.inputs).spans
        loss = setup.module.loss(setup.batch)
        setup.network.train()
        while_training = setup.module.loss(setup.batch)
    while_training.backward()
    assert all(w.grad.isfinite().all() for w in setup.network.parameters() if w.requires_grad)
    assert loss.dtype == torch.float32
    assert spans is None or spans.dtype == torch.float32
    assert loss.item() == pytest.approx(exact.item(), rel=0.02)


def test_offsets_lie_inside_any_text(setup):
    setup.network.eval()
    predictor = Predictor([setup.model])

    @settings(max_examples=40)
    @given(st.lists(st.text(st.characters()), max_size=4))
    def check(texts):
        for text, found in zip(texts, predictor.predict(texts), strict=True):
            assert 0 <= found.start <= found.end <= len(text)
            assert text[found.start : found.end] == found.span
            assert bool(found.label) == bool(text.strip())
            assert bool(found.span) == (bool(text.strip()) and predictor.finds_spans)

    check()


def test_an_export_agrees_at_other_lengths_and_batch_sizes(setup):
    setup.network.eval()
    exported = trace(setup.model)
    for texts in (["no"], TEXTS, [*TEXTS, "so very long " * 40] * 3):
        batch = exported.featuriser(Posts.cut(texts)).batch(np.arange(len(texts)))
        for ours, theirs in zip(exported.logits(batch), setup.model.logits(batch), strict=True):
            assert (ours is None) == (theirs is None)
            if ours is not None:
                np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=1e-5)


def test_int8_is_close_and_ignores_the_rest_of_the_batch(setup, monkeypatch):
    monkeypatch.setattr("tse.export.quantising._SMALLEST_MATRIX", 32 * 32)
    setup.network.eval()
    exact = trace(setup.model)
    small = Predictor([quantise(exact, TEXTS)])
    assert len(small.models[0].graph) < 0.9 * len(exact.graph)
    texts = list(sample().text[:40])
    together = small.answer(texts)
    alone = Answers.joined(small.answer([text]) for text in texts)
    np.testing.assert_allclose(together.probabilities, alone.probabilities, atol=1e-6)
    assert together.spans.tolist() == alone.spans.tolist()
    expected = Predictor([exact]).answer(texts).probabilities
    np.testing.assert_allclose(together.probabilities, expected, atol=0.01)


def test_mentions_and_links_change_nothing(setup):
    setup.network.eval()
    texts = ["late again", "@united late again https://t.co/LoveIt"]
    plain, addressed = Predictor([setup.model]).predict(texts)
    assert addressed.probabilities == pytest.approx(plain.probabilities, abs=1e-6)
    assert addressed.span == plain.span


def test_the_backbone_may_be_another_family(tmp_path):
    setup = Setup("roberta_span", tiny_backbone(tmp_path, "bert"))
    setup.network.eval()
    assert all(found.span for found in Predictor([setup.model]).predict([*TEXTS, "\u0301"]))
