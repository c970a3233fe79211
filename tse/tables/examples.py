"""Labelled posts, read into the competition's four columns."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from tse.errors import InputError
from tse.tables.columns import ID_COLUMNS, LABEL_COLUMNS, missing_column
from tse.tables.formats import hub
from tse.tables.formats.table import some_rows
from tse.tables.frames import Posts, read_posts
from tse.tables.labelled import Columns, find_labels
from tse.tables.posts import Sources

__all__ = [
    "Columns",
    "check_spans",
    "labels_and_spans",
    "read_examples",
    "read_rows",
    "rows_of",
]

log = logging.getLogger("tse")


def read_examples(
    source: Sources | pd.DataFrame,
    columns: Columns,
    encoding: str | None = None,
    *,
    labelled: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """`read_rows`, with all four columns and without the rows that have no label.

    That is every row if the file need not be `labelled` and has no such column.
    """
    rows = read_rows(source, columns, encoding, labelled=labelled, **options)
    names = dict.fromkeys(["textID", "text", "sentiment", "selected_text", *rows])
    examples = rows.reindex(columns=list(names), fill_value="")
    unlabelled = examples.index[examples.sentiment == ""]
    if "sentiment" in rows and len(unlabelled):
        name = "the data frame" if isinstance(source, pd.DataFrame) else source
        log.info(f"Skipped {some_rows(unlabelled)} of {name} with no label.")
    return examples.drop(unlabelled)


def read_rows(
    source: Sources | pd.DataFrame,
    columns: Columns,
    encoding: str | None = None,
    *,
    labelled: bool,
    option: str = "data.{}_column",
    sheet: str | None = None,
    split: str = "train",
    skip_bad_rows: bool | None = None,
) -> pd.DataFrame:
    """Every row's `textID` and `text`, and the columns of `labels_and_spans`, indexed by line.

    Line numbers stand in for missing IDs. `option` is how messages spell the setting that names a
    column, and `split` is read from a Hugging Face dataset whose name has none.
    """
    posts = read_posts(
        hub.named(Path(source)) if isinstance(source, str | Path) else source,
        columns.text,
        option=option.format("text"),
        encoding=encoding,
        sheet=sheet,
        split=split,
        skip_bad_rows=skip_bad_rows,
    )
    return rows_of(posts, columns, labelled=labelled, option=option)


def rows_of(posts: Posts, columns: Columns, *, labelled: bool, option: str) -> pd.DataFrame:
    """`read_rows` of posts that are read already, and may have other columns of use."""
    answers = labels_and_spans(posts, columns, option=option, own_first=False)
    if answers.attrs["predicted"] and columns.span is None:  # a model's spans aren't people's
        answers = answers.drop(columns="selected_text", errors="ignore")
    if labelled and "sentiment" not in answers:
        raise missing_column(
            list(posts.table.columns), LABEL_COLUMNS, option.format("label"), posts.source
        )
    name = columns.id or next(filter(posts.has, ID_COLUMNS), None)
    ids = posts.field(name, option.format("id")) if name else posts.table.index.astype(str)
    rows = pd.DataFrame({"textID": ids, "text": posts.table[posts.text]}, posts.table.index)
    rows = pd.concat([rows, answers], axis=1)
    rows.attrs = answers.attrs
    return rows


def labels_and_spans(
    posts: Posts, columns: Columns, *, option: str = "--{}-column", own_first: bool = True
) -> pd.DataFrame:
    """Whichever of `sentiment` and `selected_text` the file has, with "" where a row has none.

    If spans are given as offsets, `span_start` has each one's, or -1. `attrs` names the "label"
    and "span" columns that were read, and says whether tse "predicted" them. If `own_first`, its
    predictions are read before any other labels in the file.
    """
    found = find_labels(posts, columns, option, own_first=own_first)
    cells = {"sentiment": found.labels, "selected_text": found.spans}
    table = pd.DataFrame(
        {name: each for name, each in cells.items() if each is not None},
        posts.table.index,
        dtype=str,
    )
    if found.starts is not None:
        table["span_start"] = found.starts
    table.attrs = {
        "label": found.label_column,
        "span": found.span_column,
        "predicted": found.is_predicted,
    }
    return table


def check_spans(examples: pd.DataFrame, path: object) -> None:
    pairs = zip(examples.selected_text, examples.text, strict=True)
    stray = examples.loc[[span.strip() not in text for span, text in pairs]]
    if len(stray):
        first = stray.iloc[0]
        raise InputError(
            f"{path}: the span {first.selected_text[:60]!r} is not in its tweet (ID "
            f"{first.textID!r}). Correct or empty the span in {some_rows(stray.index)}."
        )
