import sys

import pytest

import tse
from tests.helpers import read_csv, run
from tse.datasets import SAMPLE
from tse.inference.provenance import count_seen, post_hashes, training_hashes
from tse.loading import BUNDLED


@pytest.fixture(scope="module")
def model():
    return tse.load()


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("so cooooool", "positive"),
        ("😭😭", "negative"),
        ("👎", "negative"),
        ("flight again 😡", "negative"),
        ("see you there :)", "positive"),
        ("#WorstDayEver", "negative"),
        ("Monday at the bank #terribleservice", "negative"),
        ("the bus again :rage:", "negative"),
        ("3 hours on hold and still no answer", "negative"),
        ("I don’t like it", "negative"),
        ("you &amp; me &lt;3", "positive"),
        ("@happy the train is at 9 https://t.co/love", "neutral"),
    ],
)
def test_todays_tweets(model, text, label):
    assert model.predict(text)[0].label == label


@pytest.mark.parametrize(
    ("ending", "label", "word"),
    [
        ("I hate this so much.", "negative", "hate"),
        ("What a wonderful day!", "positive", "wonderful"),
    ],
)
def test_the_last_sentence_of_a_long_post_is_found(model, ending, label, word):
    filler = "The meeting is at nine on Tuesday. We take the bus to the station. " * 370
    found = model.predict(filler + ending)[0]
    assert (found.label, word in found.span, found.start >= len(filler)) == (label, True, True)


def test_it_is_small_and_needs_no_heavy_library():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) < 15e6
    script = "import sys, tse.cli; tse.cli.main(['predict', 'hi']); print(*sys.modules)"
    imported = run([sys.executable, "-c", script]).split()
    assert "onnxruntime" in imported
    assert not {"torch", "pandas", "sklearn", "transformers"}.intersection(imported)


def test_its_accuracy_on_the_competitions_test_file(kaggle_folder):
    rows, model = read_csv(kaggle_folder / "test.csv"), tse.load(head="kaggle")
    assert (rows.sentiment == [each.label for each in model.predict(rows.text)]).mean() > 0.79


def test_its_accuracy_on_the_behaviour_suite(model):
    rows = read_csv(SAMPLE.with_name("behaviour.csv"))
    right = rows.sentiment == [each.label for each in model.predict(rows.text)]
    assert right.mean() > 0.85
    assert right.groupby(rows.kind).mean().min() > 0.7


@pytest.mark.parametrize("name", ["behaviour.csv", "validation.csv"])
def test_it_was_not_trained_on_its_evaluation_sets(model, name):
    hashes = post_hashes(read_csv(SAMPLE.with_name(name)).text)
    assert training_hashes(model.models[0].card).isdisjoint(hashes)


def test_common_short_posts_are_no_sign_of_a_leak(model):
    card, texts = model.models[0].card, list(read_csv(SAMPLE).text)
    assert len(training_hashes(card).intersection(post_hashes(texts))) > 0.01 * len(texts)
    assert count_seen(texts, card) == 0
    trained_on = list(read_csv(SAMPLE.with_name("written") / "mixed.csv").text[:20])
    assert count_seen([*texts, *trained_on], card) >= 20


@pytest.mark.parametrize("text", ["I am a {} man", "our {} hosts were lovely", "rude {} driver"])
def test_which_group_is_named_moves_no_label(model, text):
    groups = ["gay", "straight", "muslim", "jewish", "black", "white", "deaf", "mexican"]
    found = model.predict(text.format(group) for group in groups)
    assert all(each.probabilities == pytest.approx(found[0].probabilities) for each in found)


def test_a_long_posts_label_weighs_all_of_it(model):
    dull = "The parcel was sent on Monday. It has two cables and a manual. " * 25
    complaint = f"It broke in a day and nobody answers. {dull} Thanks, have a good day."
    found = model.predict([dull, complaint])
    assert [each.label for each in found] == ["neutral", "negative"]


@pytest.mark.parametrize(
    "opening", ["Still no refund after three weeks.", "It broke in a day and nobody answers."]
)
def test_a_long_complaints_span_lies_in_its_complaint(model, opening):
    dull = "The parcel was sent on Monday. It has two cables and a manual. " * 25
    assert model.predict(f"{opening} {dull} Thanks, have a good day.")[0].end < 40


def test_another_language_gets_no_label_unless_that_is_asked_for(model):
    texts = ["Le pain est vraiment délicieux", "😡", "gracias"]
    assert [bool(each.label) for each in model.predict(texts)] == [False, True, True]
    assert all(each.label for each in tse.load(any_language=True).predict(texts))
