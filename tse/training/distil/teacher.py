"""Distillation: earlier models' probabilities as targets, on labelled and unlabelled posts."""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import compress, pairwise

import numpy as np
import torch
from tqdm.auto import tqdm

from tse.arrays import Floats, Ints
from tse.errors import InputError
from tse.inference.ensemble import Ensemble
from tse.inference.predictor import Predictor
from tse.models.runtime import TorchModel
from tse.text.decode import CANDIDATES, Candidates
from tse.text.duplicates import dedup_key, dedup_keys
from tse.text.labels import NEUTRAL
from tse.text.posts import Posts
from tse.training.data.corpus import Corpus
from tse.training.data.sources import read_texts
from tse.training.data.training_set import Targets, TrainingSet
from tse.training.devices.hardware import mixed_precision_type
from tse.training.distil.augment import augmented
from tse.training.distil.cache import Arrays, cached, fill_cache
from tse.training.leakage import open_earlier_models

_WINDOWS_PER_CACHE_FILE = {"cpu": 4096, "cuda": 32_768}
_LEAST_SPAN_WEIGHT = 0.05  # spans must also be found for labels that a model doubts

log = logging.getLogger("tse")


def taught_set(
    labelled: TrainingSet,
    corpus: Corpus,
    device: str,
    *,
    models: str | Sequence[str],
    tweets: str | Sequence[str] | None,
    limit: int | Sequence[int | None] | None,
    augment: int,
    share: float,
) -> TrainingSet:
    """The labelled rows, with the teachers' targets mixed into theirs, and then unlabelled posts.

    The keywords are the `teacher.*` settings.
    """
    names = [models] if isinstance(models, str) else models
    limits = limit if isinstance(limit, Sequence) else [limit] * len(names)
    if len(limits) != len(names):
        raise InputError("teacher.limit must be one number, or one for each of teacher.models.")
    unlabelled = _unlabelled_posts(unlabelled_texts(tweets, corpus), corpus, augment)
    reaches = [len(unlabelled) if each is None else min(each, len(unlabelled)) for each in limits]
    unlabelled, owners = unlabelled.windows(np.arange(max(reaches)))
    windows = Posts.joined([labelled.windows, unlabelled])
    ends = len(labelled.windows) + owners.searchsorted(reaches)

    teachers, parts = open_earlier_models(names, corpus, device), []
    if not share:  # they have no say in the labelled rows, so needn't spend time on them
        parts.append({"labels": labelled.targets.labels, **labelled.targets.spans._asdict()})
    for start, end in pairwise(np.unique([0 if share else len(labelled.windows), *ends])):
        present = Predictor([each for each, own in zip(teachers, ends, strict=True) if own >= end])
        parts += _teachers_answers(present, windows, np.arange(start, end), corpus.heads, device)
    labels, *spans = (
        np.concatenate([part[name] for part in parts]) for name in ("labels", *Candidates._fields)
    )
    targets = Targets(labels, Candidates(*spans))
    if share:
        _mix_in(targets, labelled.targets, 1 - share)
    return TrainingSet(windows, targets, np.append(labelled.repeats, np.ones(len(unlabelled))))


def unlabelled_texts(paths: str | Sequence[str] | None, corpus: Corpus) -> list[str]:
    """The files' distinct posts, less any that the corpus holds out."""
    texts = list(dict.fromkeys(read_texts(paths)))
    unseen = [text for text in texts if dedup_key(text) not in corpus.held_out]
    if len(unseen) < len(texts):
        log.info(f"Skipped {len(texts) - len(unseen):,} unlabelled posts that are held out.")
    return unseen


def _unlabelled_posts(texts: list[str], corpus: Corpus, augment: int) -> Posts:
    """The texts, and then that many made-up ones."""
    if not augment:
        return Posts.cut(texts)
    neutral = corpus.train.text[corpus.train.sentiment == NEUTRAL]
    weights = np.concatenate([corpus.train.repeats, np.ones(len(texts))])
    made_up = augmented([*corpus.train.text, *texts], weights, list(neutral), augment)
    posts = Posts.cut([*texts, *made_up])
    # A made-up post may happen to equal one that is held out.
    return posts.take(np.flatnonzero([key not in corpus.held_out for key in dedup_keys(posts)]))


