"""Finding a column by its name or position."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Protocol

from tse.errors import InputError

TEXT_COLUMNS = ("text", "tweet", "full_text", "content")
LABEL_COLUMNS = ("sentiment", "label")
SPAN_COLUMNS = ("selected_text", "span")
ID_COLUMNS = ("textID", "id", "tweet_id")

_MOST_LISTED = 60


class HasColumns(Protocol):
    @property
    def columns(self) -> Iterable[str]: ...


def find_column(
    table: HasColumns,
    usual: Sequence[str],
    *,
    chosen: str | None,
    option: str | None,
    source: object,
) -> str:
    """The table's own spelling of `chosen`, a name or a position, or else of a `usual` name."""
    column = optional_column(table, usual, chosen=chosen, option=option, source=source)
    if column is None:
        raise missing_column(table.columns, usual, option, source)
    return column


def optional_column(
    table: HasColumns,
    usual: Sequence[str],
    *,
    chosen: str | None,
    option: str | None,
    source: object,
) -> str | None:
    """Like `find_column`, but return None if nothing was chosen and no usual name is there."""
    columns = list(table.columns)
    if chosen is not None and (place := numbered_place(chosen, columns)) is not None:
        chosen = columns[place]
    for name in usual if chosen is None else [chosen]:
        alike = [column for column in columns if folded(column) == folded(name)]
        matches = [column for column in alike if column == name] or alike
        if len(matches) > 1:
            raise InputError(
                f"{source} has {len(matches)} columns called {name!r}. Rename all but one."
            )
        if matches:
            return matches[0]
    if chosen is not None:
        raise missing_column(columns, [chosen], option, source)
    return None


def numbered_place(chosen: str, names: Sequence[str]) -> int | None:
    """The index in `names` that a position from 1 such as "2" means, or None if it is no such."""
    return int(chosen) - 1 if chosen.isdecimal() and 1 <= int(chosen) <= len(names) else None


def folded(name: str) -> str:
    """Make "Selected Text" and "selected_text" the same name."""
    return "".join(name.replace("_", " ").split()).casefold()


def dotted(path: str) -> str:
    """In the one spelling that `Fields` reads: data[].tags[0] is data.tags.0."""
    return re.sub(r"\[(\d+)\]", r".\1", path.replace("[]", ""))


def missing_column(
    columns: Iterable[str], names: Sequence[str], option: str | None, source: object
) -> InputError:
    wanted = " or ".join(map(repr, names))
    present = [repr(name[:60]) for name in islice(columns, _MOST_LISTED + 1)]
    listed = ", ".join(present[:_MOST_LISTED]) + (" and more" if present[_MOST_LISTED:] else "")
    advice = f" Choose one with {option}, by name or by position from 1." if option else ""
    return InputError(f"{source} has no column called {wanted}. Its columns are {listed}.{advice}")
