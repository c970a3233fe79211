"""Distillation: earlier models' probabilities as targets, on labelled and unlabelled tweets."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm.auto import tqdm

from tse.arrays import Floats, Ints, softmax
from tse.inference.predictor import Model, Predictor
from tse.inference.workers import threads
from tse.models.runtime import TorchModel
from tse.tables.columns import TEXT_COLUMNS, find_column
from tse.tables.formats import open_table
from tse.tables.formats.table import as_text
from tse.text.duplicates import dedup_key
from tse.text.words import Tweet, check_length
from tse.training.data.corpus import Corpus
from tse.training.data.training_set import LabelledTweets, Targets
from tse.training.devices.hardware import mixed_precision_type
from tse.training.distil.cache import cached, model_digest
from tse.training.leakage import open_earlier_model

_SPANS_KEPT = 64  # the likeliest, of each tweet under each label
_TWEETS_PER_CACHE_FILE = 4096

log = logging.getLogger("tse")


class Opinions(NamedTuple):
    """One teacher's probabilities."""

    labels: Floats  # [B, L]
    spans: Floats  # [B, L, K]
    firsts: np.ndarray  # [B, L, K] each span's first word
    lasts: np.ndarray


class TaughtTweets:
    """The training rows, whose labels are mixed with the teachers' view, then unlabelled tweets."""

    def __init__(
        self,
        labelled: LabelledTweets,
        corpus: Corpus,
        device: str,
        *,
        models: Sequence[str],
        tweets: str | None,
        limit: float | None,
        share: float,
    ) -> None:
        if isinstance(models, str):
            models = [models]
        texts = unlabelled_texts(tweets, corpus)[: None if limit is None else int(limit)]
        unlabelled = [Tweet.cut(text).window(0) for text in texts]
        self.labelled, self.share = labelled, share
        self.tweets = labelled.tweets + unlabelled
        labels, self.span_teachers = [], []
        for name in models:
            teacher = open_earlier_model(name, corpus, device)
            opinions = _cached_opinions(teacher, name, [labelled.tweets, unlabelled], device)
            labels.append(opinions.labels)
            if teacher.card.finds_spans:
                self.span_teachers.append(opinions)
        self.has_spans = labelled.has_spans or bool(self.span_teachers)
        self.labels = np.mean(labels, axis=0)
        # Drawn, not the likeliest: spans must also be found for labels that a model doubts.
        draws = np.random.default_rng(0).random((len(self.labels), 1))
        self.explained = (self.labels[:, :-1].cumsum(1) < draws).sum(1)
        self.explained[: len(labelled.tweets)] = labelled.numbers

    def targets(self, rows: Ints) -> Targets:
        width = max(len(self.tweets[row]) for row in rows)
        labels, explained = self.labels[rows], self.explained[rows]
        spans = np.zeros((len(rows), width, width), np.float32)
        for teacher in self.span_teachers:
            at = np.arange(len(rows))[:, None], teacher.firsts[rows, explained]
            odds = teacher.spans[rows, explained] / len(self.span_teachers)
            np.add.at(spans, (*at, teacher.lasts[rows, explained]), odds)

        known = rows < len(self.labelled.tweets)
        if known.any():
            truth = self.labelled.targets(rows[known])
            labels[known] = self.share * labels[known] + (1 - self.share) * truth.labels
            spans[known] *= self.share
            used = truth.spans.shape[1]
            spans[known, :used, :used] += (1 - self.share) * truth.spans
        # Whichever of the label and the teachers marked a span, the target sums to one.
        return Targets(labels, explained, spans / spans.sum((1, 2), keepdims=True).clip(1e-9))


def unlabelled_texts(path: str | None, corpus: Corpus) -> list[str]:
    """The file's tweets, less any that the run will be scored on."""
    if not path:
        return []
    table = open_table(Path(path), expect=TEXT_COLUMNS)
    name = find_column(table, TEXT_COLUMNS, chosen=None, option=None, source=path)
    column, lines = table.columns.index(name), []
    for line, cells in table.rows():
        check_length(text := as_text(cells[column]), path, line)
        if text.strip():
            lines.append(text)
    seen = {dedup_key(text) for part in (corpus.validation, corpus.test) for text in part.text}
    fresh = [line for line in lines if dedup_key(line) not in seen]
    if len(fresh) < len(lines):
        log.info(f"Skipped {len(lines) - len(fresh):,} tweets of {path} that are held out.")
    return fresh


def _cached_opinions(
    teacher: Model, name: str, groups: Sequence[list[Tweet]], device: str
) -> Opinions:
    """In pieces, so that a run that is stopped keeps most of them."""
    digest, size = model_digest(name), _TWEETS_PER_CACHE_FILE
    pieces = [group[at : at + size] for group in groups for at in range(0, len(group), size)]
    parts = []
    for piece in tqdm(pieces, f"Labelling with {name}", leave=False, delay=2, disable=None):
        key = digest, [(tweet.text, tweet.starts) for tweet in piece]
        parts.append(Opinions(**cached(key, partial(_opinions, teacher, piece, device))))
    return Opinions(*map(np.concatenate, zip(*parts, strict=True)))


def _opinions(teacher: Model, tweets: Sequence[Tweet], device: str) -> dict[str, np.ndarray]:
    shape = (len(tweets), len(teacher.card.labels), _SPANS_KEPT)
    found = Opinions(np.zeros(shape[:2], np.float32), *(np.zeros(shape, kind) for kind in "fBB"))
    inputs, predictor = teacher.featuriser(tweets), Predictor([teacher])
    cpu_bf16 = isinstance(teacher, TorchModel) and teacher.network.gains_from_cpu_bf16
    dtype = mixed_precision_type(device, cpu_bf16)

    def ask(rows: Ints) -> None:
        with torch.autocast(device, dtype, enabled=dtype is not None):
            labels, spans = teacher.logits(inputs.batch(rows))
        found.labels[rows] = softmax(labels)
        if spans is not None:
            table = torch.from_numpy(spans / teacher.card.temperature).flatten(2)
            scores, pairs = table.topk(kept := min(_SPANS_KEPT, table.shape[2]))
            found.spans[rows, :, :kept] = scores.softmax(2).numpy()
            # Places left over in a short tweet point at its first word, with no probability.
            words = np.divmod(pairs.numpy() * (found.spans[rows, :, :kept] > 0), spans.shape[-1])
            found.firsts[rows, :, :kept], found.lasts[rows, :, :kept] = words

    with threads(predictor.cores) as each:
        list(each(ask, predictor.batches(inputs.lengths)))
    return found._asdict()
