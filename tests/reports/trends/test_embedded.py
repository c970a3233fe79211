import pytest

from tests.reports.pages import embedded_data, shown
from tests.reports.trends.posts import BOTH, COLUMNS, LOST, tweets


def test_the_file_is_only_ever_text(report, write, capsys):
    markup = "<img src=x>&lt;img&gt;\x1b[2J"
    rows = [(f"bad {markup}", f"bad {markup}", markup, markup, when) for when in (markup, "43397")]
    page = report("trends", write(rows + tweets("Acme", "43398", 0, 1)), *BOTH).read_text("utf-8")
    assert "<img" not in page
    assert "<mark>bad &lt;img" in page
    assert "\x1b" not in "".join(capsys.readouterr())


def test_a_page_for_sharing_holds_no_post(report, write, outage):
    rows = [
        ("they lost my bag again, says Jo Secret", *LOST[1:], "negative", *outage[0][3:]),
        *outage,
    ]
    assert "Secret" in report("trends", write(rows), *BOTH).read_text("utf-8")
    page = report("trends", write(rows), *BOTH, "--no-posts").read_text("utf-8")
    assert "lost my bag" in page
    for absent in ("secret", "they lost", "the app", "<script", "href="):
        assert absent not in page.lower().partition("</style>")[2]


def test_a_large_page_holds_a_fair_sample(report, write, monkeypatch):
    monkeypatch.setattr("tse.reports.trends.embedded.MOST_POSTS", 300)
    path = report("trends", write(tweets("", "", 500, 1500)))
    data = embedded_data(path)
    assert data["posts"]["label"].count(0) == pytest.approx(75, abs=20)
    assert "random sample of 300 of the 2,000 posts" in shown(path)
    assert "25% of 2,000 posts" in shown(path)


def test_a_quoted_post_reads_as_it_does_in_the_list(report, write):
    rows = [("it&#39;s &quot;bad&quot; &amp; late", "late", "negative")]
    assert """it's "bad" & late""" in shown(report("trends", write(rows, COLUMNS[:3])))
