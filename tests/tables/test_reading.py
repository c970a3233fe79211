"""JSON's layouts, bad rows, encodings, plain text and several files."""

import gzip
import json
import lzma
import tracemalloc

import pandas as pd
import pytest

from tests.tables import fuzz
from tse.errors import InputError
from tse.tables.frames import read_posts
from tse.tables.posts import PostReader

A, B, C = (json.dumps({"text": text}) for text in "abc")


@pytest.mark.parametrize("name", ["a.json", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        f"[{A},{B}]",
        f"\ufeff[\r\n  {A},\r\n  {B},\r\n]",
        f"window.YTD.tweets.part0 = [ {A}, {B} ];",
        f"[{A}]\n[{B}]\n",
        f"{A}{B}",
        '{\n"text": "a"\n}\n{\n"text": "b"\n}',
        '["a", "b"]',
    ],
)
def test_json_however_it_is_laid_out(texts, name, content):
    assert texts(name, content) == ["a", "b"]


def test_json_that_only_python_writes(texts):
    assert texts("a.json", '[{"text": NaN}, {"text": "cut \\ud83d"}]') == ["", "cut ?"]


@pytest.mark.parametrize("around", ["[%s]", '{"meta": {"ids": [1]}, "data": [%s], "n": 1}'])
def test_a_long_array_is_streamed(save, monkeypatch, around):
    for module in ("documents", "lines"):
        monkeypatch.setattr(f"tse.tables.formats.{module}.LONGEST_LINE", 20_000)
    monkeypatch.setattr("tse.tables.formats.streams._BLOCK_BYTES", 10_000)
    monkeypatch.setattr("tse.tables.formats.records._CHARACTERS_AT_ONCE", 10_000)
    path = save("a.json", around % ",".join([json.dumps({"text": "a" * 1000})] * 3000))
    tracemalloc.start()
    rows = sum(len(batch.rows) for batch in PostReader.open(path).batches())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 3000
    assert peak < path.stat().st_size / 4


@pytest.fixture
def short_limit(monkeypatch):
    monkeypatch.setattr("tse.tables.formats.documents.LONGEST_LINE", 200)
    monkeypatch.setattr("tse.tables.formats.streams._BLOCK_BYTES", 20)


@pytest.mark.usefixtures("short_limit")
def test_a_post_too_long_to_hold_is_not_lost_in_silence(texts, caplog):
    posts = [{"text": "a"}, {"text": "b", "likes": list(range(500))}, {"text": "c"}]
    assert texts("a.json", posts) == ["a", "c"]
    (message,) = caplog.messages
    assert message.endswith("past the limit of 200 characters, so its own 'text' isn't read.")


@pytest.mark.usefixtures("short_limit")
def test_every_comment_of_a_post_too_long_to_hold(texts):
    comments = [{"body": "a", "comments": []}, {"body": "b", "replies": [{"body": "c"}]}] * 30
    content = json.dumps({"comments": comments}, indent=0)
    assert texts("a.json", content, "comments[].body") == ["a", "b", "c"] * 30


@pytest.mark.usefixtures("short_limit")
def test_columns_too_long_to_hold_are_not_called_empty(texts):
    with pytest.raises(InputError, match=r"past the limit.*a table by columns.*orient="):
        texts("a.json", json.dumps({"text": dict.fromkeys(range(200), "a")}, indent=0))


@pytest.mark.usefixtures("short_limit")
def test_a_page_too_long_to_look_up_retweets_is_mentioned_once(texts, caplog):
    page = {"data": [{"text": "a"}] * 100, "includes": {"tweets": [{"id": "1", "text": "b"}]}}
    assert texts("a.json", json.dumps(page, indent=0)) == ["a"] * 100
    assert caplog.text.count("too large a page") == 1


BAD = {
    "too many fields": ("a.csv", "id,text\n1,a\n2,b,b\n3,c\n", "line 3: expected 2 fields"),
    "an unclosed quote": ("a.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3: a cell opens"),
    "a long text": ("a.csv", f"id,text\n1,a\n2,{'b' * 25_001}\n3,c\n", "line 3 has 25,001"),
    "a huge line": ("a.csv", f"text\na\n{'b' * 11_000_000}\nc\n", "line 3 is past the limit"),
    "a broken line": ("a.jsonl", f"{A}\nnope\n{C}\n", "line 2: expected one JSON object"),
    "a cut last line": ("a.jsonl", f"{A}\n{C}\n{B[:-4]}", "line 3, the last line, is cut"),
    "a number": ("a.json", f"[{A}, 7, {C}]", "expected an object"),
    "a broken item": ("a.json", f'[\n {A},\n {{"text": b}},\n {C}\n]', "line 3 .*valid JSON"),
    "a cut array": ("a.json", f"[{A}, {C}, {B[:-4]}", "is cut short"),
    "an object": ("a.jsonl", f'{A}\n{{"text": {{"en": "b"}}}}\n{C}', "line 2 has an object"),
}


