from tests.reports.pages import shown
from tests.reports.trends.posts import BOTH, tweets


def test_the_headline_says_who_when_and_why(report, write, brands, capsys):
    page = shown(report("trends", write(brands), *BOTH))
    for text in (page, " ".join(capsys.readouterr().out.replace(":", "").split())):
        assert "Acme 73% of 82 posts were negative (95% interval 63% to 82%)" in text
        assert "Saturday 14 March 2020 95% of 40 posts" in text
        assert "“lost my bag” (60)" in text
        assert "Labels are from the file's column “label”" in text


def test_a_narrow_lead_is_not_called(report, write):
    rows = tweets("Acme", "", 11, 9) + tweets("Bolt", "", 10, 10)
    assert "too close to call" in shown(report("trends", write(rows), "--by", "brand"))


def test_a_spike_leads_the_page_and_the_terminal(report, write, outage, capsys):
    page = shown(report("trends", write(outage), *BOTH))
    assert page.index("Spike Bolt Tue 5 Mar 2024, 14:00 to 15:00 41 negative") < page.index("Most")
    first, second, *_ = capsys.readouterr().out.splitlines()
    assert first == "Spike: Bolt, Tue 5 Mar 2024, 14:00 to 15:00"
    assert "New phrases: “app is down” (40)" in second
