"""CoNLL files: a word a line with its BIO tag last, and a blank line after each post."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from typing import Any

from tse.tables.formats.lines import Text
from tse.tables.formats.table import ROWS_AT_ONCE, Batch, Row, Table

_NAMES = ["text", "label", "spans"]
_TAG = re.compile(r"O|([BIESLU])(?:-(.+))?")  # BIO, IO, BIOES or BILOU
_COMMENT = re.compile(r"# ?([\w.]+) ?= ?(.*)|#\s.*\s(?!(?:O|[BIESLU](?:-\S+)?)$)\S+")


def read(text: Text) -> Table:
    """`text` is the words joined by spaces, `spans` has each [start, end, label], and `label`
    comes from a line such as "# sentiment = negative"."""

    def batches() -> Iterator[Batch]:
        posts = _posts(text)
        while rows := dict(islice(posts, ROWS_AT_ONCE)):
            yield Batch.of_rows(list(rows), _NAMES, list(rows.values()))

    return Table(text.name, _NAMES, batches, text.rereadable)


def _posts(text: Text) -> Iterator[Row]:
    numbered = enumerate(map(str.strip, chain.from_iterable(text.lines())), 1)
    for is_post, lines in groupby(numbered, lambda each: bool(each[1])):
        if is_post and (post := _post(list(lines), text)):
            yield post


def _post(lines: list[tuple[int, str]], text: Text) -> Row | None:
    words: list[str] = []
    spans: list[list[Any]] = []
    label, start, is_open = "", 0, False
    for number, line in lines:
        if line.startswith("-DOCSTART-"):
            continue
        if not words and (comment := _COMMENT.fullmatch(line)):
            label = comment[2] if comment[1] in ("sentiment", "label") else label
            continue
        word, *others = line.split("\t" if "\t" in line else None)
        if not others or not (tag := _TAG.fullmatch(others[-1].strip())):
            text.bad_rows.reject(
                f"{text.name}, line {number}: expected a word and then a tag such as O, "
                "B-negative or I-negative."
            )
            return None
        place, name, end = tag[1], tag[2] or "", start + len(word)
        if place in ("I", "E", "L") and is_open and spans[-1][2] == name:
            spans[-1][1] = end
        elif place:
            spans.append([start, end, name])
        words.append(word)
        start, is_open = end + 1, place in ("B", "I")
    return (lines[0][0], [" ".join(words), label, spans]) if words else None
