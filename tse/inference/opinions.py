"""The several opinions that one post may hold: a label and a span for each of its clauses."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tse.inference.answers import Answers, Skip
from tse.inference.batch import predict_batch
from tse.inference.ensemble import Ensemble
from tse.text.clauses import split_clauses
from tse.text.labels import NEUTRAL


class Opinion(NamedTuple):
    """`text[start:end] == span`, which is the whole clause if the model finds no spans."""

    label: str
    confidence: float
    span: str
    start: int
    end: int


def opinions_batch(
    ensemble: Ensemble, texts: Sequence[str], *, skips: Collection[Skip] = ()
) -> list[list[Opinion]]:
    """Each text's opinions in order. Neutral clauses hold none, nor does a text that is skipped."""
    whole = predict_batch(ensemble, texts, skips=skips)
    answered = np.flatnonzero(whole.skipped == Skip.NONE).tolist()
    parts = [
        (row, clause.start, clause.end)
        for row in answered
        if len(clauses := split_clauses(texts[row])) > 1
        for clause in clauses
    ]
    by_clause = predict_batch(ensemble, [texts[row][start:end] for row, start, end in parts])

    found: list[list[Opinion]] = [[] for _ in texts]
    for (row, *_), opinion in zip(parts, _opinions(ensemble, texts, parts, by_clause), strict=True):
        if opinion:
            found[row].append(opinion)
    wholes = [(row, 0, len(text)) for row, text in enumerate(texts)]
    for row, opinion in enumerate(_opinions(ensemble, texts, wholes, whole)):
        # Sarcasm, for one, lies in no single clause, and then the clauses mislead.
        if opinion and all(each.label != opinion.label for each in found[row]):
            found[row] = [opinion]
    return found


def _opinions(
    ensemble: Ensemble, texts: Sequence[str], parts: list[tuple[int, int, int]], answers: Answers
) -> list[Opinion | None]:
    """The opinion, if any, of each (row, start, end) of the texts, given the answers to those."""
    opinions: list[Opinion | None] = []
    columns = answers.labels, answers.probabilities.max(1), answers.spans
    for (row, start, end), label, confidence, span in zip(
        parts, *(each.tolist() for each in columns), strict=True
    ):
        if label < 0 or (name := ensemble.labels[label]) == NEUTRAL:
            opinions.append(None)
            continue
        if ensemble.finds_spans:
            start, end = start + span[0], start + span[1]
        opinions.append(Opinion(name, confidence, texts[row][start:end], start, end))
    return opinions
