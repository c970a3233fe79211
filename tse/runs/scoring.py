"""Answers set beside their labels, and the scores that follow."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from tse.arrays import Ints
from tse.inference.answers import Answers
from tse.inference.batch import ScoredBatch
from tse.inference.predictor import Predictor
from tse.kaggle.submission import submission_decoder
from tse.text.jaccard import jaccard
from tse.text.labels import label_numbers
from tse.text.normalise import normalise
from tse.text.words import split_words


def predictions_for(predictor: Predictor, examples: pd.DataFrame) -> pd.DataFrame:
    """The `prediction_table` of these labelled examples."""
    given = label_numbers(examples.sentiment, predictor.labels)
    batches = list(predictor.scores(predictor.questions(list(examples.text), given)))
    return prediction_table(examples, batches, predictor)


def prediction_table(
    examples: pd.DataFrame, batches: Sequence[ScoredBatch], predictor: Predictor
) -> pd.DataFrame:
    """The examples with each one's predicted label, and its span under the true sentiment."""
    answers, labels = Answers.joined(batch.answers() for batch in batches), predictor.labels
    probabilities = answers.probabilities
    table = examples.assign(
        label=np.where(probabilities.any(1), np.array(labels)[probabilities.argmax(1)], ""),
        confidence=probabilities.max(1),
        **{f"p_{label}": probabilities[:, number] for number, label in enumerate(labels)},
    )
    if not predictor.finds_spans:
        return table
    submitted = Answers.joined(batch.answers(submission_decoder(predictor)) for batch in batches)
    scores = list(map(jaccard, pieces(table.text, submitted.spans), table.selected_text))
    # An empty span for a tweet with words is a missing label, not an empty answer.
    unmarked = (table.selected_text.str.strip() == "") & (table.text.str.strip() != "")
    return table.assign(
        span=pieces(table.text, answers.spans),
        start=answers.spans[:, 0],
        end=answers.spans[:, 1],
        jaccard=np.where(unmarked, np.nan, scores),
    )


def pieces(texts: "pd.Series[str]", ranges: Ints) -> list[str]:
    return [text[start:end] for text, (start, end) in zip(texts, ranges.tolist(), strict=True)]


def unknown_words(texts: Iterable[str], training: Iterable[str]) -> list[int]:
    """How many of each text's words no training tweet has."""
    known = {normalise(word) for text in training for word in split_words(text)}
    return [sum(normalise(word) not in known for word in split_words(text)) for text in texts]


def confusion(table: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """Counts, with the true labels down and the predicted ones across."""
    counts = pd.crosstab(table.sentiment.to_numpy(), table.label.to_numpy())
    return counts.reindex(index=labels, columns=labels, fill_value=0)


def metrics(table: pd.DataFrame) -> dict[str, float]:
    """Whatever the columns allow of Jaccard, overall and by sentiment, accuracy and macro-F1."""
    scores = {}
    if "jaccard" in table and table.jaccard.notna().any():
        scores["jaccard"] = table.jaccard.mean()
        if "sentiment" in table:
            by_sentiment = table.groupby("sentiment").jaccard.mean().dropna()
            scores |= {f"jaccard_{label}": score for label, score in by_sentiment.items()}
    if "label" in table:
        right = table.label == table.sentiment
        mentions = (
            pd.concat([table.sentiment, table.label]).value_counts().drop("", errors="ignore")
        )
        hits = table.label[right].value_counts().reindex(mentions.index, fill_value=0)
        scores |= {"accuracy": right.mean(), "macro_f1": (2 * hits / mentions).mean()}
    return {name: float(score) for name, score in scores.items()}
