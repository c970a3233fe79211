"""`tse score`: predictions against labels, matched by ID, with every row counted."""

import json
from pathlib import Path

import pandas as pd

from tse.errors import InputError
from tse.runs.scoring import metrics
from tse.tables.columns import ID_COLUMNS, missing_column
from tse.tables.fields import Fields
from tse.tables.formats import open_table
from tse.tables.formats.table import note
from tse.tables.labelled import Columns, find_labels
from tse.tables.loaded import LoadedPosts, joined, strings
from tse.tables.own import free_name, own_columns
from tse.tables.shapes import TEXT_NAMES
from tse.tables.texts import recognised
from tse.text.jaccard import jaccard

_PREDICTED, _PREDICTED_SPANS = ("tse_label", "label"), ("tse_span", "span", "selected_text")
_SENTIMENTS = {"negative", "neutral", "positive"}


def run(*, gold: Path, predictions: Path, as_json: bool, encoding: str | None) -> None:
    truth, answers = (
        _read(gold, encoding, is_gold=True),
        _read(predictions, encoding, is_gold=False),
    )
    for path, own, other in ((predictions, answers, truth), (gold, truth, answers)):
        if len(ids := other.index.difference(own.index, sort=False)):
            raise InputError(f"{path} is missing {_some_ids(ids)} that the other file has.")
    answers = answers.loc[truth.index]

    table = pd.DataFrame(index=truth.index)
    if "label" in truth:
        table["sentiment"] = truth.label
    if "label" in truth and "label" in answers:
        table["label"] = answers.label
        if len(ids := table.index[(table.sentiment == "") & (table.label != "")]):
            raise InputError(
                f"{gold} has no label for {_some_ids(ids)}. Label them, or remove them from both "
                "files, as they would count as errors."
            )
        _check_shared(set(truth.label) - {""}, set(answers.label) - {""}, gold, predictions)
    if "span" in truth and "span" in answers:
        # As in training, an empty span for a post with words is one that nobody marked.
        unmarked = (truth.span.str.strip() == "") & truth.has_words
        table["jaccard"] = list(map(jaccard, truth.span, answers.span))
        table["jaccard"] = table.jaccard.mask(unmarked)
        if unmarked.any():
            note(f"Jaccard leaves out {_some_ids(truth.index[unmarked])} with no span in {gold}.")
    if not (scores := metrics(table)):
        raise InputError(f"Nothing to score: {gold} and {predictions} share no spans or labels.")

    if as_json:
        print(json.dumps({"rows": len(table), **scores}))
    else:
        width = max(map(len, scores))
        print(f"{'rows':<{width}}  {len(table):,}")
        print(*(f"{name:<{width}}  {score:.4f}" for name, score in scores.items()), sep="\n")


def _read(path: Path, encoding: str | None, *, is_gold: bool) -> pd.DataFrame:
    """`has_words`, and whichever of `label` and `span` the file has, indexed by ID."""
    table = open_table(path, expect=[*ID_COLUMNS, *TEXT_NAMES], encoding=encoding)
    if not (rows := joined(table.columns, table.batches())):
        raise InputError(f"{path} has no rows.")
    # A submission has no texts, and needs none.
    wrapper, field = recognised(fields := Fields(rows, path)) or ("", None)
    texts = strings(field.read(fields, len(rows)) if field else [""] * len(rows))
    text = free_name("whole text", rows.names)
    posts = LoadedPosts(rows.plus({text: texts}), text, str(path), table.unit, wrapper)
    if (name := next(filter(posts.has, ID_COLUMNS), None)) is None:
        raise missing_column(rows.names, ID_COLUMNS, None, path)
    ids = pd.Index([each.strip() for each in strings(posts.values(name, None)[1])])
    if len(repeated := ids[ids.duplicated()].unique()):
        raise InputError(f"{path} has duplicate rows for {_some_ids(repeated)}.")

    # Predictions may lie beside the people's `sentiment`, which must never be scored as theirs.
    label = own_columns(rows.names).get("label") or next(filter(posts.has, _PREDICTED), None)
    span = own_columns(rows.names).get("span") or next(filter(posts.has, _PREDICTED_SPANS), None)
    found = find_labels(
        posts, Columns() if is_gold else Columns(None, label, span), "", own_first=False
    )
    columns = {"label": found.labels if is_gold or label else None, "span": found.spans}
    frame = pd.DataFrame({name: cells for name, cells in columns.items() if cells is not None}, ids)
    return frame.assign(has_words=[field is None or bool(each.strip()) for each in texts])


def _check_shared(true: set[str], predicted: set[str], gold: Path, predictions: Path) -> None:
    """Refuse labels of two different schemes. A few rows may simply all be wrong."""
    if true and predicted and true.isdisjoint(predicted) and not true | predicted <= _SENTIMENTS:
        raise InputError(
            f"The files have no label in common: {gold} has {', '.join(sorted(true)[:10])}, and "
            f"{predictions} has {', '.join(sorted(predicted)[:10])}. Rename one file's labels."
        )


def _some_ids(ids: "pd.Index[str]") -> str:
    shown = ", ".join(map(repr, ids[:5])) + (", ..." if len(ids) > 5 else "")
    return f"{len(ids):,} {'ID' if len(ids) == 1 else 'IDs'} ({shown})"
