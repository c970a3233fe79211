"""Several sources, their heads, and long posts."""

import numpy as np
import pandas as pd
import pytest

import tse
from tests.helpers import SMALL, corpus_of, write_obvious
from tse.errors import InputError
from tse.inference.batch import pooled_probabilities
from tse.training.data.batches import BucketedBatches

BRIEF = [*SMALL, "trainer.max_epochs=8", "optimizer.lr=0.02", "loss.adversarial=0"]


def write(path, rows):
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(path, index=False)
    return str(path)


def test_each_head_keeps_its_sources_convention(train, tmp_path):
    write_obvious(tmp_path / "calm.csv")
    words = {"hate": "negative", "take": "negative", "love": "positive"}
    write(
        tmp_path / "harsh.csv",
        [(f"I {w} the {n} bus today", words[w]) for n in range(60) for w in words],
    )
    sources = ",".join(f"{{name:{name},path:{tmp_path}/{name}.csv}}" for name in ("calm", "harsh"))
    run = train(
        *BRIEF, f"data.sources=[{sources}]", "data.default_head=harsh", "optimizer.batch_size=16"
    )
    labels = [
        tse.load(run, head=h).predict("I take the 99 bus")[0].label for h in ("calm", "harsh", None)
    ]
    assert labels == ["neutral", "negative", "negative"]
    with pytest.raises(InputError, match=r"no head named 'mild'\. Its heads are calm, harsh"):
        tse.load(run, head="mild")


def test_weights_and_balance_set_how_often_rows_are_shown(tmp_path):
    rows = [(f"post {n}", "negative" if n < 10 else "positive") for n in range(100)]
    other = {"name": "b", "path": write(tmp_path / "b.csv", rows), "weight": 3, "balance": True}
    table = corpus_of(sources=[{"name": "a", "weight": 0.5}, other]).train
    batches = BucketedBatches(
        list,
        np.ones(len(table)),
        batch_size=8,
        seed=0,
        current_epoch=lambda: 0,
        repeats=table.repeats.to_numpy(),
    )
    shown = table.iloc[np.concatenate(list(batches))]
    assert (shown["head"] == 0).sum() == pytest.approx(300, abs=15)
    by_label = shown[shown["head"] == 1].sentiment.value_counts()
    assert by_label.tolist() == pytest.approx([150, 150], abs=10)


def test_long_posts_keep_the_label_and_span_of_the_row_in_them(tmp_path):
    rows = [(f"the lawful {n} bus was awful", "negative", "awful") for n in range(5)]
    rows += [(f"an awful lot of {n}s", "neutral", f"an awful lot of {n}s") for n in range(45)]
    pd.DataFrame(rows, columns=["text", "label", "span"]).to_csv(tmp_path / "b.csv", index=False)
    other = {"name": "b", "path": str(tmp_path / "b.csv"), "long_posts": 400}
    table = corpus_of(sources=[{"name": "a"}, other]).train
    made = table[table["head"] == 1][len(rows) :]
    assert len(made) == 400
    assert made.text.str.len().median() > 100

    is_complaint = made.text.str.contains("was awful")
    assert is_complaint.equals(made.sentiment == "negative")
    assert is_complaint.mean() == pytest.approx(0.5, abs=0.1)
    assert set(made.selected_text[~is_complaint]) == {""}
    for row in made[is_complaint].itertuples():
        assert row.text[: int(row.span_start) + len(row.selected_text)].endswith("was awful")


def test_long_posts_of_a_shifted_source_teach_no_spans():
    plain = corpus_of(sources=[{"name": "a"}], shifted=True).train
    longer = corpus_of(sources=[{"name": "a", "long_posts": 20}], shifted=True).train
    assert list(longer.selected_text) == [*plain.selected_text, *[""] * 20]


def test_long_posts_need_neutral_rows(tmp_path):
    other = {"name": "b", "path": write(tmp_path / "b.csv", [("ugh", "negative")]), "long_posts": 9}
    with pytest.raises(InputError, match="b has no neutral rows"):
        corpus_of(sources=[{"name": "a"}, other])


def test_sources_may_share_a_head(tmp_path):
    path = write(tmp_path / "b.csv", [("a new post", "neutral")])
    others = [{"name": name, "head": "both", "path": path} for name in "bc"]
    corpus = corpus_of(sources=[{"name": "a"}, *others], shifted=True)
    assert (corpus.heads, corpus.train["head"][-3:].tolist()) == (["a", "both"], [0, 1, 1])
    assert corpus.train.shifted[-3:].tolist() == [True, False, False]


def test_a_source_with_other_labels_is_refused(tmp_path):
    other = {"name": "b", "path": write(tmp_path / "b.csv", [("up", "1"), ("down", "0")])}
    with pytest.raises(InputError, match=r"labels \(0, 1\) have none in common"):
        corpus_of(sources=[{"name": "a"}, other])


def test_no_source_brings_in_a_post_that_is_held_out(tmp_path):
    scored, excluded = corpus_of().validation.text.iloc[0], corpus_of().train.text.iloc[0]
    rows = [(f"@you {scored.upper()}", "neutral"), (excluded, "neutral"), ("a new post", "neutral")]
    sources = [{"name": "a"}, {"name": "b", "path": write(tmp_path / "b.csv", rows)}]
    table = corpus_of(sources=sources, exclude=[write(tmp_path / "x.csv", rows[1:2])]).train
    assert table.text[table["head"] == 1].tolist() == ["a new post"]
    assert excluded not in set(table.text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"sources": [{"name": "a", "wieght": 2}]},
            "0.wieght. Did you mean data.sources.0.weight",
        ),
        ({"sources": [{"name": "a"}, {"name": "a", "path": "x"}]}, "a different name"),
        ({"sources": [{"name": "a"}, {"name": "b"}]}, "b needs a path"),
        (
            {"sources": [{"name": "a", "weight": 0}]},
            r"data.sources.0.weight must be greater than 0",
        ),
        ({"sources": [{"name": "a"}], "default_head": "b"}, "data.default_head"),
    ],
)
def test_a_faulty_source_is_named(options, message):
    with pytest.raises(InputError, match=message):
        corpus_of(**options)


def test_training_reads_a_long_post_to_its_end(train, tmp_path):
    endings = {"I love it": "positive", "I hate it": "negative"}
    rows = [
        (f"{'a box came. ' * 40}No {n}. {end}", endings[end]) for n in range(30) for end in endings
    ]
    data = f"data.train={write(tmp_path / 'long.csv', rows)}"
    model = tse.load(train("model=bilstm_classifier", *BRIEF, "optimizer.batch_size=8", data))
    assert [each.label for each in model.predict(text for text, _ in rows[:2])] == [
        *endings.values()
    ]


@pytest.mark.parametrize(
    ("windows", "label"),
    [
        ([[0.15, 0.7, 0.15]] * 50, "neutral"),
        ([[0.9, 0.08, 0.02], *[[0.05, 0.85, 0.1]] * 50], "negative"),
        ([[0.95, 0.04, 0.01], [0.05, 0.85, 0.1], [0.02, 0.13, 0.85]], "negative"),
        ([[0.9, 0.08, 0.02], *[[0.02, 0.13, 0.85]] * 5], "positive"),
    ],
)
def test_a_long_posts_label_weighs_all_its_windows(windows, label):
    labels = ["negative", "neutral", "positive"]
    [pooled] = pooled_probabilities(np.array(windows), np.array([0]), labels)
    assert (labels[pooled.argmax()], pooled.sum()) == (label, pytest.approx(1))
