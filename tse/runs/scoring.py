"""Answers set beside their true labels, and the scores that follow.

A table has the true `sentiment` and `selected_text`, and the predicted `label` and `span`. A row
whose label is "" got no answer, and counts as wrong.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tse.arrays import Ints
from tse.inference.answers import Answers
from tse.inference.batch import ScoredBatch
from tse.inference.predictor import Predictor
from tse.kaggle.submission import submission_decoder
from tse.runs.intervals import Interval, Proportion, bootstrap, bootstrap_counts
from tse.runs.metrics import macro_f1, macro_recall
from tse.text.decode import Decoder, decode
from tse.text.jaccard import jaccard
from tse.text.labels import label_numbers
from tse.text.normalise import normalise
from tse.text.words import split_words


def predictions_for(predictor: Predictor, examples: pd.DataFrame) -> pd.DataFrame:
    """The `prediction_table` of these labelled examples."""
    given = label_numbers(examples.sentiment, predictor.labels)
    batches = predictor.scores(predictor.questions(list(examples.text), given))
    return prediction_table(examples, batches, predictor)


def prediction_table(
    examples: pd.DataFrame, batches: Iterable[ScoredBatch], predictor: Predictor
) -> pd.DataFrame:
    """The examples with each one's predicted label, and its span under the true sentiment."""
    answers, submitted = decoded(batches, submission_decoder(predictor))
    table = examples.assign(**label_columns(answers, predictor.labels))
    if not predictor.finds_spans:
        return table
    return table.assign(**span_columns(examples, answers.spans, submitted))


def decoded(batches: Iterable[ScoredBatch], decoder: Decoder) -> tuple[Answers, Ints]:
    """The answers that users see, and the ranges [B, 2] that `decoder` submits for scoring."""
    answers, submitted = [], []
    for batch in batches:
        answers.append(batch.answers())
        submitted.append((answers[-1] if decoder is decode else batch.answers(decoder)).spans)
    return Answers.joined(answers), np.concatenate(submitted)


def label_columns(answers: Answers, labels: Sequence[str]) -> dict[str, Any]:
    """Each post's likeliest `label` ("" if skipped), its `confidence` and each `p_LABEL`."""
    probabilities = answers.probabilities
    return {
        "label": np.where(probabilities.any(1), np.array(labels)[probabilities.argmax(1)], ""),
        "confidence": probabilities.max(1),
        **{f"p_{label}": probabilities[:, number] for number, label in enumerate(labels)},
    }


def span_columns(examples: pd.DataFrame, spans: Ints, submitted: Ints) -> dict[str, Any]:
    """Each post's `span`, `start` and `end`, and the `jaccard` of its `submitted` range."""
    scores = list(map(jaccard, pieces(examples.text, submitted), examples.selected_text))
    # An empty span for a post with words is a missing label, not an empty answer.
    unmarked = (examples.selected_text.str.strip() == "") & (examples.text.str.strip() != "")
    return {
        "span": pieces(examples.text, spans),
        "start": spans[:, 0],
        "end": spans[:, 1],
        "jaccard": np.where(unmarked, np.nan, scores),
    }


def pieces(texts: "pd.Series[str]", ranges: Ints) -> list[str]:
    return [text[start:end] for text, (start, end) in zip(texts, ranges.tolist(), strict=True)]


def unknown_words(texts: Iterable[str], training: Iterable[str]) -> list[int]:
    """How many of each text's words no training post has."""
    known = {normalise(word) for text in training for word in split_words(text)}
    return [sum(normalise(word) not in known for word in split_words(text)) for text in texts]


def metrics(table: pd.DataFrame) -> dict[str, float]:
    """What it allows of Jaccard (also by sentiment), accuracy, macro-F1 and macro recall."""
    scores = {}
    if "jaccard" in table and table.jaccard.notna().any():
        scores["jaccard"] = table.jaccard.mean()
        if "sentiment" in table:
            by_sentiment = table.groupby("sentiment").jaccard.mean().dropna()
            scores |= {f"jaccard_{label}": score for label, score in by_sentiment.items()}
    if "label" in table:
        counts = _counts(table)
        scores |= {
            "accuracy": (table.label == table.sentiment).mean(),
            "macro_f1": macro_f1(counts),
            "macro_recall": macro_recall(counts),
        }
    return {name: float(score) for name, score in scores.items()}


def metric_intervals(table: pd.DataFrame) -> dict[str, Interval]:
    """Accuracy, macro-F1, macro recall and perhaps Jaccard, each with its 95% interval."""
    counts = _counts(table)
    intervals = {
        "accuracy": Proportion(int(counts.trace()), len(table)).interval,
        "macro_f1": bootstrap_counts(counts, macro_f1),
        "macro_recall": bootstrap_counts(counts, macro_recall),
    }
    if "jaccard" in table and table.jaccard.notna().any():
        intervals["jaccard"] = bootstrap(table.jaccard.dropna())
    return intervals


def all_labels(table: pd.DataFrame, known: Sequence[str] = ()) -> list[str]:
    """The `known` labels, and then the table's others."""
    return [*known, *sorted({*table.sentiment.unique(), *table.label.unique()} - {*known, ""})]


def confusion(table: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    """Counts, with the true labels down and the predicted ones across."""
    counts = table.groupby(["sentiment", "label"]).size().unstack(fill_value=0)
    return counts.reindex(index=list(labels), columns=list(labels), fill_value=0)


def _counts(table: pd.DataFrame) -> Ints:
    """The confusion matrix, with a last row and column for no label."""
    return confusion(table, [*all_labels(table), ""]).to_numpy()
