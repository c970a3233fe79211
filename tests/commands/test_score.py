import json

import pytest


def test_an_unlabelled_row_is_not_counted_as_an_error(tse, write):
    gold = write("gold.csv", "id,sentiment\na,positive\nb,\nc,\n")
    answers = write("answers.csv", "id,label\na,positive\nb,neutral\nc,\n")
    with pytest.raises(SystemExit, match=r"gold.csv has no label for 1 ID \('b'\)"):
        tse("score", gold, answers)


def test_a_row_whose_span_nobody_marked_is_left_out_of_jaccard(tse, write, caplog):
    gold = write("gold.csv", "id,text,selected_text\n1,so sad,sad\n2,so sad,\n3,,\n")
    answers = write("answers.csv", "id,span\n1,sad\n2,sad\n3,\n")
    assert json.loads(tse("score", gold, answers, "--json")) == {"rows": 3, "jaccard": 0.75}
    assert "leaves out 1 ID ('2')" in caplog.text


def test_labels_of_another_scheme_are_refused(tse, write):
    answers = write("answers.csv", "id,label\n1,positive\n")
    with pytest.raises(SystemExit, match="no label in common"):
        tse("score", write("gold.csv", "id,sentiment\n1,4\n"), answers)
    wrong = tse("score", write("gold.csv", "id,sentiment\n1,negative\n"), answers, "--json")
    assert json.loads(wrong)["accuracy"] == 0


def test_gold_from_an_annotation_tool(tse, write):
    gold = write("gold.jsonl", '{"id": 1, "text": "so sad", "label": [[3, 6, "negative"]]}')
    answers = write("answers.csv", "id,label,span\n1,negative,so sad\n")
    scores = json.loads(tse("score", gold, answers, "--json"))
    assert (scores["accuracy"], scores["jaccard"]) == (1, 0.5)
