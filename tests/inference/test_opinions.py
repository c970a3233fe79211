import dataclasses
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tse
from tse.errors import InputError
from tse.inference.answers import Skip
from tse.text.clauses import split_clauses
from tse.text.mentions import find_mentions

MIXED = "Delta was fantastic, United lost my bag"


@pytest.fixture(scope="module")
def model():
    return tse.load()


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        (MIXED, ["Delta was fantastic", "United lost my bag"]),
        ("Good food. Bad wine!!! 😡", ["Good food.", "Bad wine!!! 😡"]),
        ("nice but slow", ["nice", "slow"]),
        ("Awful. @acme #fail", None),
        ("Great, another delay", None),
        ("fast, cheap and good", None),
        ("Mr. Smith was nothing but kind", None),
        ("fish &amp; chips ;) yum", None),
    ],
)
def test_clauses(text, clauses):
    assert [text[start:end].strip() for start, end, _ in split_clauses(text)] == (clauses or [text])


@pytest.mark.parametrize(
    ("text", "name", "found"),
    [
        ("@USAirways, #usairways and us airways", "US Airways", 3),
        ("@SouthwestAir and Southwest's crew", "southwest", 2),
        ("reunited at @applebees", "united", 0),
        ("reunited at @applebees", "Apple", 0),
        ("see http://t.co/delta", "Delta", 0),
        ("AT&amp;T", "AT&T", 1),
        ("mcdonalds, McDonald’s", "McDonald's", 2),
        ("I like C++ (a lot)", "c++", 1),
        ("我喜欢小米手机", "小米", 1),
        ("anything", " ", 0),
    ],
)
def test_mentions(text, name, found):
    assert len(find_mentions(text, name)) == found


def test_a_post_may_hold_several_opinions(model):
    mixed, plain, neutral, empty = model.predict([MIXED, "I love it", "The bus is at 5", ""])
    assert [each.label for each in mixed.opinions] == ["positive", "negative"]
    assert "fantastic" in mixed.opinions[0].span
    assert "lost" in mixed.opinions[1].span
    (only,) = plain.opinions
    assert (only.label, only.span) == (plain.label, plain.span)
    assert neutral.opinions == empty.opinions == []


def test_each_name_gets_its_own_sentiment(model):
    delta, united, other = model.predict(MIXED, about=["Delta", "united", "JetBlue"])
    assert (delta.label, united.label, other.label) == ("positive", "negative", "")
    assert "lost" in united.span
    assert model.predict([MIXED, MIXED], about="Delta") == [delta, delta]
    assert model.answer([MIXED, ""], about=["Air", "Air"]).skipped.tolist() == [
        Skip.NOT_MENTIONED,
        Skip.EMPTY,
    ]
    with pytest.raises(InputError, match="2 texts but 1 names"):
        model.predict([MIXED, MIXED], about=["Delta"])


def test_a_post_to_a_handle_is_all_about_it(model):
    text = "@acme I am on flight 12. It leaves at 5. It is in Boston. Worst service ever"
    assert model.predict(text, about="acme")[0].label == "negative"
    assert model.predict(text, about="acme")[0].span == model.predict(text)[0].span


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The Acme flight is at 5. Delta was awful", "neutral"),
        ("Delta was awful, the Acme flight is at 5", "neutral"),
        ("The Acme flight was at 5. It was awful", "negative"),
    ],
)
def test_a_feeling_carries_over_unless_it_is_about_another_name(model, text, label):
    assert model.predict(text, about="Acme")[0].label == label


def test_names_follow_their_texts_across_batches(model):
    names = ["Delta", "United", None] * 100
    labels = [each.label for each in model.predict([MIXED] * 300, about=names)]
    assert labels == ["positive", "negative", ""] * 100


PARTS = [
    "I love Acme",
    "awful",
    " but ",
    ", ",
    ". ",
    "\n",
    "😡",
    "<br>",
    "@acme ",
    "&amp;",
    " and ",
]


@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join))
def test_offsets_are_of_the_whole_text(model, text):
    (towards,) = model.predict(text, about="acme")
    assert bool(towards.label) == bool(find_mentions(text, "acme"))
    assert sum(towards.probabilities.values()) == pytest.approx(1 if towards.label else 0, abs=1e-5)
    for each in (towards, *towards.opinions):
        assert text[each.start : each.end] == each.span
        assert bool(each.span) == bool(each.label)
    edges = [edge for each in towards.opinions for edge in (each.start, each.end)]
    assert edges == sorted(edges)


def test_a_prediction_is_plain_data(model):
    (prediction,) = model.predict("I love it")
    odds = prediction.probabilities
    assert (
        json.loads(json.dumps(prediction.to_dict()))["score"] == odds["positive"] - odds["negative"]
    )
    assert list(dataclasses.asdict(prediction)) == [
        "label",
        "probabilities",
        "span",
        "start",
        "end",
    ]
    assert len(saved := pickle.dumps(prediction)) < 500
    assert pickle.loads(saved) == prediction
    assert model.predict("")[0].score is None
