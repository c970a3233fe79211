"""The sentiment towards a name, from the parts of a post that lie around its mentions."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from tse.arrays import Floats, Ints, lengths_of
from tse.inference.answers import Answers, Skip
from tse.inference.batch import predict_batch, score_batch, skip_reasons
from tse.inference.ensemble import Ensemble
from tse.text.clauses import split_clauses
from tse.text.labels import NEUTRAL
from tse.text.mentions import find_mentions, is_addressed
from tse.text.posts import Posts

_MOST_MENTIONS = 8


class Weights(NamedTuple):
    """How much each context of a mention counts, if all are as sure of a feeling."""

    clause: float = 1.0
    sentence: float = 0.3
    sequel: float = 0.1  # from the clause to the end of the next sentence
    feeling: float = 2.0  # the power of a context's chance of not being neutral, as a factor


WEIGHTS = Weights()


def target_batch(
    ensemble: Ensemble,
    texts: Sequence[str],
    given: Ints | None,
    names: Sequence[str],
    *,
    skips: Collection[Skip] = (),
    weights: Weights = WEIGHTS,
) -> Answers:
    """As `predict_batch`, but towards each text's name. A text that lacks its name is skipped."""
    answers = Answers.none(skip_reasons(Posts.cut(texts), skips), len(ensemble.labels))
    rows = np.flatnonzero(answers.skipped == Skip.NONE)
    by_post = [_contexts(texts[row], names[row], weights) for row in rows.tolist()]
    counts = lengths_of(by_post)
    answers.skipped[rows[counts == 0]] = Skip.NOT_MENTIONED
    rows, counts = rows[counts > 0], counts[counts > 0]
    if not len(rows):
        return answers

    owners, firsts = np.arange(len(rows)).repeat(counts), counts.cumsum() - counts
    ranges = [each for contexts in by_post for each in contexts]
    parts = [texts[row][start:end] for row, (start, end) in zip(rows[owners], ranges, strict=True)]
    by_context = score_batch(ensemble, parts).answers(_no_spans).probabilities
    feeling = by_context[:, np.array(ensemble.labels) != NEUTRAL].sum(1) ** weights.feeling
    shares = np.array([each for contexts in by_post for each in contexts.values()]) * feeling
    support = (shares[:, None] + 1e-9) * by_context
    totals: Floats = np.add.reduceat(support, firsts)
    answers.probabilities[rows] = totals / totals.sum(1, keepdims=True).clip(1e-30)
    answers.labels[rows] = labels = totals.argmax(1) if given is None else given[rows]

    if ensemble.finds_spans:
        best = np.lexsort((-support[np.arange(len(owners)), labels[owners]], owners))[firsts]
        spans = predict_batch(ensemble, [parts[each] for each in best], labels).spans
        answers.spans[rows] = spans + np.array(ranges)[best, :1]
    return answers


def _contexts(text: str, name: str, weights: Weights) -> dict[tuple[int, int], float]:
    """The character ranges that may say something about the name, each with its weight."""
    mentions = find_mentions(text, name)[:_MOST_MENTIONS]
    clauses = split_clauses(text) if mentions else []
    contexts: dict[tuple[int, int], float] = {}
    for start, end in mentions:
        # A name may hold a break, as "Marks and Spencer" does.
        own = [each for each in clauses if each.start < end and start < each.end] or clauses
        first, last = own[0], own[-1]
        sentence = [each for each in clauses if first.sentence <= each.sentence <= last.sentence]
        sequel = [each for each in clauses if each.sentence <= last.sentence + 1]
        found = [
            ((first.start, last.end), weights.clause),
            ((sentence[0].start, sentence[-1].end), weights.sentence),
            ((first.start, sequel[-1].end), weights.sequel),
        ]
        if is_addressed(text, start):
            found.append(((0, len(text)), weights.clause))
        for place, weight in found:
            contexts[place] = contexts.get(place, 0) + weight
    return contexts


def _no_spans(posts: Posts, *_: object) -> Ints:
    return np.zeros((len(posts), 2), np.int64)
