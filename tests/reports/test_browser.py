import re
import shutil

import pandas as pd
import pytest

import tse
from tests.reports.pages import shown
from tse.cli import main
from tse.datasets import SAMPLE

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
if not CHROMIUM:
    pytest.skip("needs chromium on PATH", allow_module_level=True)
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

MARKUP = '</script><script>document.title="ran"</script><img src=x onerror="alert(1)"><!--'


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Open a report on a phone. It must fit, log no error and fetch nothing else."""
    page, noticed = browser.new_page(viewport={"width": 360, "height": 740}), []
    page.on("request", lambda request: request.is_navigation_request() or noticed.append(request))
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda each: noticed.append(each))

    def go(path):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        return page

    yield go
    page.close()
    assert not noticed


@pytest.fixture
def errors(visit, report, write_run, sample):
    """The report of a run with 50 wrong labels, among them some awkward tweets."""
    rows = sample[:100].assign(start=0, end=sample.text.str.len())
    rows.iloc[:4] = pd.DataFrame(
        [
            ("a", MARKUP, "negative", "<script>", 0, 9),
            ("b", "😀😀 one two three four &amp; five", "positive", "one two", 7, 16),
            ("c", "home now      truly glad today", "positive", "ruly", 20, 24),
            ("d", "", "neutral", "", 0, 0),
        ]
    )
    return visit(report("run", write_run(rows=rows, wrong=50, spans=True, shifted=True)))


def test_search_finds_a_tweet_whose_script_stays_text(errors):
    errors.get_by_label("Search").fill("ALERT(1)")
    expect(errors.locator(".tweet")).to_have_text([MARKUP])
    expect(errors.locator(".tweets script, img")).to_have_count(0)
    assert errors.title() == "bilstm_crf · tse"

    errors.get_by_label("Search").fill("nothing says this")
    expect(errors.get_by_role("status")).to_have_text("No posts match")


def test_spans_are_drawn_where_they_lie(errors):
    errors.get_by_label("Search").fill("😀😀")
    assert "".join(errors.locator(".tweet mark").all_text_contents()) == "one two"
    assert "".join(errors.locator(".tweet u").all_text_contents()) == "two three"

    errors.get_by_label("Search").fill("now truly")
    expect(errors.locator(".tweet mark")).to_have_text("glad")


def test_filters_and_pages(errors):
    status = errors.get_by_role("status")
    errors.get_by_label("Show").select_option("wrong label")
    errors.get_by_role("button", name="Next").click()
    expect(status).to_have_text("21–40 of 50")
    expect(errors.locator(".tweet")).to_have_count(20)

    cell = errors.locator("a[data-truth='0'][data-guess='1']")
    cell.click()
    expect(status).to_contain_text(f"of {cell.locator('b').text_content()}")

    errors.get_by_role("link", name="Unknown words").click()
    expect(status).to_have_text("1–20 of 25")


def test_a_post_is_readable_and_filters_outlive_a_reload(errors):
    errors.get_by_label("Search").fill("four & five")
    errors.get_by_label("Show").select_option("all")
    errors.reload()
    expect(errors.locator(".tweet")).to_have_text(["😀😀 one two three four & five"])
    expect(errors.locator(".about")).to_contain_text("ID b")
    expect(errors.get_by_label("Show")).to_have_value("all")


def test_the_other_reports_fit_a_phone(visit, report, write_run):
    expect(visit(report("data", SAMPLE)).locator(".cloud")).to_have_count(3)
    for size in (1000, 5000):
        folder = write_run(str(size), features={"name": "tfidf", "max_words": size})
    expect(visit(report("compare", folder.parent)).locator(".chart")).to_have_count(1)


@pytest.fixture
def posts(sample, tmp_path):
    """A month of the sample's posts, without labels, for two brands whose names are awkward."""
    rows = sample[:120][["text"]].assign(when=pd.date_range("2020-01-01", periods=120, freq="6h"))
    rows["brand"] = [MARKUP, "w" * 200] * 60
    rows.iloc[:2, 0] = ["=1+1 is awful", MARKUP]
    rows.to_csv(tmp_path / "posts.csv", index=False)
    return tmp_path / "posts.csv"


