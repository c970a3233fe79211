"""Invented posts, laid out as each platform's documentation or exporter lays them out."""

import json

import pandas as pd
import pytest

from tse.errors import InputError
from tse.tables.frames import read_posts

WHOLE, CUT = "We waited all day and it was awful", "We waited all day and… https://t.co/abcdefghij"
USER = {"id": "7", "screen_name": "ann", "description": "Happy", "status": {"text": "other"}}
REFERENCE = {"type": "retweeted", "id": "1"}


def thing(kind, **data):
    return {"kind": kind, "data": data}


def listing(*children):
    return thing("Listing", after=None, children=list(children))


def youtube(text):
    return {"id": "c", "snippet": {"textDisplay": f"{text}<br>", "textOriginal": text}}


def review(title, text):
    return {"im:rating": {"label": "1"}, "title": {"label": title}, "content": {"label": text}}


def bluesky(text):
    return {"uri": "at://a/1", "record": {"text": text}, "embed": {"record": {"text": "other"}}}


EXPORTS = {
    "X 1.1 stream": (
        [
            {"text": CUT, "extended_tweet": {"full_text": WHOLE}, "user": USER},
            {"text": "RT @a: We…", "retweeted_status": {"text": CUT, "full_text": WHOLE}},
            {"text": "Mine", "quoted_status": {"text": "other"}},
            {"delete": {"status": {"id": 1}}},
        ],
        [WHOLE, WHOLE, "Mine", ""],
    ),
    "X 1.1 search": ({"statuses": [{"full_text": WHOLE}], "search_metadata": {}}, [WHOLE]),
    "X 2 pages": (
        [
            {
                "data": [
                    {"id": "2", "text": "RT @a: We…", "referenced_tweets": [REFERENCE]},
                    {"text": "Mine", "referenced_tweets": [REFERENCE | {"type": "quoted"}]},
                ],
                "includes": {"tweets": [{"id": "1", "text": CUT, "note_tweet": {"text": WHOLE}}]},
            },
            {"meta": {"result_count": 0}},
        ],
        [WHOLE, "Mine"],
    ),
    "X 2 stream": (
        {
            "data": {"text": "RT @a: We…", "referenced_tweets": [REFERENCE]},
            "includes": {"tweets": [{"id": "1", "text": WHOLE}]},
            "matching_rules": [{"id": "1"}],
        },
        [WHOLE],
    ),
    "X archive": (
        [{"tweet": {"full_text": WHOLE, "entities": {"hashtags": [{"text": "other"}]}}}],
        [WHOLE],
    ),
    "X archive's long posts": ([{"noteTweet": {"core": {"text": WHOLE}}}], [WHOLE]),
    "snscrape": (
        [{"rawContent": "RT…", "content": "RT…", "retweetedTweet": {"rawContent": WHOLE}}],
        [WHOLE],
    ),
    "Apify": (
        [{"text": WHOLE, "fullText": WHOLE[:20]}, {"text": "RT…", "retweet": {"text": WHOLE}}],
        [WHOLE, WHOLE],
    ),
    "Twint": ([{"tweet": WHOLE, "retweet": False}], [WHOLE]),
    "Bluesky feed": ({"feed": [{"post": bluesky("a"), "reply": {"parent": bluesky("b")}}]}, ["a"]),
    "Bluesky search": ({"posts": [bluesky("a"), bluesky("")], "cursor": "2"}, ["a", ""]),
    "Bluesky thread": (
        {
            "thread": {
                "post": bluesky("a"),
                "replies": [{"post": bluesky("b"), "replies": [{"post": bluesky("c")}]}],
            }
        },
        ["a", "b", "c"],
    ),
    "Jetstream": ([{"kind": "commit", "commit": {"record": {"text": "a"}}}], ["a"]),
    "Mastodon": (
        [
            {"content": "<p>a</p>", "text": None, "reblog": None, "account": {"note": "other"}},
            {"content": "", "reblog": {"content": "<p>b</p>"}},
        ],
        ["<p>a</p>", "<p>b</p>"],
    ),
    "Mastodon, with one post's source": (
        [
            {"content": "<p>a</p>", "spoiler_text": "", "text": "a"},
            {"content": "<p>b</p>", "spoiler_text": ""},
        ],
        ["<p>a</p>", "<p>b</p>"],
    ),
    "Mastodon archive": (
        {"orderedItems": [{"object": {"content": "a"}}, {"object": "https://example.org/1"}]},
        ["a", ""],
    ),
    "Reddit thread": (
        [
            listing(thing("t3", title="Title", selftext="a")),
            listing(thing("t1", body="b", replies=listing(thing("t1", body="c", replies="")))),
        ],
        ["Title\n\na", "b", "c"],
    ),
    "Reddit dump": (
        [{"title": "Link", "selftext": ""}, {"title": "Left", "selftext": "[removed]"}],
        ["Link", "Left"],
    ),
    "YouTube": (
        {
            "items": [
                {
                    "snippet": {"topLevelComment": youtube("a")},
                    "replies": {"comments": [youtube("b")]},
                }
            ]
        },
        ["a", "b"],
    ),
    "App Store feed": (
        {"feed": {"title": {"label": "x"}, "entry": [review("T", "a")]}},
        ["T\n\na"],
    ),
    "App Store feed of one": ({"feed": {"entry": review("T", "a")}}, ["T\n\na"]),
    "App Store feed past its end": (
        [{"feed": {"entry": [review("T", "a")]}}, {"feed": {"author": {"name": {"label": "x"}}}}],
        ["T\n\na"],
    ),
    "app-store-scraper": (
        [{"userName": "ann", "version": "2", "score": 1, "title": "T", "text": "a"}],
        ["T\n\na"],
    ),
    "Apify's reviews": ([{"appVersion": "2", "title": "T", "text": "a"}], ["T\n\na"]),
    "App Store Connect": ({"data": [{"attributes": {"title": "T", "body": "a"}}]}, ["T\n\na"]),
    "Google Play": (
        {"reviews": [{"reviewId": "1", "comments": [{"userComment": {"text": "a"}}]}]},
        ["a"],
    ),
    "a page of no known name": ({"message": "OK", "data": {"found": [{"body": "a"}]}}, ["a"]),
    "a page with a message": (
        {"status": 200, "message": "Found 2", "tweets": [{"text": "a"}, {"text": "b"}]},
        ["a", "b"],
    ),
    "a message with a status": (
        [{"status": "open", "message": "a", "comments": [{"message": "other"}]}],
        ["a"],
    ),
    "posts by ID": ({"1052": {"text": "a"}, "1053": {"text": "b"}}, ["a", "b"]),
    "pandas' default": ({"id": {"0": 7, "1": 8}, "text": {"0": "a", "1": "b"}}, ["a", "b"]),
    "a post with comments": ([{"text": "a", "comments": [{"text": "other"}], "data": []}], ["a"]),
}


