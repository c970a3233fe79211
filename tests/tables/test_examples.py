import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tse.errors import InputError
from tse.tables.examples import Columns, read_examples, read_rows

TEXT = "😡 good tea, not good service"
SECOND = {"start": 16, "end": 20}  # the second "good"


def result(**value):
    return {"from_name": "a", "value": value}


def task(*results):
    annotations = [{"result": [result(choices=["x"])], "was_cancelled": True}, {"result": results}]
    return {"id": 1, "data": {"text": TEXT}, "annotations": annotations, "predictions": []}


def examples(source, **columns):
    return read_examples(source, Columns(**columns)).drop(columns="textID").to_numpy().tolist()


@pytest.mark.parametrize(
    "row",
    [
        {"text": TEXT, "label": [[16, 20, "Negative"]]},
        {"text": TEXT, "labels": [[16, 20, "negative"]]},
        {"text": TEXT, "entities": [{"label": "negative", "start_offset": 16, "end_offset": 20}]},
        {"text": TEXT, "cats": ["negative"], "entities": [[16, 20, "reason"]]},
        {"text": TEXT, "label": "negative", "spans": [SECOND | {"label": "negative"}]},
        {"text": TEXT, "label": "negative", "spans": [SECOND]},
        {"text": TEXT, "sentiment": "negative", "span": [16, 20]},
        {"text": TEXT, "sentiment": "negative", "label": [SECOND | {"labels": ["negative"]}]},
        {"text": TEXT, "opinions": [{"label": "negative", "span": [16, 20], "target": None}]},
        task(result(**SECOND, text="good", labels=["Negative"]), {"type": "relation"}),
        task(result(start=17, end=21, text="good", labels=["cue"]), result(choices=["Negative"])),
    ],
)
@pytest.mark.parametrize("name", ["a.jsonl", "a.csv"])
def test_spans_as_offsets(save, row, name):
    content = [row] if name == "a.jsonl" else pd.DataFrame([row]).to_csv(index=False)
    if name == "a.csv":
        content = content.replace("(", "[").replace(",)", "]").replace(")", "]")
    assert examples(save(name, content)) == [[TEXT, "negative", "good", 16]]


def test_a_list_of_one_label(save):
    rows = [{"text": "a", "label": ["Positive"]}, {"text": "b", "label": []}]
    assert examples(save("a.jsonl", rows)) == [["a", "positive", ""]]


def test_the_first_task_may_have_been_cancelled(save):
    rows = [task(), task(result(choices=["Negative"]))]
    assert examples(save("a.jsonl", rows)) == [[TEXT, "negative", ""]]


@pytest.mark.parametrize("entities", [["tea"], [SECOND | {"type": "url"}]])
def test_entities_that_are_no_annotations_change_no_label(save, entities):
    rows = [{"text": TEXT, "label": "negative", "entities": entities}]
    assert examples(save("a.jsonl", rows)) == [[TEXT, "negative", ""]]


def test_a_list_of_words_is_not_taken_for_labels(save):
    path = save("a.jsonl", [{"text": TEXT, "label": "negative", "span": ["not good"]}])
    with pytest.raises(InputError, match=r"holds lists of words.*data\.span_column 'span\.0'"):
        examples(path)
    assert examples(path, span="span.0") == [[TEXT, "negative", "not good"]]


def test_several_spans(save, caplog):
    rows = [
        {"text": TEXT, "label": [[2, 6, "positive"], [2, 10, "positive"]]},
        {"text": TEXT, "label": [[2, 10, "positive"], [12, 20, "negative"]]},
        {"text": TEXT, "label": ["negative", [2, 28, "positive"], [12, 20, "negative"]]},
    ]
    assert examples(save("a.jsonl", rows)) == [
        [TEXT, "positive", "good tea", 2],
        [TEXT, "negative", "not good", 12],
    ]
    assert "labels disagree in 1 row (line 2)" in caplog.text
    assert "passes over 2 spans in 2 rows (lines 1, 3)" in caplog.text


def test_offsets_outside_the_text(save):
    with pytest.raises(InputError, match="line 1: the span from 2 to 99 isn't in its text"):
        examples(save("a.jsonl", [{"text": TEXT, "label": [[2, 99, "positive"]]}]))


def test_a_span_that_only_looks_like_offsets(save):
    path = save("a.csv", 'text,label,span\n"see [1, 2]",a,"[1, 2]"\n')
    assert examples(path) == [["see [1, 2]", "a", "[1, 2]"]]


def test_conll(save):
    lines = [
        "-DOCSTART- -X- O\n",
        "# O\nso -X- _ B-NEG\nbad -X- _ I-NEG\nsad -X- _ B-NEG\n",
        "# id = 2\n# sentiment = neutral\nat\tO\nfour\tO\n",
        "fine S-POS\n",
    ]
    assert examples(save("a.conll", "\n".join(lines))) == [
        ["# so bad sad", "neg", "so bad", 2],
        ["at four", "neutral", "", -1],
        ["fine", "pos", "fine", 0],
    ]
    with pytest.raises(InputError, match="line 2: expected a word and then a tag"):
        examples(save("a.bio", "so O\nbad\n"))


def test_a_data_frame():
    frame = pd.DataFrame({"body": ["a", None, "c"], 7: [4.0, 0.0, np.nan]}, index=["x", "x", "y"])
    assert examples(frame, text="body", label="7") == [["a", "4", ""], ["", "0", ""]]


def test_a_models_spans_are_not_taken_for_peoples(save):
    path = save("a.csv", "text,label,confidence,span,start,end\nso good,positive,1,good,3,7\n")
    rows = read_rows(path, Columns(), labelled=True)
    assert (list(rows), rows.attrs["predicted"]) == (["textID", "text", "sentiment"], True)


@pytest.fixture(scope="module")
def dataset():
    datasets = pytest.importorskip("datasets")
    classes = datasets.ClassLabel(names=["negative", "positive"])
    splits = {
        "train": {"text": ["a", "b"], "label": [1, -1]},
        "test": {"text": ["c"], "label": [0]},
    }
    return datasets.DatasetDict(
        {k: datasets.Dataset.from_dict(v).cast_column("label", classes) for k, v in splits.items()}
    )


def test_a_saved_dataset_has_its_class_names(dataset, tmp_path):
    dataset.save_to_disk(tmp_path / "saved")
    assert examples(tmp_path / "saved") == [["a", "positive", ""]]
    assert examples(f"{tmp_path / 'saved'}:test") == [["c", "negative", ""]]
    with pytest.raises(InputError, match=r"no split called 'dev'.*train, test"):
        read_examples(tmp_path / "saved", Columns(), split="dev")


def test_a_datasets_repository(dataset, tmp_path):
    for name, split in dataset.items():
        split.to_parquet(tmp_path / "data" / f"{name}-00000-of-00001.parquet")
    (tmp_path / "README.md").write_text("# Posts\n")
    assert examples(f"{tmp_path}:test") == [["c", "negative", ""]]
    assert examples(f"hf:{tmp_path}:default:train") == [["a", "positive", ""]]


def test_a_name_is_a_dataset_only_if_it_cannot_be_a_file(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "datasets", None)
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name in ("org/posts", "org/posts-v1.1:sentiment:test", "hf://datasets/org/posts"):
        with pytest.raises(ImportError, match="datasets"):
            examples(name)
    for name in ("data/posts", "org/posts.csv", "posts"):
        with pytest.raises(InputError, match="No such file"):
            examples(name)
