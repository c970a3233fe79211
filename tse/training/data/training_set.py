"""What a network is trained towards: distributions over labels, and over spans under each label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tse.arrays import Floats, Ints, best_in_groups
from tse.inputs.base import batches_by_length
from tse.kaggle.repair import shifted_label_fit
from tse.text.align import label_fit, locate
from tse.text.decode import CANDIDATES, Candidates
from tse.text.labels import label_numbers
from tse.text.posts import Posts

_SHARPNESS = 4
_LEAST_FIT = 1e-3  # so that a label which no span overlaps still gives a distribution


class Targets(NamedTuple):
    """Weights of the log-probabilities to raise. They sum to 1 for a row, or to 0 if unknown."""

    labels: Floats  # [B, H, L]
    spans: Candidates  # [B, L, K]

    def take(self, rows: Ints) -> "Targets":
        return Targets(self.labels[rows], self.spans.take(rows))


@dataclass(frozen=True)
class TrainingSet:
    """A row for each window of each post."""

    windows: Posts
    targets: Targets
    repeats: Floats  # how many times an epoch shows the row, on average

    @property
    def has_spans(self) -> bool:
        return bool(self.targets.spans.probabilities.any())


def labelled_set(
    examples: pd.DataFrame,
    labels: Sequence[str],
    *,
    heads: int = 1,
    smoothing: float = 0,
) -> TrainingSet:
    """From a corpus's training rows.

    Every window of a long post learns its label, and the one that holds its span learns that.
    `smoothing` is the share of a span's target that goes to its near misses.
    """
    posts = Posts.cut(examples.text)
    windows, owners = posts.windows(np.arange(len(posts)))
    numbers = label_numbers(examples.sentiment, labels)[owners]
    own_heads = examples["head"].to_numpy()[owners]
    targets = Targets(
        np.zeros((len(windows), heads, len(labels)), np.float32),
        Candidates.none(len(windows), len(labels)),
    )
    targets.labels[np.arange(len(windows)), own_heads, numbers] = 1

    rows, ranges = _windows_with_spans(posts, examples, windows, owners)
    is_shifted = examples.shifted.to_numpy(bool)[owners[rows]]
    for fit, group in ((shifted_label_fit, is_shifted), (label_fit, ~is_shifted)):
        for batch in batches_by_length(windows.lengths[rows[group]]):
            some = rows[group][batch]
            table = _span_targets(fit(windows.take(some), ranges[group][batch]), smoothing)
            targets.spans.put((some, numbers[some]), Candidates.of(table))
    return TrainingSet(windows, targets, examples.repeats.to_numpy()[owners])


def _windows_with_spans(
    posts: Posts, examples: pd.DataFrame, windows: Posts, owners: Ints
) -> tuple[Ints, Ints]:
    """For each post with a span, the window that holds most of it, and its character range."""
    ranges = np.zeros((len(posts), 2), np.int64)
    marked = np.flatnonzero(examples.selected_text.str.strip() != "")
    spans = examples.selected_text.iloc[marked]
    # A file that gave offsets has said which of a span's occurrences it means.
    starts = examples.get("span_start", pd.Series(-1, examples.index)).fillna(-1).iloc[marked]
    for row, tweet, span, start in zip(marked, posts.take(marked), spans, starts, strict=True):
        ranges[row] = (start, start + len(span)) if start >= 0 else locate(tweet, span) or (0, 0)
    start, end = ranges[owners].T
    first, last = windows.character_ranges(np.zeros(1, int), windows.lengths[:, None] - 1)
    held = np.minimum(end, last[:, 0]) - np.maximum(start, first[:, 0])
    best = best_in_groups(held, owners)
    rows = best[end[best] > 0]
    return rows, ranges[owners[rows]]


def _span_targets(fit: Floats, smoothing: float) -> Floats:
    """A table [B, W, W] for the best fits, and for near misses, as the metric rewards those too."""
    exact = _shares(fit == fit.max((1, 2), keepdims=True))
    if not smoothing:
        return exact
    ranked = np.sort(fit.reshape(len(fit), -1))
    worst_kept = ranked[:, -min(CANDIDATES, ranked.shape[1]), None, None]
    near = _shares(fit.clip(_LEAST_FIT) ** _SHARPNESS * ((fit >= worst_kept) & np.isfinite(fit)))
    return exact + smoothing * (near - exact)


def _shares(weights: np.ndarray) -> Floats:
    return weights / weights.sum((1, 2), keepdims=True, dtype=np.float32)  # type: ignore[no-any-return]