@pytest.mark.parametrize("layout", ["one line", "indented", "JSON Lines"])
@pytest.mark.parametrize(("export", "expected"), EXPORTS.values(), ids=EXPORTS)
def test_a_known_shape_needs_no_option(texts, export, expected, layout):
    if layout == "JSON Lines":
        assert texts("a.jsonl", export if isinstance(export, list) else [export]) == expected
    else:
        indent = 2 if layout == "indented" else None
        assert texts("a.json", json.dumps(export, indent=indent)) == expected


@pytest.mark.parametrize("shape", ["X 1.1 stream", "X archive", "Mastodon", "Reddit dump"])
@pytest.mark.parametrize("flatten", [pd.DataFrame, pd.json_normalize])
def test_an_export_that_went_through_pandas_to_csv(texts, shape, flatten):
    export, expected = EXPORTS[shape]
    assert texts("a.csv", flatten(export).to_csv()) == expected


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("text,full_text", "longer"),
        ("title,text", "longer"),
        ("title,body", "a\n\nlonger"),
        ("Review Title,Review Text", "a\n\nlonger"),
        ("text,comment", "a"),
        ("text,retweet/text", "longer"),
        (",comment", "longer"),
    ],
)
def test_usual_columns(texts, header, expected):
    assert texts("a.csv", f"{header}\na,longer\n") == [expected]


@pytest.mark.parametrize(
    ("cut", "whole"),
    [
        ("So that was", "So that was awful..."),
        ("@ann @bo @cy So that was… https://t.co/abcdefghij", "So that was bad"),
        ("NA", "k"),
    ],
)
def test_the_fuller_form_is_read_whatever_its_name(texts, cut, whole):
    assert texts("a.csv", f"text,full_text\n{cut},{whole}\n{whole},{cut}\n") == [whole, whole]


def test_other_usual_names_may_repeat(texts):
    assert texts("a.csv", "text,comment,comment\na,b,c\n") == ["a"]


def test_rs_missing_value_is_no_original(texts):
    assert texts("a.csv", "text,retweet_text\nk,NA\nRT…,whole\n") == ["k", "whole"]


def test_an_object_saved_in_a_cell_is_not_text_either(texts):
    content = pd.DataFrame({"id": [1], "doc": [json.dumps({"note": "a"})]}).to_csv(index=False)
    with pytest.raises(InputError, match="line 2 has an object"):
        texts("a.csv", content, "doc")
    assert texts("a.csv", content, "doc.note") == ["a"]


def test_the_field_is_named_and_its_text_gets_a_column(save, caplog):
    posts = read_posts(save("a.jsonl", [{"data": [{"text": CUT, "note_tweet": {"text": WHOLE}}]}]))
    assert caplog.messages == [
        "Reading the text from the fullest of 'data[].note_tweet.text' and 'data[].text'."
    ]
    assert (posts.text, *posts.table.iloc[0][["text", "tse_text"]]) == ("tse_text", CUT, WHOLE)


