"""The array code for spans, against strings and sets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import cut
from tse.kaggle.repair import looks_shifted, repaired, shifted_label_fit
from tse.kaggle.shift import as_labelled, decode_shifted
from tse.text.align import label_fit, locate
from tse.text.decode import Candidates, decode
from tse.text.jaccard import jaccard
from tse.text.posts import Posts
from tse.text.spans import Layout


@st.composite
def texts(draw):
    """Up to seven words, and no character twice, so that no piece of the text equals another."""
    letters, marks, text = iter("abcdefghijklmnopqrstuvwxyz"), iter("!?.,%+~"), ""
    for _ in range(draw(st.integers(1, 7))):
        text += " " * draw(st.integers(0, 3))
        size = draw(st.integers(0, 3))
        text += "".join(next(letters) for _ in range(size)) if size else next(marks)
    return text


def surplus(text, offset):
    return offset + 1 - len(" ".join(text[: offset + 1].split()))


def labelled(tweet, first, last, neutral):
    text, final = tweet.text, last == len(tweet) - 1
    if final and first == 0 and neutral and surplus(text, len(text) - 1) <= 3:
        return text
    bare = last
    while bare > first and not tweet.words[bare].isalnum() and not tweet.gaps[bare]:
        bare -= 1
    if not (final and (first == 0 or bare > first)):
        last = bare
    start, end = tweet.starts[first], tweet.ends[last]
    end += 2 - surplus(text, end - 1)
    return text[start - surplus(text, start) : end - 2 * (text[end - 2 : end - 1] == " ")]


def pairs(tweet):
    return [(first, last) for last in range(len(tweet)) for first in range(last + 1)]


@pytest.mark.parametrize(
    ("first", "second", "score"),
    [("", " ", 0.5), ("a", "", 0), ("So  GOOD so", "good so", 1), ("a b!", "a b", 1 / 3)],
)
def test_jaccard(first, second, score):
    assert jaccard(first, second) == score


@given(texts(), st.data())
def test_overlap_is_jaccard(text, data):
    solid = st.sampled_from([at for at, character in enumerate(text) if character != " "])
    (a, b), (c, d) = (sorted(data.draw(st.tuples(solid, solid))) for _ in range(2))
    layout = Layout.of(["other", text])
    one, other = (
        layout.spans(np.array([[0], [start]]), np.array([[1], [end + 1]]))
        for start, end in ((a, b), (c, d))
    )
    assert one.overlap(other)[1, 0] == pytest.approx(jaccard(text[a : b + 1], text[c : d + 1]))


@given(st.lists(texts(), min_size=1, max_size=3), st.booleans(), st.booleans(), st.integers(0, 999))
def test_decoding_maximises_expected_jaccard(batch, shifted, neutral, seed):
    tweets = Posts.cut(batch)
    table = np.zeros((len(tweets), *[max(map(len, tweets))] * 2), np.float32)
    for row, tweet in zip(table, tweets, strict=True):
        odds = np.random.default_rng(seed).dirichlet(np.full(len(pairs(tweet)), 0.3))
        row[tuple(zip(*pairs(tweet), strict=True))] = odds

    labels = np.full(len(batch), "neutral" if neutral else "positive")
    chosen = (decode_shifted if shifted else decode)(tweets, Candidates.to_decode(table), labels)
    for row, tweet, (start, end) in zip(table, tweets, chosen, strict=True):
        spans = {(i, j): tweet.text[tweet.starts[i] : tweet.ends[j]] for i, j in pairs(tweet)}
        if shifted:
            spans = {pair: labelled(tweet, *pair, neutral) for pair in spans}
        expected = {
            span: sum(row[pair] * jaccard(span, rival) for pair, rival in spans.items() if span)
            for span in map(str.strip, spans.values())
        }
        assert expected[tweet.text[start:end]] == pytest.approx(max(expected.values()), abs=1e-5)


@pytest.mark.parametrize(
    ("text", "label", "shifted", "expected"),
    [
        (" oh wow!  truly love this song", "y love", True, "love"),
        (" a.  b.  what a great day", "t a great da", True, "great day"),
        (" late.  tired.  still a fine nigh", "late.  tired.  still a fine nig", True, None),
        ("so happy for you", "so happy fo", True, "so happy"),
        ("so happy!!! see you", "so happy!!", True, "so happy"),
        (" so happy!!! see you", "so happy!", True, "so happy"),
        ("so happy! see you", "so happy!", True, "so happy!"),
        ("unhappy but happy", "happy", False, "happy"),
        ("wonderful", "der", False, "wonderful"),
        ("well...sorry!", "sorry", False, "sorry"),
    ],
)
def test_repair(text, label, shifted, expected):
    tweet = cut(text)
    fit = (shifted_label_fit if shifted else label_fit)(
        Posts.cut([text]), np.array([locate(tweet, label)])
    )[0]
    first, last = np.unravel_index(fit.argmax(), fit.shape)
    assert text[tweet.starts[first] : tweet.ends[last]] == (expected or text.strip())


@pytest.mark.parametrize(
    ("text", "span", "neutral", "label"),
    [
        ("so happy!!! see you", "happy!", False, "happy!!"),
        (" so happy!!! see you", "happy!!!", False, "happy!"),
        (" oh.  so happy!!! see you", "happy", False, "o happy"),
        (" oh.  so happy!", "happy!", False, "o happy"),
        (" oh.  very happy now!", "happy now!", False, "y happy now!"),
        ("oh      gonna miss it", "gonna miss", False, "gonna"),
        ("on a bus http://t.co/a", "on a bus", True, "on a bus http://t.co/a"),
        ("on a bus http://t.co/a", "on a bus", False, "on a bus"),
    ],
)
def test_labels_are_written_as_the_competition_wrote_them(text, span, neutral, label):
    tweet = cut(text)
    start, end = locate(tweet, span)
    words = np.array([[[tweet.starts.index(start)]], [[tweet.ends.index(end)]]])
    written = as_labelled(Posts.cut([text]), *words, np.array([neutral]))
    assert text[written.start.offset.item() : written.end.offset.item()] == label


@pytest.mark.parametrize(
    ("text", "label", "shown"),
    [
        ("oh I`m quite thrilled today", "I`m quite thrill", "I`m quite thrilled"),
        ("so happy for you", "so happy fo", "so happy"),
    ],
)
def test_a_repaired_label_keeps_a_last_word_that_was_cut_short(text, label, shown):
    [(start, end)] = repaired([text], np.array([locate(cut(text), label)]))
    assert text[start:end] == shown


def test_locating_prefers_whole_words():
    tweet = cut("unhappy but happy")
    assert locate(tweet, " happy") == (12, 17)
    assert locate(tweet, "sad") is None


def test_the_shift_is_recognised_from_the_labels():
    texts = [" oh wow!  truly love this song"]
    assert looks_shifted(texts, ["y love"])
    assert not looks_shifted(texts, ["love"])
