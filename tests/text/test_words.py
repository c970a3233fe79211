import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.helpers import cut
from tse.errors import InputError
from tse.text.markup import has_markup
from tse.text.normalise import SHAPES, normalise, shapes, spellings
from tse.text.posts import Posts
from tse.text.spelling import spelled_out
from tse.text.words import MAX_CHARACTERS, check_length, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" I`m sooo  SAD!!", ["I`m", "sooo", "SAD", "!", "!"]),
        ("f*** it, can’t", ["f***", "it", ",", "can’t"]),
        ("@a_b see https://t.co/x?y=1 #win", ["see", "#win"]),
        ("@a_b www.x.org", ["@a_b", "www.x.org"]),
        (
            "late:rage: at 10:30:15 :+1:",
            ["late", ":rage:", "at", "10", ":", "30", ":", "15", ":+1:"],
        ),
        ("me@home", ["me", "@", "home"]),
        ("ok:) :-( :D note:Dave", ["ok", ":)", ":-(", ":D", "note", ":", "Dave"]),
        ("you &amp; me &lt;3", ["you", "&amp;", "me", "&lt;3"]),
        ("no😭😭 👍🏽👨‍👩‍👧❤️🇬🇧", ["no", "😭", "😭", "👍🏽", "👨‍👩‍👧", "❤️", "🇬🇧"]),
    ],
)
def test_cutting(text, words):
    assert cut(text).words == words


@given(st.text())
def test_words_are_the_text_without_its_whitespace(text):
    assume(not has_markup(text))
    tweet = cut(text)
    assert [text[a:b] for a, b in zip(tweet.starts, tweet.ends, strict=True)] == tweet.words
    assert tweet.words == split_words(text)
    if "@" not in text:
        assert "".join(tweet.words) == "".join(text.split())
    assert all(normalise(word) for word in tweet.words)
    assert all(0 <= shape < SHAPES for shape in shapes(Posts.cut([text])).values)


def test_a_text_past_the_limit_is_named():
    check_length("x" * MAX_CHARACTERS, "a.csv", 2)
    with pytest.raises(InputError, match="csv, line 3 has 25,001 characters"):
        check_length("x" * (MAX_CHARACTERS + 1), "a.csv", 3)


@pytest.mark.parametrize(
    ("word", "reading"),
    [
        ("COOOOOOL", "cool"),
        ("Can’t", "can't"),
        ("can`t", "can't"),
        ("2000", "2000"),
        ("&amp;", "&"),
        ("can&#39;t", "can't"),
        ("#WorstDayEver", "worst day ever"),
        ("www.example.com/A", "http"),
        ("𝐁𝐨𝐥𝐝", "bold"),
    ],
)
def test_readings(word, reading):
    assert normalise(word) == reading


@given(st.lists(st.from_regex(r"#?[aAbB1_é]{1,45}", fullmatch=True)))
def test_words_are_spelled_out_together_as_they_are_normalised_alone(words):
    assert spelled_out(words) == list(map(normalise, words))


def test_emoji_are_described_and_groups_are_not_named():
    spelled = spelled_out(["🔥", ":skull:", ":-)", "Muslims", "GAY", "woman"])
    assert spelled == ["(awesome fire)", "(skull)", "(happy)", "locals", "local", "person"]


def test_a_stretched_word_offers_each_spelling():
    assert spellings("Loooovvve") == ["love", "lovve", "loove", "loovve"]


@pytest.mark.parametrize(
    "forms",
    [
        ("👎", "👎🏽"),
        ("❤", "❤️"),
        ("<3", "&lt;3"),
        (":rage:", "😡"),
        (":+1::skin-tone-2:", "👍"),
        (":red_heart:", "❤"),
    ],
)
def test_forms_of_an_emoji_read_alike(forms):
    assert len(set(map(normalise, forms))) == 1
