import sys

import pytest

import tse
from tests.helpers import read_csv, run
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


def test_its_accuracy_on_the_competitions_test_file(model, kaggle_folder):
    rows = read_csv(kaggle_folder / "test.csv")
    assert (rows.sentiment == [each.label for each in model.predict(rows.text)]).mean() > 0.79
