"""A model's answers to labelled posts that may have other labels or spans than it learned."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tse.arrays import Ints
from tse.inference.answers import Skip
from tse.inference.predictor import Predictor
from tse.kaggle.shift import decode_shifted
from tse.runs.scoring import decoded, label_columns, span_columns
from tse.text.decode import decode


class Evaluation(NamedTuple):
    table: pd.DataFrame  # the examples, with the columns of a run's predictions
    skipped: Ints  # each row's `Skip`


def evaluate(predictor: Predictor, examples: pd.DataFrame, *, shifted: bool) -> Evaluation:
    """Label the examples. `shifted` says that their spans are shifted as the competition's are.

    If they have spans, the predicted ones explain the true label and get a `jaccard`. Otherwise
    they explain the predicted label.
    """
    texts = examples.text.tolist()
    if not (predictor.finds_spans and has_spans(examples)):
        answers = predictor.answer(texts)
        table = examples.assign(**label_columns(answers, predictor.labels))
        if predictor.finds_spans:
            table = table.assign(start=answers.spans[:, 0], end=answers.spans[:, 1])
        return Evaluation(table, answers.skipped)

    truth = pd.Index(predictor.labels).get_indexer(pd.Index(examples.sentiment))
    given, decoder = truth.clip(0), decode_shifted if shifted else decode
    answers, submitted = decoded(predictor.scores(predictor.questions(texts, given)), decoder)
    # The competition gives the label and wants a span for every post, as `tse submit` gives one.
    if len(rows := np.flatnonzero(answers.skipped > Skip.EMPTY)):
        answering_all = predictor.variant(skips=())
        questions = answering_all.questions([texts[row] for row in rows], given[rows])
        theirs, submitted[rows] = decoded(answering_all.scores(questions), decoder)
        answers.spans[rows] = theirs.spans
    answers.spans[truth < 0] = submitted[truth < 0] = 0  # it has no span for a label that it lacks
    columns = label_columns(answers, predictor.labels) | span_columns(
        examples, answers.spans, submitted
    )
    return Evaluation(examples.assign(**columns), answers.skipped)


def has_spans(examples: pd.DataFrame) -> bool:
    return any(map(str.strip, examples.selected_text))
