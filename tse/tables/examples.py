"""Labelled tweets, read from a file into the competition's four columns."""

import logging
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tse.errors import InputError
from tse.tables.columns import (
    ID_COLUMNS,
    LABEL_COLUMNS,
    SPAN_COLUMNS,
    TEXT_COLUMNS,
    find_column,
    optional_column,
)
from tse.tables.frames import read_table
from tse.text.labels import clean_label
from tse.text.words import check_length

log = logging.getLogger("tse")


@dataclass(frozen=True)
class Columns:
    """The user's names for the columns. None means one of the usual names."""

    text: str | None = None
    label: str | None = None
    span: str | None = None
    id: str | None = None


def read_examples(
    path: Path, columns: Columns, encoding: str | None = None, *, labelled: bool = True
) -> pd.DataFrame:
    """`textID`, `text`, `sentiment` and `selected_text`, indexed by line.

    Line numbers stand in for missing IDs, and "" for missing spans. Rows with no label are left
    out, which is every row if the file need not be `labelled` and has no such column.
    """
    rows = read_rows(path, columns, encoding, labelled=labelled)
    examples = rows.reindex(columns=["textID", "text", "sentiment", "selected_text"], fill_value="")
    unlabelled = examples.index[examples.sentiment == ""]
    if "sentiment" in rows and len(unlabelled):
        log.info(f"Skipped {some_rows(unlabelled)} of {path} with no label.")
    return examples.drop(unlabelled)


def read_rows(
    path: Path,
    columns: Columns,
    encoding: str | None = None,
    *,
    labelled: bool,
    option: str = "data.{}_column",
) -> pd.DataFrame:
    """Every row, with `sentiment` and `selected_text` only if the file has them.

    `option` is how messages spell the setting that names a column.
    """
    table = read_table(path, expect=[columns.text or "text", *TEXT_COLUMNS], encoding=encoding)
    find_label = find_column if labelled else optional_column
    text = find_column(
        table, TEXT_COLUMNS, chosen=columns.text, option=option.format("text"), source=path
    )
    label = find_label(
        table, LABEL_COLUMNS, chosen=columns.label, option=option.format("label"), source=path
    )
    span = optional_column(
        table, SPAN_COLUMNS, chosen=columns.span, option=option.format("span"), source=path
    )
    ids = optional_column(
        table, ID_COLUMNS, chosen=columns.id, option=option.format("id"), source=path
    )
    for line, tweet in table[text].items():
        check_length(tweet, path, line)
    rows = pd.DataFrame(
        {"textID": table[ids] if ids else table.index.astype(str), "text": table[text]},
        index=table.index,
    )
    if label:
        rows["sentiment"] = table[label].map(clean_label)
    if span:
        rows["selected_text"] = table[span]
    return rows


def check_spans(examples: pd.DataFrame, path: Path) -> None:
    pairs = zip(examples.selected_text, examples.text, strict=True)
    stray = examples.loc[[span.strip() not in text for span, text in pairs]]
    if len(stray):
        first = stray.iloc[0]
        raise InputError(
            f"{path}: the span {first.selected_text[:60]!r} is not in its tweet (ID "
            f"{first.textID!r}). Correct or empty the span in {some_rows(stray.index)}."
        )


def some_rows(lines: "pd.Index[int]") -> str:
    """A count and the first few line numbers, as in "7 rows (lines 2, 5, 9, ...)"."""
    shown = ", ".join(map(str, lines[:3])) + (", ..." if len(lines) > 3 else "")
    return f"1 row (line {shown})" if len(lines) == 1 else f"{len(lines):,} rows (lines {shown})"
