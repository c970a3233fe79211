import json
import re

import pandas as pd

from tests.reports.pages import embedded_data, shown
from tests.reports.trends.posts import BOTH, COLUMNS, LOST, counts, tweets


def test_names_that_look_alike_are_one(report, write):
    rows = [(*LOST, "Negative.", "Zoe\u0308"), (*LOST, "ｎｅｇａｔｉｖｅ", "Zoë")]
    page = shown(report("trends", write(rows, COLUMNS[:4]), "--by", "brand"))
    assert "Zoë 100% negative, of 2" in page


def test_only_the_largest_groups_are_shown(report, write, brands):
    rows = brands + [row for number in range(500) for row in tweets(f"b{number}", "", 1, 0)]
    page = shown(report("trends", write(rows), "--by", "brand"))
    assert "Only in the 483 smaller groups 100.0% negative" in page
    assert "b499" not in page


def test_a_tweet_counts_once_for_each_hashtag(report, write):
    texts = ["bad #Rain #rain #wind", "bad #Rain's back", "bad #1 http://example.com/#top &#39;"]
    source = write([(text, "bad", "negative") for text in texts], COLUMNS[:3])
    page = shown(report("trends", source, "--by", "hashtag")).lower()
    assert "#rain 100% negative, of 2" in page
    assert "#wind 100% negative, of 1" in page
    assert "no hashtag 100.0% negative" in page


def test_groups_are_worst_first_with_the_smallest_last(summary, write):
    rows = tweets("Big", "", 94, 6) + tweets("Less", "", 20, 0) + tweets("Tiny", "", 3, 0)
    found = summary(write(rows), "--by", "brand")
    assert [each["name"] for each in found["groups"]] == ["Less", "Big", "Tiny"]


def test_places_are_one_however_punctuated_and_blanks_are_none(summary, write, tmp_path):
    places = [
        "Washington, DC",
        "Washington, DC",
        "washington d.c.",
        "1.5",
        "15",
        "null",
        "N/A",
        "-",
    ]
    found = summary(write([tweets(each, "", 1, 0)[0] for each in places]), "--by", "brand")
    assert sorted(counts(found["groups"])) == [
        ("1.5", 1, 1),
        ("15", 1, 1),
        ("Washington, DC", 3, 3),
    ]
    assert re.search(r"No brand 100.0% negative \S+ to \S+ 3 ", shown(tmp_path / "report.html"))


def test_mentions_are_groups(summary, write):
    texts = [
        "@Acme @acme bad",
        "bad, @Acme.Why",
        "me@bolt.com http://x.example/@bolt",
        "@a.bsky.social",
    ]
    found = summary(
        write([(text, text, "negative") for text in texts], COLUMNS[:3]), "--by", "mention"
    )
    assert counts(found["groups"]) == [("@Acme", 2, 2), ("@a.bsky.social", 1, 1)]


def test_lists_nested_fields_and_offsets_are_read(summary, tmp_path):
    records = [
        {
            "text": "so awful",
            "label": [[3, 8, "negative"]],
            "tags": ["a", "b"],
            "user": {"name": "x"},
        },
        {"text": "so good", "label": [[3, 7, "positive"]], "tags": ["a"], "user": {"name": "x"}},
    ]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert counts(summary(path, "--by", "tags")["groups"]) == [("b", 1, 1), ("a", 2, 1)]
    assert counts(summary(path, "--by", "user.name")["groups"]) == [("x", 2, 1)]
    assert "so <mark>awful</mark>" in (tmp_path / "report.html").read_text("utf-8")


def test_each_name_gets_its_own_opinion(summary, write, tmp_path):
    texts = ["Acme was fantastic, but Bolt was awful", "I hate Bolt", "nice weather"]
    source = write([(text, "x") for text in texts], ["text", "place"])
    found = summary(source, "--about", "Acme,Bolt", "--rows", tmp_path / "rows.csv")
    assert counts(found["groups"]) == [("Bolt", 2, 2), ("Acme", 1, 0)]
    assert found["left_out"] == {"without the name": 1}
    rows = pd.read_csv(tmp_path / "rows.csv", na_filter=False)
    assert rows.about_Acme.tolist() == ["positive", "", ""]
    assert "" not in rows.label.tolist()
    found = summary(source, "--about", "Bolt,Absent", "--by", "place")
    assert counts(found["groups"]) == [("Bolt · x", 2, 2)]


def test_a_name_is_not_called_unmentioned_when_its_posts_get_no_label(report, write):
    texts = ["I hate Bolt", "Je suis très déçu par le service de Acme, et je ne reviendrai pas"]
    source = write([(text, "x") for text in texts], ["text", "place"])
    page = shown(report("trends", source, "--about", "Bolt,Acme,Absent"))
    assert "1 not in English" in page
    assert re.findall(r"No post mentions (\w+)", page) == ["Absent"]


def test_blanks_stay_apart_from_a_group_that_is_named_like_them(report, write):
    path = report("trends", write(tweets("No brand", "", 2, 0) + tweets("", "", 0, 1)), *BOTH[2:])
    assert dict(embedded_data(path)["groups"]) == {"No brand": [0, 1], "No brand (blank)": [2]}


def test_a_group_stays_apart_from_the_row_for_all_posts(report, write):
    rows = tweets("All posts", "", 2, 0) + tweets("Bolt", "", 0, 1)
    path = report("trends", write(rows), *BOTH[2:])
    assert dict(embedded_data(path)["groups"]) == {"“All posts”": [0, 1], "Bolt": [2]}
