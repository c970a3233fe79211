import gzip
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from tse.errors import InputError
from tse.tables.columns import TEXT_COLUMNS, find_column, optional_column
from tse.tables.frames import read_table, write_table

CLEAN = 'id,text\n007," café  £5, ""ok"""\n570306133677760513,NA\n1e10,null\n'
ROWS = [["007", ' café  £5, "ok"'], ["570306133677760513", "NA"], ["1e10", "null"]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="tweets.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, expect=TEXT_COLUMNS, **options)

    return read


def separated_by(separator):
    return CLEAN.replace(",", separator).replace(f"£5{separator}", "£5,")


SAME_TABLE = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    **{f"separated by {mark!r}": separated_by(mark) for mark in ";\t|"},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": "\n,\n" + CLEAN.replace("\n", "\n\n,,,\n \n"),
    "titles": 'Tweet\n"June, 2020\n\n' + CLEAN,
    "padded title": "Tweet,\n" + CLEAN,
    "title as wide as the table": "Exported,2020-06-01\n" + CLEAN,
    "sep line": "sep=;\n" + separated_by(";"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "separator after the header": CLEAN.replace("\n", ",\n", 1),
    "separator after each row": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_every_way_of_saving_gives_the_same_cells(read, content):
    table = read(content)
    assert list(table.columns) == ["id", "text"]
    assert table.to_numpy().tolist() == ROWS


def test_gzip(read):
    assert read(gzip.compress(CLEAN.encode()), "tweets.csv.gz").to_numpy().tolist() == ROWS


def test_xlsx(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Tweet", None, "June"], [], ["id", "text"], [7, " a_x000D_b"], [], ["007"]]:
        book.active.append(row)
    book.save(tmp_path / "tweets.xlsx")
    table = read_table(tmp_path / "tweets.xlsx", expect=["text"])
    assert table.to_dict("index") == {4: {"id": "7", "text": " a\rb"}, 6: {"id": "007", "text": ""}}


@pytest.mark.parametrize("tweet", ["😂" * 40, "Iï¿½m ï¿½ï¿½", "coding: cp1252 é", "a\x85b\u2028c"])
def test_valid_utf8_is_never_second_guessed(read, tweet):
    assert list(read(f"text\n{tweet}\n")["text"]) == [tweet]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(read, encoding):
    table = read(("text\n" + "plain words\n" * 60_000 + "café\n").encode(encoding))
    assert (len(table), table.text.iloc[-1]) == (60_001, "café")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("block", range(4, 20, 2))
def test_blocks_may_end_anywhere(read, monkeypatch, encoding, block):
    monkeypatch.setattr("tse.tables.formats.streams._BLOCK_BYTES", block)
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    table = read(f'{mark}text\r\n😂😂é\r\n"a\r\n😂"\r\nb'.encode(encoding))
    assert table.text.to_dict() == {2: "😂😂é", 3: "a\r\n😂", 5: "b"}


def test_a_late_value_in_an_unnamed_column_is_kept(read):
    table = read("id,text,,\n" + "1,a,,\n" * 2000 + "2,b,note,\n")
    assert list(table.iloc[-1]) == ["2", "b", "note"]


@pytest.mark.parametrize("header", ["", "id;text;mood\n"])
def test_columns_by_position(tmp_path, header):
    (path := tmp_path / "a.csv").write_text(f"{header}2;so good, really;4\n3;bad;0\n")
    table = read_table(path, expect=["2", *TEXT_COLUMNS])
    name = find_column(table, TEXT_COLUMNS, chosen="2", option=None, source=path)
    assert list(table[name]) == ["so good, really", "bad"]


def test_json_lines_keep_spellings_and_late_keys(read):
    lines = '{"id": 1e10, "text": "NA"}\n\n{"id": 570306133677760513, "user": {"a": null}}\n'
    assert read(lines, "a.jsonl").to_dict("index") == {
        1: {"id": "1e10", "text": "NA", "user": ""},
        3: {"id": "570306133677760513", "text": "", "user": '{"a": null}'},
    }


def test_a_txt_file_is_plain_lines_unless_it_has_a_header(read):
    assert list(read('"so, good\n\ncontent\n', "a.txt").text) == ['"so, good', "", "content"]
    assert read(separated_by("\t").encode("utf-16"), "a.txt").to_numpy().tolist() == ROWS


def test_the_sheet_with_the_tweets_is_found(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export", "June"])
    for row in [["text"], ["hello"]]:
        (book["Data"] if "Data" in book else book.create_sheet("Data")).append(row)
    book.save(tmp_path / "a.xlsx")
    assert list(read_table(tmp_path / "a.xlsx", expect=["text"]).text) == ["hello"]


def test_named_encoding(read):
    assert list(read("text\nпривет\n".encode("cp1251"), encoding="cp1251")["text"]) == ["привет"]


@pytest.mark.parametrize("encoding", ["nope", "base64"])
def test_a_name_that_is_no_text_encoding(read, encoding):
    with pytest.raises(InputError, match=f"Can't decode .*{encoding}"):
        read(CLEAN, encoding=encoding)


def test_index_is_the_line_on_which_a_row_starts(read):
    table = read('Title\nid,text\n1,"a\r\nb"\n\n2,c\n')
    assert table["text"].to_dict() == {3: "a\r\nb", 6: "c"}


def test_one_column_keeps_its_separators_and_empty_tweets(read):
    table = read('text\nhappy, content\n"a, b"\n""\n\nx;y\nok\n')
    assert list(table["text"]) == ["happy, content", "a, b", "", "x;y", "ok"]


def test_tsv_without_quoting_keeps_its_quotes_and_rows(read):
    table = read('text\tid\n"open\t1\nshut"\t2\n"both"\t3\n')
    assert list(table["text"]) == ['"open', 'shut"', '"both"']


@pytest.mark.parametrize("blank", ["", " ", "\t\t\t"])
def test_a_blank_row_does_not_let_a_bare_quote_swallow_rows(read, blank):
    table = read(f'id\ttext\n1\t"open\n{blank}\n2\tis 5"\n')
    assert list(table["text"]) == ['"open', 'is 5"']


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        [["key", "type", "body"], ["1", "reply", "a"], ["2", "tweet", "b"], ["3", "reply", "c"]],
        [["type", "body"], ["photo", "a"], ["text", "b"], ["text", "c"]],
    ],
)
def test_a_value_that_is_a_usual_name_makes_no_header(tmp_path, name, rows):
    write_table(pd.DataFrame(rows[1:], columns=rows[0]), tmp_path / name)
    assert list(read_table(tmp_path / name, expect=TEXT_COLUMNS).body) == ["a", "b", "c"]


def test_long_cell(read):
    assert list(read(f"id,text\n1,{'a' * 500_000}\n")["text"]) == ["a" * 500_000]


def test_unexpected_header_is_still_found(read):
    assert list(read("Export\nkey;body\n1;a, b\n").columns) == ["key", "body"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,a,b\n2,c\n", "line 2: expected 2 fields but found 3"),
        ("id,text\n1,a\n2\n", "line 3: expected 2 fields but found 1"),
        ("id,text,label\n1,a,b,\n2,c,\n", "line 2: expected 3 fields but found 4"),
        ('id,text\n1,a\n2,"b\n3,c\n', "line 3: a cell opens with a quote"),
        ('id,text\n1,"a\n2,"b"\n', "line 2: a cell opens with a quote"),
        ("text\n" + "a" * 11_000_000, "line 2 is past the limit"),
        ("", "empty"),
        ("\n,,\n", "empty"),
        ("text\nok\n".encode("utf-16") + b"\x00\xd8a\x00", "line 3, as utf-16.*--encoding"),
        (b"PK\x03\x04\x14\x00\x00\x00", "isn't text"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_bad_content_is_named(read, content, message):
    with pytest.raises(InputError, match=rf"tweets\.csv.*{message}"):
        read(content)


@pytest.mark.parametrize("name", ["tweets.gz", "tweets.xlsx", "tweets.parquet", "tweets.jsonl"])
def test_content_that_belies_its_suffix(read, name):
    with pytest.raises(InputError, match=name):
        read(CLEAN, name)


@pytest.mark.parametrize("name", ["missing.csv", "."])
def test_path_that_is_no_file(tmp_path, name):
    with pytest.raises(InputError, match="Can't read"):
        read_table(tmp_path / name, expect=TEXT_COLUMNS)


def look_up(columns, chosen=None, using=find_column):
    table = pd.DataFrame(columns=columns)
    return using(table, TEXT_COLUMNS, chosen=chosen, option="--text-column", source=Path("a.csv"))


def test_column_is_found_by_choice_then_by_usual_name():
    assert look_up(["content", " Tweet "]) == " Tweet "
    assert look_up(["id", "Full Text"]) == "Full Text"
    assert look_up(["text", "Body"], "body") == "Body"
    assert look_up(["body", "Body"], "Body") == "Body"
    assert look_up(["body"], using=optional_column) is None


def test_missing_or_ambiguous_column():
    with pytest.raises(InputError, match=r"'key', 'body'.*--text-column"):
        look_up(["key", "body"])
    with pytest.raises(InputError, match="no column called 'body'"):
        look_up(["text"], "body", using=optional_column)
    with pytest.raises(InputError, match="2 columns called 'text'"):
        look_up(["text", "text"])


@pytest.mark.parametrize("name", ["out.txt", "folder.csv", "file/out.csv", "out.xlsx.gz"])
def test_unwritable_target_leaves_nothing_behind(tmp_path, name):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=name):
        write_table(pd.DataFrame({"text": ["a"]}), tmp_path / name)
    assert {path.name for path in tmp_path.iterdir()} == {"folder.csv", "file"}
