"""Finding the column that holds tweets, labels, spans or IDs."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from tse.errors import InputError

TEXT_COLUMNS = ("text", "tweet", "full_text", "content")
LABEL_COLUMNS = ("sentiment", "label")
SPAN_COLUMNS = ("selected_text", "span")
ID_COLUMNS = ("textID", "id", "tweet_id")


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
        raise _missing(table, usual, option, source)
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
    if chosen is not None and chosen.isdecimal() and 1 <= int(chosen) <= len(columns):
        chosen = columns[int(chosen) - 1]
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
        raise _missing(table, [chosen], option, source)
    return None


def folded(name: str) -> str:
    """Make "Selected Text" and "selected_text" the same name."""
    return "".join(name.replace("_", " ").split()).casefold()


def _missing(
    table: HasColumns, names: Sequence[str], option: str | None, source: object
) -> InputError:
    wanted = " or ".join(map(repr, names))
    present = ", ".join(repr(name[:60]) for name in table.columns)
    advice = f" Choose one with {option}, by name or by position from 1." if option else ""
    return InputError(f"{source} has no column called {wanted}. Its columns are {present}.{advice}")