@pytest.mark.parametrize(("name", "content", "message"), BAD.values(), ids=BAD)
def test_a_bad_row_stops_the_reading_or_is_listed(texts, caplog, name, content, message):
    with pytest.raises(InputError, match=f"{message}.*--skip-bad-rows"):
        texts(name, content, skip_bad_rows=False)
    assert texts(name, content, skip_bad_rows=True) == ["a", "c"]
    listed, total = caplog.messages
    assert listed.startswith("Skipped ")
    assert total == "Skipped 1 bad row in all."


def test_a_gzip_of_huge_lines_is_refused_before_it_fills_memory(save):
    path = save("a.txt.gz", gzip.compress(b"a " * 2_000_000 + b"\n", 1) * 200)
    tracemalloc.start()
    with pytest.raises(InputError, match="line 1 has 4,000,000 characters"):
        read_posts(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6  # of its 800 MB


@pytest.mark.parametrize("place", range(3))
def test_a_damaged_byte_changes_no_other_row(texts, caplog, place):
    rows = ["late 😡".encode(), "don’t".encode()]
    rows.insert(place, b"caf\xe9")
    expected = ["late 😡", "don’t"]
    expected.insert(place, "café")
    assert texts("a.csv", b"\n".join([b"text", *rows])) == expected
    (message,) = caplog.messages
    assert all(part in message for part in (f"line {place + 2}", "Windows-1252", "--encoding"))


def test_a_named_encoding_stops_at_the_line_that_belies_it(texts):
    with pytest.raises(InputError, match="line 3, as utf-8"):
        texts("a.csv", b"text\nok\ncaf\xe9\n", encoding="utf-8")


@pytest.mark.parametrize(
    "lines",
    [
        ["I love it", "eat, tweet, repeat", "bad, bad, bad"],
        ["I love it", "eat,tweet,repeat", "bad,bad,bad"],
        ["Great photos, content, and people", "I love it"],
        ["[deleted]", "{sigh}"],
        ["good, very good", "bad, very bad", "so, so"],
    ],
)
def test_posts_are_not_taken_for_a_header(texts, lines):
    assert texts("a.txt", "\n".join(lines)) == lines


@pytest.mark.parametrize("content", ["1\tneutral\ta\n2\tneutral\tb\n", "k,m,n\n1,2,a\n3,4,b\n"])
def test_a_table_is_not_taken_for_posts(texts, content):
    with pytest.raises(InputError, match="looks like a table of 3 columns"):
        texts("a.txt", content)
    assert texts("a.txt", content, "3")[-2:] == ["a", "b"]
    assert texts("a.txt", content, form="lines") == content.splitlines()


def test_skipped_titles_are_counted(texts, caplog):
    assert texts("a.csv", "June's posts\n\nid,text\n1,a\n") == ["a"]
    assert "skipped 1 line above the header on line 3" in caplog.text


def test_several_files_make_one_table(save, tmp_path, caplog):
    save("in/page10.jsonl.xz", lzma.compress(b'{"body": "c", "n": 1}'))
    save("in/page2.csv", "id,text\n1,a\n2,b\n")
    save("in/page11.json", {"meta": {"result_count": 0}})
    save("in/photo.png", b"")
    for source in (tmp_path / "in", tmp_path / "in" / "page*"):
        posts = read_posts(source)
        assert list(posts.table) == ["id", "text", "body", "n", "file", "tse_text"]
        assert posts.table.tse_text.to_dict() == {2: "a", 3: "b", 4: "c"}
        assert [name.rpartition("page")[2] for name in posts.table.file[1:]] == [
            "2.csv",
            "10.jsonl.xz",
        ]
    assert "page11.json is empty" in caplog.text
    assert "left out photo.png" in caplog.text
    with pytest.raises(InputError, match="No file matches"):
        read_posts(tmp_path / "*.tsv")


def test_an_empty_workbook_among_other_files_is_only_noted(tmp_path, caplog):
    pd.DataFrame().to_excel(tmp_path / "a.xlsx")
    (tmp_path / "b.csv").write_text("text\nfine\n")
    assert read_posts(tmp_path).table.text.tolist() == ["fine"]
    assert "a.xlsx has no visible sheet with anything in it" in caplog.text


def test_no_files_at_all():
    with pytest.raises(InputError, match="list of files to read is empty"):
        read_posts([])


def test_a_column_keeps_its_type_only_if_every_file_agrees(save, tmp_path):
    pd.DataFrame({"text": ["a"], "n": 1, "m": 1, "k": 1}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"text": ["b"], "n": 2, "m": 0.5, "k": 2}).to_parquet(tmp_path / "c.parquet")
    save("b.csv", "text,k\nc,3\n")
    types = dict(PostReader.open(tmp_path).columns)
    assert (str(types["n"]), types["m"], types["k"]) == ("int64", None, None)


def test_rows_as_a_spreadsheet_numbers_them(save):
    posts = read_posts(save("a.csv", 'Title\nid,text\n1,"a\r\nb\nc"\n\n2,d\n3,e\n'))
    assert posts.spreadsheet_rows().to_dict() == {3: 3, 7: 5, 8: 6}
    assert list(posts.as_in_spreadsheet().table.index) == [3, 5, 6]


@pytest.mark.parametrize("parser", [*fuzz.FORMATS, "dates"])
def test_damage_gives_no_traceback_and_loses_no_row(parser, tmp_path):
    for seed in range(60):
        fuzz.check(parser, seed, tmp_path)
