import numpy as np
import pytest

from tse.analysis.corpus import Corpus
from tse.analysis.keywords import match_keywords, read_keywords
from tse.analysis.phrases import PhraseIndex
from tse.analysis.topics import find_topics
from tse.errors import InputError

SUBJECTS = [
    "parcel courier doorstep depot tracking driver",
    "invoice charged refund card payment bank",
    "password login crashes app update screen",
]
FILLER = "today honestly people week really thing time morning"


def topics_of(texts):
    corpus = Corpus.of(texts)
    return find_topics(corpus, PhraseIndex(corpus), np.ones(len(texts), bool))


def test_subjects_are_found_and_named_by_their_own_words():
    random = np.random.default_rng(0)
    subjects = np.arange(600) % 3
    texts = [
        ", ".join([*random.choice(SUBJECTS[each].split(), 3), *random.choice(FILLER.split(), 3)])
        for each in subjects
    ]
    names, numbers, _ = topics_of([*texts, "zebra", ""])
    assert len(names) == 4
    for subject, words in enumerate(SUBJECTS):
        (number,) = set(numbers[:600][subjects == subject])
        assert set(names[number].split(", ")) <= set(words.split())
    assert [names[each] for each in numbers[600:]] == ["other", "other"]


@pytest.mark.parametrize("texts", [[""], ["late bus", "late bus"] * 50, ["😡", "@name", "1 2 3"]])
def test_too_little_to_go_on_gives_no_topic(texts):
    names, numbers, _ = topics_of(texts)
    assert (names, set(numbers)) == (["other"], {0})


def test_keywords_match_whole_words_in_any_form():
    keywords = {"Delays": ["delay", "on hold", "#LateAgain"], "Bags": ["bag", "lost", "unicorn"]}
    texts = [
        "DELAYED",
        "hold on",
        "on hold",
        "cabbage",
        "lost bags, delayed",
        "bag delay",
        "late again",
    ]
    names, numbers, warnings = match_keywords(Corpus.of(texts), keywords)
    assert [names[each][0] for each in numbers] == list("DoDoBDD")
    assert warnings == ["No post has these keywords: unicorn."]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'Topic,Keywords\nBags,"bag, lost"\nFaults,404\n'),
        ("a.csv", "topic;keyword\r\nBags;bag\r\nFaults;404\r\nBags;lost\r\n"),
        ("a.txt", "\ufeffBags: bag, lost\n\nFaults: 404"),
        ("a.yaml", "Bags: [bag, lost]\nFaults: 404"),
        ("a.json", '{\n\t"Bags": ["bag", "lost"],\n\t"Faults": [404]}'),
    ],
)
def test_keywords_come_in_any_usual_file(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert read_keywords(tmp_path / name) == {"Bags": ["bag", "lost"], "Faults": ["404"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Bags", "'Bags' has no keywords"),
        ("a.txt", "Other: x", "rename 'Other'"),
        ("a.txt", "Rivals: @bolt", "is a mention"),
        ("a.yaml", "- bag", "must map each topic"),
        ("a.yaml", "a: [b", "Can't read"),
        ("a.csv", "topic,terms\nBags,bag", "no column called 'keywords'"),
    ],
)
def test_a_bad_file_of_keywords_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_keywords(tmp_path / name)
