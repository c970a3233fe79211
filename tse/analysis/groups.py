"""Splitting tweets by a column's values or by their hashtags."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import pandas as pd
import regex

from tse.errors import InputError
from tse.tables.columns import find_column, optional_column
from tse.text.words import split_words

_HASHTAG = regex.compile(r"#\w*\p{L}\w*")  # "#1" is a rank


class Groups(NamedTuple):
    by: str
    members: "pd.Series[str]"  # indexed by line, which comes once for each group that it is in


def read_groups(table: pd.DataFrame, by: str, text: str, source: Path) -> Groups:
    """By the column `by`. "hashtag" means those in the column `text`, unless it names another."""
    option = "--by (which also takes hashtag)"
    if by.lower() in ("hashtag", "hashtags") and not optional_column(
        table, [by], chosen=None, option=option, source=source
    ):
        groups = Groups("hashtag", _by_hashtag(table[text]))
    else:
        name = find_column(table, [], chosen=by, option=option, source=source)
        groups = Groups(name.strip(), _one_spelling(_tidied(table[name])))
    if groups.members.empty:
        raise InputError(f"No tweet in {source} has any {groups.by}. Choose another --by.")
    return groups


def _tidied(cells: "pd.Series[str]") -> "pd.Series[str]":
    """So that names which look alike are equal."""
    return cells.map(lambda cell: " ".join(normalize("NFKC", cell).split()))


def _by_hashtag(texts: "pd.Series[str]") -> "pd.Series[str]":
    found = [
        (line, tag)
        for line, text in texts[texts.str.contains("#", regex=False)].items()
        for tag in _hashtags(text)
    ]
    return _one_spelling(pd.Series([tag for _, tag in found], [line for line, _ in found], str))


def _hashtags(text: str) -> list[str]:
    words = split_words(normalize("NFKC", text))
    tags = (tag[0] for word in words if (tag := _HASHTAG.match(word)))
    return list({tag.casefold(): tag for tag in tags}.values())


def _one_spelling(names: "pd.Series[str]") -> "pd.Series[str]":
    """Names that differ only in case take the commonest spelling."""
    usual: dict[str, str] = {}
    for name, _ in Counter(names.tolist()).most_common():
        usual.setdefault(name.casefold(), name)
    return names[names != ""].map(lambda name: usual[name.casefold()])
