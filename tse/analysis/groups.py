"""Splitting posts by a column's values, or by their hashtags or mentions."""

from collections import Counter
from typing import NamedTuple
from unicodedata import normalize

import pandas as pd
import regex

from tse.arrays import Ints
from tse.errors import InputError
from tse.tables.frames import Posts
from tse.text.words import split_words

EVERYONE = "All posts"
_HASHTAG = regex.compile(r"#\w*\p{L}\w*")  # "#1" is a rank
# Not in a link or an email address. Bluesky's names have dots, and Mastodon's a server.
_SERVER = r"(?:[.@][\w-]+)+\.[a-z]{2,}\b|\.(?:com|org|net)\b"
_MENTION = regex.compile(rf"(?i:https?://|www\.)\S+(*SKIP)(*FAIL)|(?<![\w@])@\w+(?:{_SERVER})?")
_BLANKS = frozenset(("", "-", "--", "–", "—", "?", "n/a", "#n/a", "\\n", "nan", "none", "null"))
_FULL_STOP, _COMMA = regex.compile(r"\.(?!\d)"), regex.compile(r",(?!\d)")


class Groups(NamedTuple):
    by: str
    members: "pd.Series[str] | None"  # by row, which comes once for each of its groups

    def places(self, posts: pd.DataFrame) -> dict[str, Ints]:
        """Each group's places among `posts`, which have a `row`.

        If they say whom they are `about`, each of those names is a group, or splits each group.
        """
        found = posts.filter(["row", "about"]).reset_index(names="place")
        if self.members is not None:
            found = found.join(self.members.rename("member"), on="row", how="inner")
        first, *second = (found[each] for each in ("about", "member") if each in found)
        names = first + " · " + second[0] if second else first
        places = found.place.to_numpy()
        return {
            str(name): places[own]
            for name, own in found.assign(name=names.array).groupby("name").indices.items()
        }


def read_groups(posts: Posts, by: str) -> Groups:
    """By the column `by`. "hashtag" and "mention" are looked for in the text, if no column's."""
    kind = by.lower().removesuffix("s")
    if kind in ("hashtag", "mention") and not posts.has(by):
        find = _hashtags if kind == "hashtag" else _mentions
        names = posts.table[posts.text].map(find).explode().dropna()
    else:
        names = posts.members(by, option="--by (which also takes hashtag and mention)")
        kind = str(names.name).strip()
    members = _one_spelling(names).replace(EVERYONE, f"“{EVERYONE}”")
    if members.empty:
        raise InputError(f"No post in {posts.source} has any {kind}. Choose another --by.")
    return Groups(kind, members)


def _hashtags(text: str) -> list[str]:
    words = split_words(text) if "#" in (text := normalize("NFKC", text)) else []
    return [tag[0] for word in words if (tag := _HASHTAG.match(word))]


def _mentions(text: str) -> list[str]:
    return [match[0] for match in _MENTION.finditer(text)] if "@" in text else []


def _one_spelling(names: "pd.Series[str]") -> "pd.Series[str]":
    """Names that differ only in case, spacing, full stops or commas take the commonest spelling.

    Blanks, and the usual ways to write one, are dropped.
    """
    usual: dict[str, str] = {}
    spellings = {}
    for name, _ in Counter(names.tolist()).most_common():
        tidy = " ".join(normalize("NFKC", name).split())
        key = " ".join(_COMMA.sub(" ", _FULL_STOP.sub("", tidy.casefold())).split())
        if key not in _BLANKS:
            spellings[name] = usual.setdefault(key, tidy)
    members = names.map(spellings).dropna()
    return members[~pd.MultiIndex.from_arrays([members.index, members]).duplicated()]
