from collections import Counter

import numpy as np

from tse.analysis.corpus import Corpus
from tse.analysis.phrases import PhraseIndex


def commonest(spans, **options):
    found = PhraseIndex(Corpus.of(spans)).commonest(np.arange(len(spans)), 5, **options)
    return [phrase[:2] for phrase in found]


def test_phrases_are_whole_and_keep_their_negation():
    spans = ["not very happy"] * 3 + ["I LOST my bag!", "lost my bag", "no", "no", "", "once"]
    assert commonest(spans) == [("not very happy", 3), ("lost my bag", 2)]


def test_a_phrase_crosses_neither_punctuation_nor_posts():
    assert commonest(["late, rude"] * 2 + ["late", "rude"] * 3) == [("late", 5), ("rude", 5)]


def test_a_word_takes_the_preposition_that_it_mostly_has():
    assert commonest(["on hold"] * 3 + ["hold"]) == [("on hold", 3)]


def test_a_hashtag_is_no_reason_for_itself():
    assert commonest(["#EpicFail", "#EpicFail", "slow", "slow"], besides="#epicfail") == [
        ("slow", 2)
    ]


def test_a_word_comes_with_the_phrases_around_it():
    texts = ["worst day", "the worst customer service", "worst customer service!"]
    (found,) = PhraseIndex(Corpus.of(texts)).around("worst", np.arange(3), 2)
    assert found[:2] == ("worst customer service", 2)


def test_counts_match_a_search_of_the_text():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(["red", "tea", "pot"], random.integers(7))) for _ in range(200)]
    runs = [
        [" ".join(words[at : at + n]) for n in range(1, 5) for at in range(len(words) - n + 1)]
        for words in map(str.split, texts)
    ]
    uses = Counter(run for own in runs for run in own)
    index, posts = PhraseIndex(Corpus.of(texts)), np.arange(0, 200, 3)
    assert len(index.totals) == sum(count > 1 for count in uses.values())
    found = index.ranked(posts, index.counts(posts), 50, overlap=1)
    assert len(found) == 50
    for phrase, holders in zip(found, index.holders(found, posts), strict=True):
        assert posts[holders].tolist() == [post for post in posts if phrase.text in runs[post]]
        assert phrase.posts == len(holders)
