"""`tse score`: predictions against labels, matched by ID, with every row counted."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tse.errors import InputError
from tse.runs.scoring import metrics
from tse.tables.columns import ID_COLUMNS, LABEL_COLUMNS, SPAN_COLUMNS, find_column, optional_column
from tse.tables.frames import read_table
from tse.text.jaccard import jaccard
from tse.text.labels import clean_label


def run(*, gold: Path, predictions: Path, as_json: bool, encoding: str | None) -> None:
    truth = _read(gold, LABEL_COLUMNS, SPAN_COLUMNS, encoding)
    # `tse predict` keeps its input's columns, so its own come first and the labels' never count.
    answers = _read(
        predictions, ["tse_label", "label"], ["tse_span", "span", "selected_text"], encoding
    )
    for path, own, other in ((predictions, answers, truth), (gold, truth, answers)):
        if len(ids := other.index.difference(own.index, sort=False)):
            raise InputError(f"{path} is missing {_some_ids(ids)} that the other file has.")
    answers = answers.loc[truth.index]

    table = pd.DataFrame(index=truth.index)
    if "label" in truth:
        table["sentiment"] = truth.label.map(clean_label)
    if "label" in truth and "label" in answers:
        table["label"] = answers.label.map(clean_label)
        if len(ids := table.index[(table.sentiment == "") & (table.label != "")]):
            raise InputError(
                f"{gold} has no label for {_some_ids(ids)}. Label them, or remove them from both "
                "files, as they would count as errors."
            )
    if "span" in truth and "span" in answers:
        table["jaccard"] = list(map(jaccard, truth.span, answers.span))
    if not (scores := metrics(table)):
        raise InputError(f"Nothing to score: {gold} and {predictions} share no spans or labels.")

    if as_json:
        print(json.dumps({"rows": len(table), **scores}))
    else:
        width = max(map(len, scores))
        print(f"{'rows':<{width}}  {len(table):,}")
        print(*(f"{name:<{width}}  {score:.4f}" for name, score in scores.items()), sep="\n")


def _read(
    path: Path, labels: Sequence[str], spans: Sequence[str], encoding: str | None
) -> pd.DataFrame:
    """Whichever of `label` and `span` the file has, indexed by ID."""
    table = read_table(path, expect=ID_COLUMNS, encoding=encoding)
    if table.empty:
        raise InputError(f"{path} has no rows.")
    ids = table[find_column(table, ID_COLUMNS, chosen=None, option=None, source=path)].str.strip()
    if len(repeated := pd.Index(ids[ids.duplicated()].unique())):
        raise InputError(f"{path} has duplicate rows for {_some_ids(repeated)}.")
    columns = {
        name: table[found].to_numpy()
        for name, usual in (("label", labels), ("span", spans))
        if (found := optional_column(table, usual, chosen=None, option=None, source=path))
    }
    return pd.DataFrame(columns, index=pd.Index(ids))


def _some_ids(ids: "pd.Index[str]") -> str:
    shown = ", ".join(map(repr, ids[:5])) + (", ..." if len(ids) > 5 else "")
    return f"{len(ids):,} {'ID' if len(ids) == 1 else 'IDs'} ({shown})"