def _teachers_answers(
    teachers: Predictor, windows: Posts, rows: Ints, heads: Sequence[str], device: str
) -> list[Arrays]:
    """Cached in pieces, so that a stopped run keeps most of them and parallel jobs share them."""
    size = _WINDOWS_PER_CACHE_FILE[device]
    jobs = []
    for some in np.split(rows, range(size, len(rows), size)):
        piece = windows.take(some).compacted()
        key = teachers.digest, heads, piece.texts, piece.starts[piece.words.offsets].tolist()
        jobs.append((key, partial(_ask, piece=piece, heads=heads, device=device)))

    filled = teachers.workers.map(_fill, jobs)
    list(tqdm(filled, "Asking the teachers", len(jobs), leave=False, delay=2, disable=None))
    return [cached(key, partial(ask, teachers.ensemble)) for key, ask in jobs]


def _fill(ensemble: Ensemble, key: object, ask: partial[Arrays]) -> None:
    fill_cache(key, partial(ask, ensemble))


def _ask(ensemble: Ensemble, *, piece: Posts, heads: Sequence[str], device: str) -> Arrays:
    """The fields of `Targets`.

    A teacher with one head teaches only the first. One with several teaches each head by its own
    of that name, or else by its default.
    """
    names, count = heads or [""], len(ensemble.labels)
    labels = np.zeros((len(piece), len(names), count), np.float32)
    spans = Candidates.none(len(piece), count)
    knowing = [
        [number == 0 or bool(model.card.heads) for model in ensemble.models]
        for number in range(len(names))
    ]
    cpu_bf16 = any(
        isinstance(model, TorchModel) and model.network.gains_from_cpu_bf16
        for model in ensemble.models
    )
    dtype = mixed_precision_type(device, cpu_bf16)
    with torch.autocast(device, dtype, enabled=dtype is not None):
        for rows, logits in ensemble.run(piece):
            for number, (name, knows) in enumerate(zip(names, knowing, strict=True)):
                if members := list(compress(ensemble.models, knows)):
                    theirs = list(compress(logits, knows))
                    labels[rows, number] = Ensemble(members).label_probabilities(theirs, name)
            for label in range(count if ensemble.finds_spans else 0):
                table = ensemble.span_probabilities(logits, np.full(len(rows), label))
                spans.put((rows, label), Candidates.of(table))
    weights = _normalised(_normalised(labels.sum(1), 1).clip(_LEAST_SPAN_WEIGHT), 1)[..., None]
    spans = spans._replace(probabilities=weights * _normalised(spans.probabilities, 2))
    return {"labels": labels / len(names), **spans._asdict()}


def _mix_in(targets: Targets, truth: Targets, share: float) -> None:
    """Give the true targets of the first rows their `share`, wherever they are known."""
    rows = slice(len(truth.labels))
    own_head = truth.labels.sum(2, keepdims=True)
    taught = targets.labels[rows]
    own_share = np.where(taught.any(2, keepdims=True), share, 1)  # a head may have no teacher
    taught += own_share * (truth.labels / taught.shape[1] - own_head * taught)

    theirs = targets.spans.take(rows)
    # Even with no share, a true span stands where the teachers give none.
    true = truth.spans._replace(probabilities=max(share, 1e-6) * truth.spans.probabilities)
    theirs = theirs._replace(probabilities=(1 - share) * theirs.probabilities)
    both = [np.concatenate(pair, 2) for pair in zip(true, theirs, strict=True)]
    heaviest = np.argsort(-both[2], 2, kind="stable")[..., :CANDIDATES]
    kept: list[np.ndarray] = [np.take_along_axis(each, heaviest, 2) for each in both]
    firsts, lasts, weights = kept
    # Whichever of the label and the teachers marked a span, the target sums to one.
    targets.spans.put(rows, Candidates(firsts, lasts, _normalised(weights, (1, 2))))


def _normalised(weights: Floats, axes: int | tuple[int, ...]) -> Floats:
    return weights / weights.sum(axes, keepdims=True).clip(1e-9)  # type: ignore[no-any-return]