def test_comments_inside_posts_are_mentioned_and_can_be_read(texts, caplog):
    posts = [
        {"title": "T", "selftext": "a", "comments": [{"body": "b", "comments": [{"body": "c"}]}]},
        {"title": "U", "selftext": "d", "comments": []},
    ]
    assert texts("a.json", posts) == ["T\n\na", "U\n\nd"]
    assert "--text-column 'comments[].body' reads them" in caplog.text
    assert texts("a.json", posts, "comments[].body") == ["b", "c"]


@pytest.mark.parametrize(
    "nest",
    [
        lambda *items: {"replies": list(items)},
        lambda *items: {"replies": {"comments": list(items)}},
        lambda *items: {"comments": [None, *items]},
        lambda *items: {"replies": listing(*(thing("t1", **i) for i in items), thing("more"))},
    ],
)
def test_replies_follow_their_comment(texts, nest):
    first = {"body": "b", **nest({"body": "c", **nest({"body": "d"})}, {"body": "e"})}
    post = {"text": "a", "comments": [first, None, {"body": "f", "replies": 0}]}
    assert texts("a.json", [post], "comments[].body") == ["b", "c", "d", "e", "f"]


def test_a_comment_gets_its_posts_fields_but_never_its_text(save):
    post = {"topic": "tea", "body": "a", "comments": [{"body": "b"}, {"deleted": True}]}
    posts = read_posts(save("a.json", [post]), "comments[].body")
    assert (posts.texts, list(posts.table.topic)) == (["b", ""], ["tea", "tea"])


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("a.csv", "title,text\nT,a\n", "title+text"),
        ("a.csv", "Subject,Body\nT,a\n", "Subject+Body"),
        ("a.jsonl", [{"doc": {"title": "T", "content": "a"}}], "doc.title+doc.content"),
    ],
)
def test_a_title_that_is_left_out_is_mentioned(texts, caplog, name, content, advice):
    assert texts(name, content) == ["a"]
    assert f"isn't read. --text-column '{advice}' joins it" in caplog.text
    caplog.clear()
    assert texts(name, content, advice) == ["T\n\na"]
    assert not caplog.messages


@pytest.mark.parametrize(
    "content",
    [
        "title,body\nT,a\n",
        "title,text\n,a\n",
        "title,text,label,confidence,span,start,end\nT,a,neutral,1,a,0,1\n",
    ],
)
def test_a_title_that_is_read_or_empty_or_beside_answers_is_not(texts, caplog, content):
    texts("a.csv", content)
    assert "isn't read" not in caplog.text


def test_lines_that_were_encoded_twice(texts):
    export, expected = EXPORTS["X 1.1 stream"]
    assert texts("a.jsonl", list(map(json.dumps, export))) == expected


@pytest.mark.parametrize("name", ["RC_2020-01.zst", "archive.zip"])
def test_a_packed_export_is_named_as_one(texts, name):
    with pytest.raises(InputError, match="Unpack it first"):
        texts(name, b"\x28\xb5\x2f\xfd\x00")


NESTED = [{"doc": {"title": "T", "note": "a", "tags": [{"name": "x"}, {"name": "y"}]}}]


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ("doc.note", "a"),
        ("doc.tags.1.name", "y"),
        ("doc.tags[0].name", "x"),
        (["doc.title", "doc.note"], "T\n\na"),
        ("doc.title+doc.note", "T\n\na"),
        ("doc.title, doc.note", "T\n\na"),
    ],
)
def test_a_path_names_any_field(texts, chosen, expected):
    assert texts("a.jsonl", NESTED, chosen) == [expected]


@pytest.mark.parametrize("chosen", ["answer", "found.answer", "found[].answer"])
def test_a_path_may_start_at_the_page(texts, chosen):
    assert texts("a.json", {"found": [{"answer": "a"}, {"answer": "b"}]}, chosen) == ["a", "b"]


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ("doc", "line 1 has an object, not a text.*'title', 'note'"),
        ("doc.tags", "line 1 has a list"),
        ("doc.nope", "no column called 'doc.nope'. Its columns are 'doc.title', 'doc.note'"),
        (None, "Its columns are 'doc.title'.*--text-column"),
    ],
)
def test_an_object_or_a_list_is_never_text(texts, chosen, message):
    with pytest.raises(InputError, match=message):
        texts("a.jsonl", NESTED, chosen)


def test_groups_by_path_and_by_list(save):
    rows = [
        {"tweet": {"text": "a", "user": {"name": "ann"}, "tags": [{"tag": "x"}, {"tag": "y"}]}},
        {"tweet": {"text": "b", "user": {"name": "bo"}, "tags": [{"tag": "x"}]}},
    ]
    posts = read_posts(save("a.jsonl", rows))
    assert posts.field("user.name").to_dict() == {1: "ann", 2: "bo"}
    assert list(posts.members("tweet.tags.tag").items()) == [(1, "x"), (1, "y"), (2, "x")]
    with pytest.raises(InputError, match=r"Name one of tweet\.user\.name"):
        posts.members("user")


def test_a_page_gives_its_posts_their_authors(save):
    page = {"data": [{"text": "a", "author_id": "7"}], "includes": {"users": [USER]}}
    assert list(read_posts(save("a.json", page)).field("author.screen_name")) == ["ann"]
