"""The input file of `predict` and `submit`."""

from pathlib import Path

import pandas as pd

from tse.data.columns import TEXT_COLUMNS, find_column
from tse.data.tables import read_table
from tse.errors import InputError
from tse.text.labels import clean_label
from tse.text.words import check_lengths


def read_tweets(
    source: Path, target: Path, text_column: str | None, encoding: str | None
) -> tuple[pd.DataFrame, "pd.Series[str]"]:
    """The whole table and its tweets. Refuses a `target` that would overwrite the source."""
    table = read_table(source, expect=[text_column or "text", *TEXT_COLUMNS], encoding=encoding)
    if target.exists() and target.samefile(source):
        raise InputError(f"{target} is the input file. Choose another name for the output.")
    name = find_column(
        table, TEXT_COLUMNS, chosen=text_column, option="--text-column", source=source
    )
    check_lengths(table[name].items(), f"{source}, line")
    return table, table[name]


def given_sentiments(
    texts: "pd.Series[str]", sentiments: "pd.Series[str]", labels: list[str], source: Path
) -> list[str]:
    """A known label for each row. Any will do for a row with no text, as it gets no answer."""
    given = sentiments.map(clean_label).where(texts.str.strip() != "", labels[0])
    if len(unknown := given[~given.isin(labels)]):
        raise InputError(
            f"{source}, line {unknown.index[0]}: the sentiment {unknown.iloc[0]!r} is not one of "
            f"the model's: {', '.join(labels)}."
        )
    return list(given)
