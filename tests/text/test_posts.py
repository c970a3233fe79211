"""Cutting a batch, against cutting each text alone."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tse.arrays import FEW_ROWS, Ragged
from tse.text.markup import has_markup
from tse.text.normalise import shapes
from tse.text.posts import Posts
from tse.text.words import WINDOW_WORDS, WORD, Tweet

PARTS = [
    *"aB1_#@:;()<3.'😭  \n\u3000",
    "ooo",
    "&amp;",
    "www.",
    "@you",
    ":rage:",
    "\u200d",
    "\ud83d",
]
TEXTS = st.lists(st.sampled_from(PARTS) | st.characters(exclude_categories=["Cc"])).map("".join)
BATCHES = st.lists(TEXTS.filter(lambda text: not has_markup(text)), max_size=5)


def cut_alone(text):
    found = list(WORD.finditer(text)) or list(re.finditer(r"\S+", text))
    before = [text[: each.start()] for each in found]
    gaps = [min(len(b) - len(b.rstrip()), 2) if n else 1 for n, b in enumerate(before)]
    starts, ends = [each.start() for each in found], [each.end() for each in found]
    return Tweet(text, [each[0] for each in found], starts, ends, gaps)


@pytest.mark.parametrize("others", [0, FEW_ROWS])
@given(texts=BATCHES)
def test_a_batch_is_cut_as_its_texts_are(texts, others):
    texts += [f"word{number}" for number in range(others)]
    assert list(Posts.cut(texts)) == list(map(cut_alone, texts))


@pytest.mark.parametrize("others", [0, FEW_ROWS])
@given(strings=st.lists(st.text("ab\0😭", min_size=1, max_size=4)))
def test_rows_are_factorised_as_their_strings_are(strings, others):
    strings += [str(number % 50) for number in range(others)]
    strings += ["a" + "-" * 255 + "b", "b" + "-" * 255 + "a"]  # alike to a hash with 256 keys
    numbers, distinct = Ragged.of_strings(strings).factorised()
    assert distinct.strings() == list(dict.fromkeys(strings))
    assert [distinct.strings()[number] for number in numbers] == strings


@given(BATCHES, BATCHES)
def test_joining_taking_and_compacting_keep_the_posts(some, others):
    joined = Posts.joined([Posts.cut(some), Posts.cut(others)])
    taken = joined.take(np.arange(len(joined))[::-2]).compacted()
    assert list(taken) == list(Posts.cut([*some, *others][::-2]))
    assert set(taken.vocabulary) == {word for tweet in taken for word in tweet.words}


@given(BATCHES)
def test_shapes_show_case_stretching_and_gaps(texts):
    def shape(word, before, after):
        case = 2 if word.isupper() and len(word) > 1 else word[0].isupper()
        return (case * 2 + bool(re.search(r"([^\d*])\1\1", word))) * 9 + before * 3 + after

    posts = Posts.cut(texts)
    expected = [each for t in posts for each in map(shape, t.words, t.gaps, [*t.gaps[1:], 1])]
    assert shapes(posts).values.tolist() == expected


@pytest.mark.parametrize("count", [1, WINDOW_WORDS, WINDOW_WORDS + 1, 224, 225, 1000])
def test_windows_cover_every_word(count):
    posts = Posts.cut(["", "word " * count])
    windows, owners = posts.windows(np.arange(2))
    assert set(windows.starts) == set(posts.starts)
    assert (set(windows.lengths), set(owners)) == ({min(count, WINDOW_WORDS)}, {1})
    assert len({tweet.starts[0] for tweet in windows}) == len(windows)


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("<p>It is <b>not</b> good</p><p>at all</p>", "It is not good at all"),
        ("so <a href=\"x y\" class='tag'>#<span>late</span></a><BR/>again", "so #late again"),
        (r"don\u2019t like it \ud83d\ude21\nat&nbsp;all", "don’t like it 😡 at all"),
        ("<sarcasm> a < b > c </s>", "<sarcasm> a < b > c </s>"),
    ],
)
def test_markup_is_not_words(marked, plain):
    found, expected = Posts.cut([marked, plain])
    assert (found.words, found.gaps) == (expected.words, expected.gaps)
    pieces = Posts.cut(marked[a:b] for a, b in zip(found.starts, found.ends, strict=True))
    assert [tweet.words for tweet in pieces] == [[word] for word in found.words]
