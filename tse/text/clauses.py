"""Cutting a post where one opinion may end and another begin."""

from typing import NamedTuple

import regex

_FEWEST_WORDS = 3  # on each side of a minor break, so that lists and greetings stay whole
_SHORTENED = r"\b(?:mrs?|ms|dr|st|vs|etc|approx|\p{L}\.\p{L})\."
_TURNS = "but|however|although|whereas|except"
# A match with no `stop` is a minor break. Each branch starts with a character, to be quick.
_BREAK = regex.compile(
    rf"""
    (?P<stop> (?: [!?…] | \.(?<!{_SHORTENED}) | ;(?<!&\#?\w{{2,8}};)(?!\)) ) ["”')]* ) (?=\s)
    | (?P<stop> \.(?<=\w\.)\.++ ) (?=\w)
    | (?: \n | <br\ ?/?> | </p> ) (?P<stop>)
    | \ (?:{_TURNS})\b (?<!(?:thing|all|help|none)\ but) ,? (?P<stop>)
    | ,\ ?(?:{_TURNS}|yet|while|though)\b ,? (?P<stop>)
    | ,(?=\s) | — | \ (?: [-–] | and | & | &amp; | while | though )(?=\s)
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_ORDINARY_WORD = regex.compile(r"(?<!\S)(?![@#]|https?://)\S*?[\p{L}\p{N}]")


class Clause(NamedTuple):
    start: int
    end: int
    sentence: int  # clauses share a number unless a sentence ends or turns ("but") between them


def split_clauses(text: str) -> list[Clause]:
    """The text's clauses in order, without the words that join them. None is blank."""
    clauses: list[Clause] = []
    start, minor_breaks = 0, []
    for found in [*_BREAK.finditer(text, concurrent=False), None]:
        if found and found["stop"] is None:
            minor_breaks.append(found.span())
            continue
        end = found.start() + len(found["stop"]) if found else len(text)
        sentence = clauses[-1].sentence + 1 if clauses else 0
        for before, after in minor_breaks:
            if _is_long(text[start:before]) and _is_long(text[after:end]):
                clauses.append(Clause(start, before, sentence))
                start = after
        if _ORDINARY_WORD.search(text[start:end]):
            clauses.append(Clause(start, end, sentence))
        elif clauses and text[start:end].strip():  # emoji and tags belong with what they follow
            clauses[-1] = clauses[-1]._replace(end=end)
        start, minor_breaks = found.end() if found else end, []
    return clauses or ([Clause(0, len(text), 0)] if text.strip() else [])


def _is_long(part: str) -> bool:
    return len(part.split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS
