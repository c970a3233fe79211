"""Finding a table's header, and the column that holds tweets, labels, spans or IDs."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from tse.errors import InputError

TEXT_COLUMNS = ("text", "tweet", "full_text", "content")
LABEL_COLUMNS = ("sentiment", "label")
SPAN_COLUMNS = ("selected_text", "span")
ID_COLUMNS = ("textID", "id", "tweet_id")


def find_column(
    table: pd.DataFrame,
    usual: Sequence[str],
    *,
    chosen: str | None,
    option: str | None,
    source: Path,
) -> str:
    """Return the table's own spelling of `chosen`, or else of the first `usual` name it has."""
    column = optional_column(table, usual, chosen=chosen, option=option, source=source)
    if column is None:
        raise _missing(table, usual, option, source)
    return column


def optional_column(
    table: pd.DataFrame,
    usual: Sequence[str],
    *,
    chosen: str | None,
    option: str | None,
    source: Path,
) -> str | None:
    """Like `find_column`, but return None if nothing was chosen and no usual name is there."""
    for name in usual if chosen is None else [chosen]:
        alike = [column for column in table.columns if _folded(column) == _folded(name)]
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


def header_rank(rows: Sequence[Sequence[str]], expect: Collection[str]) -> tuple[bool, bool]:
    """Rank the first of `rows` as their header: has it an expected name, and a table below it?"""
    names = [_folded(cell) for cell in rows[0] if cell.strip()]
    below = [row for row in rows[1:] if not is_blank(row)]
    fitting = sum(len(row) >= len(names) and is_blank(row[len(rows[0]) :]) for row in below)
    # A title, or a tweet with commas in it, may well contain an expected word.
    heads_a_table = len(names) > 1 and 2 * fitting > len(below)
    return any(_folded(name) in names for name in expect), heads_a_table


def is_blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def _folded(name: str) -> str:
    """Make "Selected Text" and "selected_text" the same name."""
    return "".join(name.replace("_", " ").split()).casefold()


def _missing(
    table: pd.DataFrame, names: Sequence[str], option: str | None, source: Path
) -> InputError:
    wanted = " or ".join(map(repr, names))
    present = ", ".join(map(repr, table.columns))
    advice = f" Choose one with {option}." if option else ""
    return InputError(f"{source} has no column called {wanted}. Its columns are {present}.{advice}")