@pytest.fixture
def trends(visit, report, posts):
    return visit(report("trends", posts, "--time", "when", "--by", "brand"))


def downloaded(page, button, path):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    download.value.save_as(path)
    return pd.read_csv(path)


def test_a_figure_lists_the_posts_that_it_counts(trends):
    for selector, count in {
        ".tallies td[data-name=negative] a": r"(\d+)",
        "#topics td[data-name=Posts] a": r"(\d+)",
        "#topics-by-group td a": r": (\d+) of",
        "#shares td a": r"% of (\d+)",
        "a.reason": r"(\d+) ·",
    }.items():
        link = trends.locator(selector).first
        figure = re.search(count, link.get_attribute("title") or link.inner_text())[1]
        link.click()
        expect(trends.get_by_role("status")).to_have_text(re.compile(f" of {figure}$"))
        expect(trends.locator("#browser form")).to_be_in_viewport()


def test_a_list_outlives_a_reload_and_downloads_as_text(trends, tmp_path):
    trends.locator("#time rect").first.click()
    trends.get_by_label("Search").fill("1+1")
    trends.reload()
    expect(trends.get_by_label("Until")).to_have_value("2020-01-02T00:00")
    expect(trends.locator("#browser .tweet")).to_have_text(["=1+1 is awful"])
    expect(trends.locator("#browser .tweet mark")).to_contain_text("awful")
    table = downloaded(trends, "Download CSV", tmp_path / "list.csv")
    assert table[["row", "text", "group"]].to_numpy().tolist() == [[2, "'=1+1 is awful", MARKUP]]


def test_labels_outlive_a_reload_and_then_correct_and_adapt(trends, report, posts, tmp_path):
    trends.get_by_role("button", name="Start labelling").click()
    first = trends.locator("#question .tweet").text_content()
    for key in ["3", "Backspace", *"12" * 8]:
        trends.keyboard.press(key)
    trends.reload()
    trends.get_by_role("button", name="Carry on labelling").click()
    for key in "13" * 8:
        trends.keyboard.press(key)
    trends.get_by_label("Order").select_option("file")
    unchecked = trends.locator(".corrector:not(:has([aria-pressed=true]))").first
    unchecked.get_by_role("button", name="positive").click()

    table = downloaded(trends, "Download labels", checked := tmp_path / "checked.csv")
    assert table.random.tolist() == [True] * 32 + [False]
    assert table.label.tolist() == ["negative", "neutral"] * 8 + ["negative", "positive"] * 8 + [
        "positive"
    ]
    assert table.text[0] == first
    assert "corrected by 32 posts" in shown(report("trends", posts, "--checked", checked))
    main(["adapt", str(checked), "-o", str(tmp_path / "adapted")])
    assert tse.load(tmp_path / "adapted").digest != tse.load().digest


def test_a_month_prints_whole_and_in_colour(trends):
    trends.set_viewport_size({"width": 700, "height": 1000})  # A4, within its margins
    trends.emulate_media(media="print")
    cell = trends.locator("#shares tr").last.locator("td").last
    assert sum(map(cell.bounding_box().get, ("x", "width"))) <= 700
    expect(cell).to_have_css("print-color-adjust", "exact")


def test_a_label_is_listed_apart_from_those_that_count_with_it(visit, report, tmp_path):
    labels = ["very negative"] * 3 + ["negative"] * 2 + ["positive"]
    table = pd.DataFrame({"text": "a day", "span": "day", "label": labels})
    table.to_csv(tmp_path / "posts.csv", index=False)
    page = visit(report("trends", tmp_path / "posts.csv"))
    for cell, count in {"td[data-name=negative]": 2, "td.share": 5}.items():
        page.locator(f".tallies {cell} a").click()
        expect(page.get_by_role("status")).to_have_text(f"1–{count} of {count}")
