import re

import pandas as pd

from tests.reports.pages import shown
from tests.reports.trends.posts import BOTH, LOST, tweets


def test_every_row_is_accounted_for(report, write, brands, capsys):
    odd = [("Acme", ""), ("Acme", "soon"), ("Acme", "1970-01-01"), ("", "2020-03-14")]
    rows = [(*LOST, "negative", *each) for each in odd] + [(*LOST, "", "Acme", "2020-03-14")]
    page = shown(report("trends", write(rows + brands), *BOTH))
    for text in (page, capsys.readouterr().err):
        assert "(row 2) with no date" in text
        assert "(row 3) whose date can't be read, such as 'soon'" in text
        assert "(row 4) dated far from the rest" in text
        assert "(row 6) with no label" in text
    assert "128 posts, from 13 Mar 2020 to 15 Mar 2020" in page


def test_thin_months_before_a_burst_stay_in_the_timeline(report, write):
    thin = [
        tweets("", str(day.date()), 1, 0)[0]
        for day in pd.date_range("2024-01-01", periods=6, freq="15D")
    ]
    burst = tweets("", "2024-04-01", 200, 200) + tweets("", "2024-04-02", 200, 200)
    path = report("trends", write(thin + burst), "--time", "when")
    assert "far from the rest" not in shown(path)
    heat_map = re.search('id="shares".*?</table>', path.read_text("utf-8"), re.DOTALL)[0]
    assert (heat_map.count("<a "), heat_map.count("--heat")) == (7, 1)


def test_no_line_crosses_an_empty_day(report, write):
    rows = [row for day in (1, 2, 5) for row in tweets("", f"2024-04-0{day}", 30, 0)]
    page = report("trends", write(rows), "--time", "when").read_text("utf-8")
    assert page.count('class="join"') == 1
