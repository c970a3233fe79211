"""Topics that the user defines, each by its keywords."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import regex
import yaml

from tse.analysis.corpus import Corpus
from tse.analysis.topics import OTHER, Topics
from tse.analysis.vocabulary import stems
from tse.arrays import Ints, factorise
from tse.errors import InputError
from tse.tables.columns import find_column
from tse.tables.formats.lines import read_text
from tse.tables.frames import read_table

Keywords = dict[str, list[str]]
_MOST_TOPICS = 100
_NAME_COLUMNS, _KEYWORD_COLUMNS = ("topic", "name"), ("keywords", "keyword", "words")
_SEPARATOR = regex.compile(r"[,;|\n]")


def read_keywords(path: Path) -> Keywords:
    """Each topic's keywords, from a table, a YAML or JSON mapping, or lines of "topic: a, b"."""
    readers = {".json": _mapping, ".yaml": _mapping, ".yml": _mapping, ".txt": _lines}
    read = readers.get(path.suffix.lower(), _table)
    keywords: Keywords = defaultdict(list)
    for name, listed in read(path):
        name, words = name.strip(), list(filter(None, map(str.strip, _SEPARATOR.split(listed))))
        if not name and not words:
            continue
        if not name or not words:
            lack = f"the topic {name!r} has no keywords" if name else f"{words[0]!r} has no topic"
            raise InputError(f"In {path}, {lack}.")
        if name.casefold() == OTHER:
            raise InputError(f"In {path}, rename {name!r}, which is for posts with no keyword.")
        if odd := [word for word in words if regex.search(r"(?<!\w)@\w|https?://|www\.", word)]:
            raise InputError(f"In {path}, {odd[0]!r} is a mention or a link, and not a word.")
        keywords[name] += words
    if not 0 < len(keywords) <= _MOST_TOPICS:
        raise InputError(f"{path} has {len(keywords):,} topics. Give from 1 to {_MOST_TOPICS}.")
    return keywords


def match_keywords(corpus: Corpus, keywords: Keywords) -> Topics:
    """Give each post the topic that it has most keywords of, or the first of any that tie."""
    numbers, distinct = factorise(stems(corpus.words))
    tokens, known = numbers[corpus.tokens], {stem: at for at, stem in enumerate(distinct)}
    topics, most = np.full(corpus.size, len(keywords)), np.zeros(corpus.size, int)
    unused = []
    for topic, words in enumerate(keywords.values()):
        matches = np.zeros(corpus.size, int)
        for run, word in {_stemmed(word): word for word in words}.items():
            places = _occurrences(tokens, [known.get(stem, -1) for stem in run])
            matches[corpus.owners[places]] += 1
            if not len(places):
                unused.append(word)
        topics[matches > most] = topic
        most = np.maximum(most, matches)
    warnings = [f"No post has these keywords: {', '.join(unused)}."] if unused else []
    return Topics([*keywords, OTHER], topics, warnings)


def _stemmed(keyword: str) -> tuple[str, ...]:
    corpus = Corpus.of([keyword])
    return tuple(stems([corpus.words[token] for token in corpus.tokens[:-1]]))


def _occurrences(tokens: Ints, run: list[int]) -> Ints:
    """The places at which this run of tokens starts."""
    places = np.flatnonzero(tokens == next(iter(run), -1))
    for offset, token in enumerate(run[1:], 1):
        places = places[tokens[places + offset] == token]
    return places


def _table(path: Path) -> Iterable[tuple[str, str]]:
    table = read_table(path, expect=_NAME_COLUMNS)
    name, words = (
        find_column(table, usual, chosen=None, option=None, source=path)
        for usual in (_NAME_COLUMNS, _KEYWORD_COLUMNS)
    )
    return zip(table[name], table[words], strict=True)


def _lines(path: Path) -> Iterable[tuple[str, str]]:
    return (line.partition(":")[::2] for line in read_text(path).splitlines())


def _mapping(path: Path) -> Iterable[tuple[str, str]]:
    try:
        # The base loader leaves "no" and "404" as text, and its nodes keep a repeated topic.
        root = yaml.compose(read_text(path).expandtabs(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise InputError(f"Can't read {path}: {error}") from error
    misshapen = InputError(f"{path} must map each topic's name to a list of its keywords.")
    if not isinstance(root, yaml.MappingNode):
        raise misshapen
    for name, listed in root.value:
        words = listed.value if isinstance(listed, yaml.SequenceNode) else [listed]
        if not all(isinstance(each, yaml.ScalarNode) for each in (name, *words)):
            raise misshapen
        yield name.value, ",".join(word.value for word in words)
