"""Each tweet's label and the span that gives its reason, from the file or else from a model."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from tse.analysis.polarity import Scale, polarity
from tse.analysis.spans import are_shifted, locate_spans
from tse.arrays import Ints
from tse.errors import InputError
from tse.inference.predictor import Predictor
from tse.tables.columns import LABEL_COLUMNS, SPAN_COLUMNS, optional_column
from tse.tables.examples import Columns, some_rows
from tse.text.labels import MAX_LABELS, clean_label
from tse.text.words import check_length

_PREDICTED = ("label", "confidence", "span", "start", "end")


class LabelledPosts(NamedTuple):
    rows: pd.DataFrame  # `text`, `label`, and the span's `start` and `end`, indexed by line
    scale: Scale
    origin: str  # where labels and spans came from
    warnings: list[str]


def label_posts(
    table: pd.DataFrame,
    text: str,
    columns: Columns,
    source: Path,
    load: Callable[[], Predictor],
    model: str,
) -> LabelledPosts:
    """The rows that have a label. `load` is called only if the file lacks something."""
    for line, tweet in table[text].items():
        check_length(tweet, source, line)
    label, span, is_predicted = _answer_columns(table, columns, source)
    rows = pd.DataFrame({"text": table[text], "start": 0, "end": 0})
    warnings = []
    if label:
        rows["label"] = table[label].map(clean_label)
        check_label_count(rows.label, source)
        origin = f"Labels are from the file's column “{label.strip()}”"
        origin += ", predicted by a model." if is_predicted else "."
    else:
        predictor = load()
        answers = predictor.answer(rows.text.tolist())
        names = np.array(predictor.labels)[answers.probabilities.argmax(1)]
        rows["label"] = np.where(answers.probabilities.any(1), names, "")
        origin = f"Labels were predicted by {model}."
        warnings += [
            f"To use the file's own labels, give --label-column {name!r}."
            for name, cells in table.items()
            if "sentiment" in str(name).lower() and 2 <= cells.nunique() <= MAX_LABELS
        ]

    if len(missing := rows.index[rows.label == ""]):
        lack = "label" if label else "words"
        if len(missing) == len(rows):
            raise InputError(f"{source} has no tweets in its column {text!r}.")
        warnings.append(f"Left out {some_rows(missing)} with no {lack}.")
    kept = (rows.label != "").to_numpy()
    rows = rows[kept]
    scale = Scale.of(rows.label.value_counts().index.tolist())
    if not scale.is_negative:
        warnings.append(
            f"No label is called negative, so this follows the tweets that are {scale.name}."
        )

    reasoned = rows[rows.label.isin([each for side in scale.sides.values() for each in side])]
    if label and span:
        rows.loc[reasoned.index, ["start", "end"]] = _located(reasoned.text, table[span])
        origin += f" Reasons are from its column “{span.strip()}”."
        if len(lacking := reasoned.index[rows.end[reasoned.index] == 0]):
            warnings.append(f"The span is blank or not in the tweet in {some_rows(lacking)}.")
    elif not (predictor := load()).finds_spans:
        rows["end"] = rows.text.str.len()
        origin += f" Phrases are from whole tweets, as {model} finds no spans."
    elif label:
        rows.loc[reasoned.index, ["start", "end"]] = _explained(reasoned, predictor)
        origin += f" Reasons were picked out by {model}."
        if unknown := sorted(each for each in set(reasoned.label) if not _known(each, predictor)):
            warnings.append(
                f"The model has no label like {', '.join(unknown)}, so those tweets' reasons "
                "are for the sentiment that it sees in them."
            )
    else:
        rows[["start", "end"]] = answers.spans[kept]
        origin = origin.replace("Labels", "Labels and reasons", 1)
    return LabelledPosts(rows, scale, origin, warnings)


def check_label_count(labels: "pd.Series[str]", source: Path) -> None:
    if (count := labels[labels != ""].nunique()) > MAX_LABELS:
        raise InputError(
            f"{source} has {count:,} different labels, and the limit is {MAX_LABELS}. "
            "Is --label-column right?"
        )


def _answer_columns(
    table: pd.DataFrame, columns: Columns, source: Path
) -> tuple[str | None, str | None, bool]:
    """The columns of labels and spans, unless empty, and whether `tse predict` wrote the labels."""

    def find(usual: list[str], chosen: str | None, kind: str) -> str | None:
        option = f"--{kind}-column"
        name = optional_column(table, usual, chosen=chosen, option=option, source=source)
        if name and not any(map(str.strip, table[name])):
            return None
        return name

    # `tse predict` appends its columns, so the last of each name is its own.
    own = {name.rpartition("tse_")[2]: name for name in table.columns}
    if not own.keys() >= set(_PREDICTED):
        own = {}
    label = find([own["label"]] if own else list(LABEL_COLUMNS), columns.label, "label")
    is_predicted = bool(own) and label == own["label"]
    # Predicted spans explain the predicted labels, and no others.
    spans = [own["span"]] if is_predicted else [n for n in SPAN_COLUMNS if n != own.get("span")]
    return label, find(spans, columns.span, "span"), is_predicted


def _located(texts: "pd.Series[str]", spans: "pd.Series[str]") -> Ints:
    rows = pd.DataFrame({"text": texts, "selected_text": spans[texts.index]})
    return locate_spans(rows, shifted=are_shifted(rows))[["start", "end"]].to_numpy()


def _known(label: str, predictor: Predictor) -> str | None:
    """The model's name for a label, if it has one."""
    alike = (each for each in predictor.labels if polarity(each) == (polarity(label) or ""))
    return label if label in predictor.labels else next(alike, None)


def _explained(rows: pd.DataFrame, predictor: Predictor) -> Ints:
    names = {label: _known(label, predictor) for label in set(rows.label)}
    numbers = pd.Index(predictor.labels).get_indexer(pd.Index(rows.label.map(names)))
    spans = np.zeros((len(rows), 2), np.int64)
    for part, given in ((numbers >= 0, numbers[numbers >= 0]), (numbers < 0, None)):
        if part.any():
            spans[part] = predictor.answer(rows.text[part].tolist(), given).spans
    return spans
