"""The sentiment towards a name, from the parts of a post that lie around its mentions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from tse.arrays import Floats, Ints, best_in_groups, lengths_of, offsets_of
from tse.inference.answers import Answers, Skip
from tse.inference.batch import predict_batch, skip_reasons
from tse.inference.ensemble import Ensemble
from tse.text.clauses import Clause, split_clauses
from tse.text.labels import NEUTRAL
from tse.text.mentions import find_mentions, is_addressed, opens_with_name
from tse.text.posts import Posts

_MOST_MENTIONS = 8
# Chosen on DMASTE's training reviews and SemEval's topics.
_SEQUEL_WEIGHT = 0.1  # of the text up to the end of the next sentence, where the others weigh 1
_FEELING_POWER = 4  # a context's weight is multiplied by its chance of a feeling, to this power
_NEUTRAL_ODDS_IN_PART = 0.2  # a part of a post looks more neutral than it is


class _Context(NamedTuple):
    """Some clauses that may say something about the name."""

    start: int
    end: int
    is_whole: bool


def target_batch(
    ensemble: Ensemble,
    texts: Sequence[str],
    given: Ints | None,
    names: Sequence[str],
    *,
    skips: Collection[Skip] = (),
) -> Answers:
    """As `predict_batch`, but towards each text's name. A text that lacks its name is skipped."""
    answers = Answers.none(skip_reasons(Posts.cut(texts), skips), len(ensemble.labels))
    rows = np.flatnonzero(answers.skipped == Skip.NONE)
    by_post = [_contexts(texts[row], names[row]) for row in rows.tolist()]
    counts = lengths_of(by_post)
    answers.skipped[rows[counts == 0]] = Skip.NOT_MENTIONED
    rows, counts = rows[counts > 0], counts[counts > 0]
    if not len(rows):
        return answers

    owners, firsts = np.arange(len(rows)).repeat(counts), offsets_of(counts)
    starts, ends, is_whole = np.array([each for contexts in by_post for each in contexts]).T
    weights = np.array([each for contexts in by_post for each in contexts.values()])
    parts = [
        texts[row][start:end] for row, start, end in zip(rows[owners], starts, ends, strict=True)
    ]
    by_context = predict_batch(ensemble, parts)
    support = weights[:, None] * _support(by_context.probabilities, ensemble.labels, is_whole)
    totals: Floats = np.add.reduceat(support, firsts)
    answers.probabilities[rows] = totals / totals.sum(1, keepdims=True).clip(1e-300)
    answers.labels[rows] = labels = totals.argmax(1) if given is None else given[rows]

    if ensemble.finds_spans:
        best = best_in_groups(support[np.arange(len(owners)), labels[owners]], owners)
        spans = by_context.spans[best]
        # That context's span explains its own label, which may be another.
        again = np.flatnonzero(by_context.labels[best] != labels)
        spans[again] = predict_batch(ensemble, [parts[n] for n in best[again]], labels[again]).spans
        answers.spans[rows] = spans + starts[best, None]
    return answers


def _support(probabilities: Floats, labels: Sequence[str], is_whole: Ints) -> Floats:
    """Each context's label probabilities, scaled down by how neutral it is."""
    odds, is_neutral = probabilities.astype(float), np.array(labels) == NEUTRAL
    odds[np.ix_(is_whole == 0, is_neutral)] *= _NEUTRAL_ODDS_IN_PART
    odds /= odds.sum(1, keepdims=True).clip(1e-30)
    return odds * odds[:, ~is_neutral].sum(1, keepdims=True).clip(1e-3) ** _FEELING_POWER  # type: ignore[no-any-return]


def _contexts(text: str, name: str) -> dict[_Context, float]:
    """Each mention's clause, sentence and sequel, with their weights."""
    mentions = find_mentions(text, name)[:_MOST_MENTIONS]
    clauses = split_clauses(text) if mentions else []
    contexts: dict[_Context, float] = defaultdict(float)
    for start, end in mentions:
        # A name may hold a break, as "Marks and Spencer" does.
        own = [each for each in clauses if each.start < end and start < each.end] or clauses
        earlier = _on_subject(text, (each for each in clauses[::-1] if each.start < own[0].start))
        later = _on_subject(text, (each for each in clauses if each.start > own[-1].start))
        before = [each for each in earlier[::-1] if each.sentence == own[0].sentence]
        after = [each for each in later if each.sentence == own[-1].sentence]
        sequel = [each for each in later if each.sentence <= own[-1].sentence + 1]
        found = [(own, 1), (before + own + after, 1), (own + sequel, _SEQUEL_WEIGHT)]
        for part, weight in [(own + later, 2)] if is_addressed(text, start) else found:
            is_whole = len(part) == len(clauses)
            start, end = (0, len(text)) if is_whole else (part[0].start, part[-1].end)
            contexts[_Context(start, end, is_whole)] += weight
    return contexts


def _on_subject(text: str, clauses: Iterable[Clause]) -> list[Clause]:
    """Those that come before the first one about another name."""
    return list(takewhile(lambda each: not opens_with_name(text, each.start), clauses))
