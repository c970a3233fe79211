import datetime as dt

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from tse.errors import InputError
from tse.tables.frames import read_posts, write_table


@pytest.fixture
def workbook(tmp_path):
    def workbook(hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.active = len(sheets) - 1
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return workbook


def test_the_first_visible_sheet_is_read_and_the_others_are_named(workbook, caplog):
    sheets = {name: [["text"], [name]] for name in ("Old", "Jan", "Feb")}
    path = workbook(hidden=["Old"], Blank=[], **sheets)
    assert read_posts(path).texts == ["Jan"]
    assert "not 'Feb', 'Old' (hidden). Choose another with --sheet" in caplog.text
    assert read_posts(path, sheet="old").texts == ["Old"]
    with pytest.raises(InputError, match=r"no sheet called 'Mar'.*'Jan', 'Feb'"):
        read_posts(path, sheet="Mar")


def test_a_sheet_is_not_asked_of_other_formats(texts):
    with pytest.raises(InputError, match="isn't a workbook"):
        texts("a.csv", "text\na\n", sheet="Jan")


def test_formulas_without_saved_values_keep_their_rows(workbook, caplog):
    rows = [[None, "id", "text"], [None, "=1", "=B2"], [None, 2, "b"], [], [None, "=3"]]
    assert read_posts(workbook(S=[[], *rows])).table.text.to_dict() == {3: "", 4: "b", 6: ""}
    assert "3 formulas with no saved value, in 2 rows from row 3" in caplog.text


def test_what_excel_itself_saves(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "my_x0041_name\r"])
        sheet.write_formula(2, 0, '="a"&"b"', value="ab")
        sheet.write_formula(3, 0, "=NA()", value="#N/A")
        sheet.write_blank(1_000_000, 16_383, None, book.add_format({"bold": True}))
    assert read_posts(tmp_path / "a.xlsx").texts == ["my_x0041_name\r", "ab", "#N/A"]
    assert not caplog.messages


def test_a_stray_value_far_away_is_refused_before_it_fills_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        (sheet := book.add_worksheet()).write(0, 0, "text")
        sheet.write(1_000_000, 16_383, "stray")
    with pytest.raises(InputError, match="column XFD and row 1,000,001"):
        read_posts(tmp_path / "a.xlsx")


def test_numbers_and_dates_keep_their_types(tmp_path):
    when = dt.datetime(2024, 3, 1, 10, 30)
    kept = {"n": 7, "share": 0.25, "when": when, "ok": True, "code": "007", "text": "=1+1"}
    as_text = {"id": 570306133677760513, "abroad": pd.Timestamp("2024-03-01T10:30+02:00")}
    write_table(pd.DataFrame([kept | as_text]), tmp_path / "a.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.value for cell in row] == [*kept.values(), *map(str, as_text.values())]
    assert "f" not in {cell.data_type for cell in row}
