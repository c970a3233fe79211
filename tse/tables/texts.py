"""Finding the text in a file's rows: in the fields that the user names, or by the file's shape."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from tse.errors import InputError
from tse.tables.fields import Fields
from tse.tables.formats.table import Cells, as_text
from tse.tables.shapes import ASIDES, COMMENTS, SHAPES, TEXT_NAMES, TITLES, Shape

_DEEPEST = 4
_NOTHING, _ANY_VALUE, _WORDS = range(3)
# What one form of a post may have and another lack: a reply's mentions, and a cut's mark and link.
_MENTIONS = re.compile(r"(?:@\w+\s+)*+")
_ENDING = re.compile(r"(?:…|\.\.\.)?\s*(?:https?://t\.co/\S*)?\Z")
# How R, pandas and Reddit fill a field that has no text. They say nothing beside one that has.
_FILLERS = ("", "NA", "nan", "None", "null", "[deleted]", "[removed]")


@dataclass(frozen=True)
class TextField:
    """Where the text is. Each is a tuple of dotted paths."""

    forms: tuple[str, ...]  # of one text, of which the fullest is read
    originals: tuple[str, ...] = ()  # the same for what a repost repeats, which is read instead
    before: tuple[str, ...] = ()  # joined on in front

    @property
    def paths(self) -> tuple[str, ...]:
        return *self.before, *self.forms, *self.originals

    def read(self, fields: Fields, rows: int) -> Cells:
        """Each row's value. One that is an object or a list is left for the caller to refuse."""
        texts = _fullest(fields, self.forms) or [None] * rows
        if originals := _fullest(fields, self.originals):
            pairs = zip(originals, texts, strict=True)
            texts = [first if _is_text(first) else own for first, own in pairs]
        if parts := [cells for path in self.before if (cells := fields.get(path))]:
            texts = list(map(_joined, zip(*parts, texts, strict=True)))
        return texts

    def only_column(self, fields: Fields) -> str | None:
        """The column that is the text, unless the text may be nested, joined or in another."""
        columns = {fields.spelling(path) for path in self.paths if fields.place(path) is not None}
        if len(columns) != 1 or any(fields.place(path) is not None for path in self.before):
            return None
        return None if any(map(fields.may_lead_into_a_column, self.paths)) else columns.pop()

    def describe(self, fields: Fields, page: str) -> str:
        """The paths that these rows use, as in "'title' and 'selftext'"."""

        def used(paths: Sequence[str]) -> list[str]:
            found = [fields.spelling(path) for path in paths if fields.get(path) is not None]
            return [repr(f"{page}[].{name}" if page else name) for name in dict.fromkeys(found)]

        *others, last = used(self.forms) or [repr(self.forms[-1])]
        own = f"the fullest of {', '.join(others)} and {last}" if others else last
        text = " joined with ".join([*used(self.before), own])
        originals = " or ".join(used(self.originals))
        return f"{text}, and for a repost from {originals}" if originals else text


def recognised(fields: Fields) -> tuple[str, TextField] | None:
    """The first known shape that these rows have, and the path of its wrapper, such as "tweet."."""
    for wrapper in _wrappers(fields):
        for needed in (_WORDS, _ANY_VALUE):
            for shape in _shapes(fields, wrapper):
                if _evidence(fields, wrapper, shape) >= needed:
                    return wrapper, _text_field(fields, wrapper, shape)
    for shape in _shapes(fields, ""):  # a column that is empty so far
        if any(fields.place(path) is not None for path in shape.texts):
            return "", _text_field(fields, "", shape)
    return None


def unread_comments(fields: Fields) -> str | None:
    """The path to the texts of any comments that lie inside these rows: "comments[].body"."""
    for path in COMMENTS:
        with suppress(InputError):  # two columns of this name
            lists = (each for each in fields.objects(path) or () if type(each) is list)
            comments = (item for each in lists for item in each if type(item) is dict)
            keys = (key for each in comments for key in each if type(each[key]) is str)
            if key := next((key for key in keys if key in TEXT_NAMES), None):
                return f"{path}[].{key}"
    return None


def unread_title(fields: Fields, wrapper: str, text: TextField) -> tuple[str, str] | None:
    """If these rows have a title that `text` leaves out, the paths to it and to the text."""
    if any(fields.get(path) is not None for path in text.before):
        return None
    for title in (wrapper + name for name in TITLES):
        with suppress(InputError):  # two columns of this name
            if any(map(_is_text, fields.get(title) or ())):
                present = (path for path in text.forms if fields.get(path) is not None)
                return fields.spelling(title), fields.spelling(next(present, text.forms[-1]))
    return None


def _shapes(fields: Fields, wrapper: str) -> Iterator[Shape]:
    """The shapes whose marks these rows have."""
    for shape in SHAPES.values():
        with suppress(InputError):  # two columns of a mark's name
            if all(fields.get(wrapper + mark) is not None for mark in shape.marks):
                yield shape


def _wrappers(fields: Fields) -> Iterator[str]:
    """The row itself, and then the objects in it, outermost first."""
    level = [""]
    for _ in range(_DEEPEST):
        yield from (f"{path}." if path else "" for path in level)
        inner = [part for path in level for part in fields.steps(path)]
        level = [path for path in inner if path.rpartition(".")[2] not in ASIDES]


def _evidence(fields: Fields, wrapper: str, shape: Shape) -> int:
    """What the rows hold where the shape has its text: `_WORDS`, `_ANY_VALUE` or `_NOTHING`."""
    paths = [wrapper + path for path in shape.texts if not fields.has_objects(wrapper + path)]
    cells = [cell for path in paths for cell in fields.get(path) or ()]
    plain = [cell for cell in cells if cell is not None and not isinstance(cell, dict | list)]
    has_words = any(isinstance(cell, str | bytes) and cell.strip() for cell in plain)
    return _WORDS if has_words else _ANY_VALUE if plain else _NOTHING


def _text_field(fields: Fields, wrapper: str, shape: Shape) -> TextField:
    titles = [wrapper + path for path in shape.titles]
    present = [path for path in titles if fields.get(path) is not None]
    return TextField(
        forms=tuple(wrapper + path for path in shape.texts),
        originals=tuple(f"{wrapper}{at}.{path}" for at in shape.reposts for path in shape.texts),
        before=tuple(present[:1] or titles[-1:]),
    )


def _fullest(fields: Fields, paths: Sequence[str]) -> Cells | None:
    """Of each row's forms, the one with the most of the post."""
    found = {id(cells): cells for path in paths if (cells := fields.get(path)) is not None}
    if not found:
        return None
    best, *others = found.values()
    for cells in others:
        best = [
            max(one, other, key=_fullness) if one and other and one != other else one or other
            for one, other in zip(best, cells, strict=True)
        ]
    return best


def _fullness(cell: Any) -> int:
    if not _is_text(cell):
        return -1
    mentions, ending = _MENTIONS.match(cell), _ENDING.search(cell, max(len(cell) - 40, 0))
    return ending.start() - mentions.end() if mentions and ending else len(cell)


def _is_text(cell: Any) -> bool:
    return type(cell) is str and cell not in _FILLERS


def _joined(parts: Cells) -> Any:
    if objects := [part for part in parts if isinstance(part, dict | list)]:
        return objects[0]
    texts = list(dict.fromkeys(text for text in map(as_text, parts) if text.strip()))
    return "\n\n".join(list(filter(_is_text, texts)) or texts[:1])
