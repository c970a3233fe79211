"""Reading which fold each labelled post belongs to."""

from pathlib import Path

import numpy as np
import pandas as pd

from tse.arrays import Ints
from tse.errors import InputError
from tse.tables.columns import ID_COLUMNS, find_column
from tse.tables.frames import read_table


def read_folds(path: Path, examples: pd.DataFrame) -> Ints:
    """The folds that a `textID,fold` file gives. It must cover every example."""
    table = read_table(path, expect=["fold"])
    ids = table[find_column(table, ID_COLUMNS, chosen=None, option=None, source=path)]
    names = table[find_column(table, ["fold", "kfold"], chosen=None, option=None, source=path)]
    folds: dict[str, int] = {}
    for line, tweet_id, name in zip(table.index, ids.str.strip(), names, strict=True):
        if not name.strip().isdecimal():
            raise InputError(f"{path}, line {line}: the fold {name!r} is not a whole number.")
        if folds.setdefault(tweet_id, int(name)) != int(name):
            raise InputError(f"{path}, line {line}: the ID {tweet_id!r} is in two folds.")
    needed = examples.textID.str.strip()
    if missing := [tweet_id for tweet_id in needed if tweet_id not in folds]:
        raise InputError(f"{path} has no fold for {len(missing):,} IDs, such as {missing[0]!r}.")
    return np.array([folds[tweet_id] for tweet_id in needed])
