import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tse.errors import InputError
from tse.tables.dates import read_dates


def read(*cells, order=None):
    times, notes, _ = read_dates(pd.Series(cells, range(2, len(cells) + 2)), order, "t.csv")
    return [None if pd.isna(time) else str(time) for time in times], " ".join(notes)


SPELLINGS = {
    "2018-10-24 20:19:24": [
        "Wed Oct 24 20:19:24 +0000 2018",
        "Wed Oct 24 20:19:24 UTC 2018",
        "Wed Oct 24 20:19:24 2018",
        "Wed, 24 Oct 2018 20:19:24 GMT",
        "Wed Oct 24 2018 20:19:24 GMT+0000 (Coordinated Universal Time)",
        "Wed Oct 24 2018 22:19:24 GMT+0200 (Central European Summer Time)",
        "2018-10-24T22:19:24+02:00[Europe/Paris]",
        "2018-10-24T20:19:24.000Z",
        "2018-10-24 22:19:24+02:00",
        "2018-10-25T01:49:24+0530",
        "2018-10-24 13:19:24 PDT",
        "20181024T201924Z",
        "20181024201924",
        "1540412364",
        "1540412364.0",
        "1540412364123",
        "1540412364123456",
        "43397.84680556",
        "43397,84680556",
        "24/10/2018 8:19:24\u202fp.m.",
    ],
    "2018-10-24 20:19:00": [
        "8:19 PM · Oct 24, 2018",
        "8:19 PM - 24 Oct 2018",
        "20:19 Oct 24 2018",
        "October 24, 2018 at 08:19PM",
        "24.10.18 20:19",
    ],
    "2018-10-24 00:00:00": [
        " 2018-10-24 ",
        "2018/10/24",
        "20181024",
        "43397",
        "24-Oct-18",
        "24OCT2018",
        "2018-Oct-24",
        "Wednesday the 24th of October, 2018",
        "Oct. 24, 2018 12am",
        "2018年10月24日",
    ],
    "2018-09-01 00:00:00": ["2018-09", "Sept 2018", "09/2018"],
}


def test_every_spelling_is_read_in_one_column():
    expected = {cell: time for time, cells in SPELLINGS.items() for cell in cells}
    assert dict(zip(expected, read(*expected)[0], strict=True)) == expected


@pytest.mark.parametrize(
    "cell",
    [
        *("", "n/a", "yesterday", "Oct 24", "24/10", "20:19", "0", "7", "2018", "3.5"),
        *("2018-02-30", "31/02/2018", "2018-10-24 25:00", "0001-01-01", "1.54041E+12"),
        *("570306133677760513", "see you 24 Oct 2018"),
    ],
)
def test_nothing_is_made_up(cell):
    assert read(cell)[0] == [None]


@pytest.mark.parametrize(("proof", "month"), [("13/04/2020", "04"), ("04/13/2020", "03")])
def test_one_date_settles_the_order_of_all(proof, month):
    times, notes = read("03/04/2020", "2020-01-02", proof)
    assert [time[:7] for time in times] == [f"2020-{month}", "2020-01", "2020-04"]
    assert f"'{proof}' on line 4" in notes


@pytest.mark.parametrize("cells", [("04/04/2020", "03/04/2020"), ("13/04/2020", "04/13/2020")])
def test_an_unsettled_order_names_the_option(cells):
    with pytest.raises(InputError, match=r"line 3.*--date-order day-first"):
        read(*cells)


def test_two_figure_years_may_come_first():
    cells = "24-03-14", "24-03-15 10:30"
    with pytest.raises(InputError, match=r"line 2 could be day-first or year-first"):
        read(*cells)
    assert read(*cells, order="year-first")[0] == ["2024-03-14 00:00:00", "2024-03-15 10:30:00"]
    assert read(*cells, "98-03-15")[0][0] == "2024-03-14 00:00:00"
    assert read("2/24/15 11:35", "02/03/15")[0] == ["2015-02-24 11:35:00", "2015-02-03 00:00:00"]


def test_a_given_order_holds_for_every_date():
    times, _ = read("03/04/2020", "13/04/2020", order="month-first")
    assert times == ["2020-03-04 00:00:00", None]


def test_times_keep_the_commonest_zone():
    times, notes = read(
        *["2015-02-24 23:00 -0800"] * 2, "2015-02-25T07:00Z", "2015-02-24 23:00 IST"
    )
    assert set(times) == {"2015-02-24 23:00:00"}
    assert "converted to UTC-08:00" in notes
    assert "ignored: IST" in notes


@given(st.text("0123456789:/-+. TZapm²٣", max_size=30))
def test_any_text_is_a_plausible_date_or_none(cell):
    (time,), _ = read(cell, order="day-first")
    assert time is None or "1899" < time < "2101"
