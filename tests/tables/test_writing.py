import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tse.tables.formats import delimited
from tse.tables.formats.formulas import could_run
from tse.tables.formats.table import Batch
from tse.tables.frames import read_table, write_table

PIECES = [*"a =+-@(,;|!\t\"'\r\n\\{%é😂\x01\u2028", "\r\n", "_x0041_", "<r>", "</r>", "NA", "1"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
NAMES = ["o.csv", "o.tsv", "o.csv.gz", "o.json", "o.jsonl.bz2", "o.parquet", "o.xlsx"]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=60)
@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5))
@example(rows=[("a\t\t\r\n\tb", "c")])
def test_a_table_reads_back_as_it_was_but_for_apostrophes(tmp_path_factory, name, rows):
    path = tmp_path_factory.getbasetemp() / name
    table = pd.DataFrame(
        [(f"r{n}", *row) for n, row in enumerate(rows)], columns=["id", "text", "%s"]
    )
    write_table(table, path)
    if "sv" in name:
        table = table.map(lambda cell: f"'{cell}" if could_run(cell) else cell)
    assert read_table(path, expect=["text"]).to_dict("list") == table.to_dict("list")


@given(rows=st.integers(1, 3).flatmap(lambda n: st.lists(st.tuples(*[CELLS] * n), min_size=1)))
def test_csv_is_written_as_the_csv_module_writes_it(rows):
    csv.writer(expected := io.StringIO(newline="")).writerows(rows)
    batch = Batch.of_rows(range(len(rows) - 1), rows[0], rows[1:])
    delimited.write(written := io.BytesIO(), rows[0], [batch], ",")
    assert written.getvalue().decode() == expected.getvalue()


@given(cell=CELLS)
@example(cell="'@united =")
def test_a_runs_own_table_reads_back_exactly(tmp_path_factory, cell):
    path = tmp_path_factory.getbasetemp() / "predictions.csv"
    names = ["line", "textID", "text", "sentiment", "selected_text", "label", "confidence", "p_a"]
    write_table(
        table := pd.DataFrame([["2", "1", cell, "a", cell, "a", "1", "1"]], columns=names), path
    )
    assert read_table(path, expect=["text"]).to_dict("list") == table.to_dict("list")


def test_a_users_apostrophe_is_never_stripped(texts):
    assert texts("a.csv", "text,label,confidence\n'@ann =1,a,1\n'=1,a,1\n") == ["'@ann =1", "'=1"]


@pytest.mark.parametrize(
    "cell",
    [
        *("=1+1", "\t=A1", "=D", "@SUM(A1)", "@sum (A1)", "+1+1", "-1+A1", "+A1", "-abs(1)"),
        *("@a+cmd|' /C calc'!A0", '@ann HYPERLINK ("x")', "@a+'[book.xlsx]S'!A1", "-2+3"),
    ],
)
def test_what_could_run(cell):
    assert could_run(cell)


@pytest.mark.parametrize(
    "cell",
    [
        *("@ann", "@ann thanks! :(", "@ann my bag (blue) is lost", "@AB12", "a=b", "'=1", "-"),
        *("- so sad", "-_-", "-0.5", "-5%", "+44 20 7946 0958", "+1 (555) 010-0000", "-1e-5"),
    ],
)
def test_what_is_only_text(cell):
    assert not could_run(cell)


def test_offsets_match_the_cell_as_written(tmp_path, caplog):
    rows = [
        ("=1 so good", "good"),
        ("@a(1) bad", "@a(1) bad"),
        ("@a(1) bad", "@a"),
        ("@a ok", "ok"),
    ]
    table = pd.DataFrame(
        [(text, "a", 1.0, span, at := text.find(span), at + len(span)) for text, span in rows],
        columns=["=body", "label", "confidence", "span", "start", "end"],
    )
    write_table(table, tmp_path / "a.csv", text="=body")
    header, *written = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    assert header[0] == "'=body"
    assert [text[int(start) : int(end)] for text, *_, start, end in written] == [
        row[3] for row in written
    ]
    assert [row[3] for row in written] == ["good", "'@a(1) bad", "@a", "ok"]
    assert "before 5 cells" in caplog.text


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_is_always_valid(tmp_path, name):
    cells = {"top": float("inf"), "deep": {"a": [float("nan"), float("-inf")]}, "half": "\ud83d"}
    write_table(pd.DataFrame([cells], dtype=object), tmp_path / name)
    written = json.loads((tmp_path / name).read_bytes(), parse_constant=pytest.fail)
    expected = {"top": "Infinity", "deep": {"a": [None, "-Infinity"]}, "half": "\ud83d"}
    assert written == ([expected] if name == "a.json" else expected)
