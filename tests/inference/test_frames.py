import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tse
from tests.helpers import sample
from tse.cli import main
from tse.errors import InputError

MAKERS = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "table": pa.table,
    "record batch": pa.record_batch,
}


@pytest.fixture(scope="module")
def model():
    return tse.load()


def rows_of(frame):
    return pa.table(frame).to_pylist()


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_frame_gets_the_commands_columns_in_its_own_library(model, make, tmp_path):
    texts = [None, "", "[deleted]", "😡 late", *sample().text[:100]]
    frame = make({"body": texts, "Label": list(range(len(texts)))})
    source, target = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows_of(frame)))
    main(["predict", f"-i={source}", f"-o={target}", "--text-column=body", "--probabilities"])
    expected = list(map(json.loads, target.read_text("utf-8").splitlines()))

    found = model.predict_frame(frame, "body", probabilities=True)
    assert type(found) is type(frame)
    assert pa.table(found).column_names == list(expected[0])
    assert rows_of(found) == [pytest.approx(row, abs=1e-5) for row in expected]
    assert pa.table(found)["start"].type == pa.int64()
    assert frame.shape[1] == 2
    assert model.predict_frame(frame[:0], "body").shape == (0, 7)
    assert rows_of(model.predict_frame(frame[:1], "body"))[0]["span"] is None


def test_pandas_keeps_its_index_whatever_it_is(model):
    texts = pd.Categorical(["I love it", None, "I hate it"])
    frame = pd.DataFrame({"text": texts, 7: 0}, index=pd.Index([5, 5, 2], name="key"))
    found = model.predict_frame(frame)
    assert found.index.equals(frame.index)
    assert list(found.label.fillna("")) == ["positive", "", "negative"]


def test_pandas_may_hold_half_an_emoji(model):
    frame = pd.DataFrame({"text": pd.Series(["\ud83d"], dtype=object)})
    assert model.predict_frame(frame).span[0] == "\ud83d"


def test_columns_give_the_sentiment_to_explain_or_the_name_to_ask_about(model):
    text = "The food was great but the service was awful"
    frame = pl.DataFrame(
        {"text": text, "mood": ["negative", "positive"], "what": ["food", "service"]}
    )
    explained = model.predict_frame(frame, sentiment_column="mood")
    assert list(explained["span"]) == [p.span for p in model.predict([text] * 2, frame["mood"])]
    asked = model.predict_frame(frame, about_column="what")
    assert list(asked["label"]) == ["positive", "negative"]


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (pd.DataFrame({"body": ["a"]}), "no columns called 'text'. It has 'body'"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "2 columns called"),
        (pl.LazyFrame({"text": ["a"]}), "not LazyFrame"),
        (pa.table({"text": ["a", "a" * 25_001]}), "text 2 has 25,001 characters"),
    ],
)
def test_a_frame_that_cannot_be_answered_is_refused(model, frame, reason):
    with pytest.raises(InputError, match=reason):
        model.predict_frame(frame)
