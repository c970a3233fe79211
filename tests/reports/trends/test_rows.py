import json

import pandas as pd

from tests.reports.pages import shown
from tests.reports.trends.posts import COLUMNS, LOST
from tse.cli import main


def test_rows_are_numbered_as_in_a_spreadsheet(report, write):
    rows = [("two\nlines", "two", "negative"), (*LOST, "")]
    assert "(row 3) with no label" in shown(report("trends", write(rows, COLUMNS[:3])))


def test_rows_are_predicts_with_a_topic(report, tmp_path):
    records = [
        {"text": "my bag is awful", "n": 1, "topic": [1]},
        {"text": "", "n": 2, "topic": None},
    ]
    (source := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "topics.txt").write_text("Bags: bag")
    report("trends", source, "--rows", tmp_path / "rows.json", "--topics", tmp_path / "topics.txt")
    main(["predict", "-i", str(source), "-o", str(tmp_path / "predicted.json")])
    rows, predicted = (
        json.loads((tmp_path / f"{n}.json").read_text()) for n in ("rows", "predicted")
    )
    assert rows == [predicted[0] | {"tse_topic": "Bags"}, predicted[1] | {"tse_topic": None}]

    report("trends", tmp_path / "predicted.json", "--rows", tmp_path / "again.csv")
    again = pd.read_csv(tmp_path / "again.csv")
    assert again.tse_confidence[0] == predicted[0]["confidence"]


def test_a_span_given_by_offsets_stays_where_the_file_put_it(report, tmp_path):
    record = {"text": "bad start, bad end", "label": [[10, 14, "negative"]]}
    (source := tmp_path / "a.jsonl").write_text(json.dumps(record))
    page = report("trends", source, "--rows", tmp_path / "rows.csv")
    assert "bad start, <mark>bad</mark> end" in page.read_text("utf-8")
    page = report("trends", tmp_path / "rows.csv")
    assert "bad start, <mark>bad</mark> end" in page.read_text("utf-8")


def test_each_name_gets_one_column_even_if_no_post_mentions_it(report, write, tmp_path):
    source = write([("I hate Bolt", "x")], ["text", "place"])
    report("trends", source, "--about", "Bolt,Absent,BOLT", "--rows", tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv", na_filter=False).filter(like="about_")
    assert rows.to_dict("records") == [{"about_Bolt": "negative", "about_Absent": ""}]


def test_peoples_labels_are_not_called_a_models_once_written_again(report, write, tmp_path):
    report("trends", write([(*LOST, "negative")], COLUMNS[:3]), "--rows", tmp_path / "rows.csv")
    assert "predicted by a model" not in shown(report("trends", tmp_path / "rows.csv"))
    main(["predict", LOST[0], "-o", str(tmp_path / "predicted.csv")])
    assert "predicted by a model" in shown(report("trends", tmp_path / "predicted.csv"))
