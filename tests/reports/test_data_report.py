import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

from tests.reports.pages import shown
from tse.analysis.spans import locate_spans
from tse.analysis.vocabulary import count_words, telling_words
from tse.cli import main
from tse.datasets import SAMPLE
from tse.errors import InputError
from tse.reports.data.clouds import lay_out
from tse.reports.data.masks import read_mask, speech_bubble

FLAWED = """text,selected_text,sentiment
what a day,day,positive
What a  day,day,negative
,,neutral
lovely weather,ovely,positive
no span here,,neutral
wrong span,elsewhere,neutral
no label,label,
<script>alert(1)</script>,cript>al,<b>bold</b>
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "tweets.csv").write_text(FLAWED)
    return tmp_path / "tweets.csv"


def test_each_flaw_is_counted(report, source):
    text = shown(report("data", source))
    for flaw in (
        "Empty posts 1",
        "ignoring case, mentions and links 1",
        "labels disagree 2",
        "Rows with no label 1",
        "Posts with no span 1",
        "aren't in their post 1",
        "cut a word 2",
        "neutral 3 42.9%",
    ):
        assert flaw in text


def test_tweets_and_labels_are_escaped(report, source):
    page = report("data", source).read_text(encoding="utf-8")
    assert "<script" not in page
    assert "<b>bold" not in page
    assert "&lt;b&gt;bold" in page


@pytest.mark.parametrize(
    ("content", "has", "lacks"),
    [
        ("text,label\ngood day,up\nbad day,down\n", "Class balance", "Words in a span"),
        ("text\ngood day\nbad day\n", "--label-column", "Class balance"),
        ("text,span\ngood day,good\n", "Words in a span", "Class balance"),
        ("text,label\n,up\n", "Empty posts 1", "Words in a span"),
    ],
)
def test_spans_and_labels_are_optional(report, source, content, has, lacks):
    source.write_text(content)
    text = shown(report("data", source))
    assert has in text
    assert lacks not in text


@pytest.mark.parametrize("flag", ["--text-column", "--label-column", "--span-column", "--mask"])
def test_messages_name_the_flag(report, source, flag):
    with pytest.raises(SystemExit, match=flag):
        report("data", source, flag, "absent")


def test_a_column_of_ids_is_not_taken_for_labels(report):
    with pytest.raises(SystemExit, match="Is --label-column right"):
        report("data", SAMPLE, "--label-column", "textID")


def test_inputs_are_never_overwritten(source):
    disguised = source.rename(source.with_suffix(".html"))
    with pytest.raises(SystemExit, match="is an input"):
        main(["report", "data", str(disguised), "-o", str(disguised)])
    with pytest.raises(SystemExit, match=r"ends in \.html"):
        main(["report", "data", str(disguised), "-o", str(source)])
    assert disguised.read_text() == FLAWED


@pytest.mark.parametrize(
    ("text", "label", "repaired"),
    [("home now      truly glad today", "ruly", "glad"), ("so bored,anyone?", "bored,a", "bored")],
)
def test_displaced_spans_are_repaired_only_if_asked(text, label, repaired):
    rows = pd.DataFrame({"text": [text], "selected_text": [label]})
    for shifted, expected in ((True, repaired), (False, label)):
        (mark,) = locate_spans(rows, shifted=shifted).itertuples()
        assert rows.text[0][mark.start : mark.end] == expected
        assert mark.cuts_word


def test_only_content_words_and_emoji_are_counted():
    counts = count_words(["@ann The SUN, the sun :D 42 https://example.com &amp; not 😀 好"])
    assert counts == {"sun": 2, "not": 1, "😀": 1, "好": 1}


def test_telling_words_are_not_merely_common():
    own = count_words(["day glad"] * 5 + ["day"] * 5)
    assert telling_words(own, own + count_words(["day sad"] * 5 + ["day"] * 5), 5) == ["glad"]


def test_cloud_words_stay_in_the_shape_and_apart(sample):
    shape = speech_bubble()
    cover = np.zeros(shape.shape, int)
    placed = lay_out(count_words(sample.text).most_common(100), shape)
    for each in placed:
        top = round(each.baseline - 0.8 * each.size)
        cover[top : top + int(each.size), each.x : each.x + int(each.width)] += 1
    assert len(placed) > 30
    assert (cover <= shape).all()


@pytest.mark.parametrize(("ground", "ink"), [("white", "navy"), ((0, 0, 0, 0), "white")])
def test_a_mask_is_what_is_neither_white_ground_nor_clear(tmp_path, ground, ink):
    image = Image.new("RGBA", (2000, 1000), ground)
    image.paste(ink, (900, 400, 1000, 500))
    image.paste(ink, (900, 500, 1100, 600))
    image.save(tmp_path / "mask.png")
    shape = read_mask(tmp_path / "mask.png")
    assert shape.shape == (200, 200)
    assert shape[:, :100].all()
    assert not shape[:100, 100:].any()


@pytest.mark.parametrize("stroke", [1, 25])
def test_an_outline_is_filled_and_an_open_one_refused(tmp_path, capsys, stroke):
    for degrees in (360, 180):
        image = Image.new("RGB", (1000, 1000), "white")
        ImageDraw.Draw(image).arc((50, 50, 950, 950), 0, degrees, "black", stroke)
        image.save(tmp_path / f"{degrees}.png")
    assert read_mask(tmp_path / "360.png").mean() == pytest.approx(np.pi / 4, abs=0.02)
    assert "is an outline" in capsys.readouterr().err
    with pytest.raises(InputError, match="no room for words"):
        read_mask(tmp_path / "180.png")


def test_reports_do_not_import_torch():
    check = "import sys, tse.commands.report, tse.commands.trends; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
