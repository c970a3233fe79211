"""From a batch of texts to their answers. These are pure functions, and run on one core."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from tse.arrays import Floats, Ints, best_in_groups, where
from tse.inference.answers import Answers, Skip
from tse.inference.ensemble import Ensemble
from tse.text.decode import Candidates, Decoder, decode
from tse.text.labels import NEUTRAL
from tse.text.language import in_other_language
from tse.text.placeholders import are_placeholders
from tse.text.posts import Posts


@dataclass(frozen=True)
class ScoredBatch:
    """All but the choice of spans. Past `skipped`, a field has a row for each answered post."""

    skipped: Ints
    probabilities: Floats
    labels: Ints
    label_names: np.ndarray
    windows: Posts  # the one in which the post's span lies
    candidates: Candidates | None

    def answers(self, decoder: Decoder = decode) -> Answers:
        answers = Answers.none(self.skipped, self.probabilities.shape[1])
        rows = where(self.skipped == Skip.NONE)
        answers.probabilities[rows], answers.labels[rows] = self.probabilities, self.labels
        if self.candidates is not None and len(rows):
            answers.spans[rows] = decoder(self.windows, self.candidates, self.label_names)
        return answers


def predict_batch(
    ensemble: Ensemble,
    texts: Sequence[str],
    given: Ints | None = None,
    *,
    skips: Collection[Skip] = (),
    decoder: Decoder = decode,
) -> Answers:
    """Each text's label, and the span that shows it or the `given` label number.

    Texts without words are always skipped, and others for the reasons in `skips`.
    """
    return score_batch(ensemble, texts, given, skips=skips).answers(decoder)


def score_batch(
    ensemble: Ensemble,
    texts: Sequence[str],
    given: Ints | None = None,
    *,
    skips: Collection[Skip] = (),
) -> ScoredBatch:
    """As `predict_batch`, for a caller that will decode the spans in more than one way."""
    posts = Posts.cut(texts)
    skipped = skip_reasons(posts, skips)
    rows = where(skipped == Skip.NONE)
    windows, owners = posts.windows(rows, ensemble.window_words)
    scores = _score_windows(ensemble, windows, None if given is None else given[owners])
    if len(windows) > len(rows):
        windows, scores = _merge_windows(ensemble, windows, scores, owners, given)
    probabilities, labels, candidates = scores
    names = np.array(ensemble.labels)[labels]
    return ScoredBatch(skipped, probabilities, labels, names, windows, candidates)


def pooled_probabilities(probabilities: Floats, firsts: Ints, labels: Sequence[str]) -> Floats:
    """Each post's label probabilities, from those of its windows, which start at rows `firsts`.

    It is a mean in which a window weighs more the surer it is of a feeling, so that neither
    much neutral text nor one mild remark outweighs a strong one.
    """
    feeling = probabilities[:, np.array(labels) != NEUTRAL].max(1, keepdims=True).clip(1e-3, 0.999)
    weights = feeling**3 / (1 - feeling)
    return np.add.reduceat(weights * probabilities, firsts) / np.add.reduceat(weights, firsts)


_Scores = tuple[Floats, Ints, Candidates | None]  # label probabilities, label numbers and spans


def skip_reasons(posts: Posts, skips: Collection[Skip]) -> Ints:
    """Each post's `Skip`: for having no words, or for one of the reasons in `skips`."""
    skipped = np.zeros(len(posts), np.int64)
    if Skip.OTHER_LANGUAGE in skips:
        skipped[in_other_language(posts)] = Skip.OTHER_LANGUAGE
    if Skip.PLACEHOLDER in skips:
        skipped[are_placeholders(posts)] = Skip.PLACEHOLDER
    skipped[posts.lengths == 0] = Skip.EMPTY
    return skipped


def _score_windows(ensemble: Ensemble, windows: Posts, given: Ints | None) -> _Scores:
    probabilities = np.zeros((len(windows), len(ensemble.labels)), np.float32)
    labels = np.zeros(len(windows), np.int64) if given is None else given
    candidates = Candidates.none(len(windows)) if ensemble.finds_spans else None
    for rows, logits in ensemble.run(windows):
        probabilities[rows] = found = ensemble.label_probabilities(logits)
        if given is None:
            labels[rows] = found.argmax(1)
        if candidates is not None:
            table = ensemble.span_probabilities(logits, labels[rows])
            candidates.put(rows, Candidates.to_decode(table))
    return probabilities, labels, candidates


def _merge_windows(
    ensemble: Ensemble, windows: Posts, scores: _Scores, owners: Ints, given: Ints | None
) -> tuple[Posts, _Scores]:
    """A row for each post, with the spans of its window that is surest of the post's label."""
    by_window, window_labels, candidates = scores
    rows, firsts, places = np.unique(owners, return_index=True, return_inverse=True)
    probabilities = pooled_probabilities(by_window, firsts, ensemble.labels)
    labels = probabilities.argmax(1) if given is None else given[rows]
    support = by_window[np.arange(len(owners)), labels[places]]
    best = best_in_groups(support, owners)
    windows = windows.take(best)
    if candidates is not None:
        candidates = candidates.take(best)
        # Rarely, that window prefers another label, and so its spans show the wrong one.
        if len(again := where(window_labels[best] != labels)):
            _, _, theirs = _score_windows(ensemble, windows.take(again), labels[again])
            assert theirs is not None
            candidates.put(again, theirs)
    return windows, (probabilities, labels, candidates)
