"""Starting from a saved model, `init=`, on data that may have other labels and no spans."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tse.arrays import Floats
from tse.errors import InputError
from tse.export.restoring import restored
from tse.inference.card import ModelCard
from tse.inference.ensemble import Ensemble
from tse.inference.exported import ExportedModel
from tse.inference.prediction import label_signs
from tse.loading import open_model
from tse.models.base import Network
from tse.models.runtime import TORCH_FOLDER, TorchModel
from tse.text.decode import Candidates
from tse.training.config import TARGET, Config
from tse.training.data.corpus import Corpus
from tse.training.data.training_set import Targets, TrainingSet
from tse.training.leakage import check_unseen

_OTHER_LABELS_WEIGHT = 0.2


def open_start(
    config: Config, network: type[Network], typed_options: Mapping[str, Any], corpus: Corpus
) -> TorchModel | None:
    """The `init` model, if there is one. It must be a `network`, and have the `typed_options`."""
    if not (name := config.init):
        return None
    model, kind = open_model(name), config.model.options.get(TARGET, config.model.name)
    if model.card.runtime != "sklearn" and model.card.kind not in (kind, "adapted"):
        key = f"+model.{TARGET}" if "." in model.card.kind else "model"
        raise InputError(f"init={name} needs {key}={model.card.kind}.")
    start: object = model
    if (weights := Path(name).expanduser() / TORCH_FOLDER).is_dir():
        start = TorchModel.load(weights, ModelCard.load(weights).verified(weights), kind=network)
    elif isinstance(model, ExportedModel):
        start = restored(model)
    if not isinstance(start, TorchModel):
        raise InputError(f"init={name} must be a network's run, or an export of a conv_span.")
    for key, value in typed_options.items():
        if value != start.card.settings.get(key):
            raise InputError(f"model.{key} would have no effect: init={name} keeps its own.")
    check_unseen(start.card, name, corpus)
    return start


def refitted(start: TorchModel, corpus: Corpus) -> Network:
    """Its network, with outputs for the corpus's labels and heads.

    A new label starts as the old one that it matches, or else as their mean. A new head starts as
    the old one of its name, or else as the default.
    """
    card, old = start.card, start.network
    if (card.labels, card.heads) == (corpus.labels, corpus.heads):
        return old
    matches = matching_labels(corpus.labels, card.labels)
    each_old = torch.eye(len(card.labels))
    label_mix = torch.stack([each_old.mean(0) if at is None else each_old[at] for at in matches])
    head_mix = torch.tensor([card.head_weights(name) for name in corpus.heads or [""]])

    def built(labels: int, heads: int) -> Network:
        settings = {name: each for name, each in old.settings.items() if name != "heads"}
        settings |= {"labels": labels} | ({"heads": heads} if heads > 1 else {})
        return old.build(old.featuriser, **settings)

    # Which weights belong to labels, and to heads, shows in how their shapes grow.
    labels, heads = label_mix.shape[1], head_mix.shape[1]
    with torch.device("meta"):
        one_more_label = built(labels + 1, heads).state_dict()
        other_heads = built(labels, len(head_mix) if len(head_mix) != heads else 1).state_dict()
    weights = old.state_dict()
    for name, weight in weights.items():
        if grown := np.flatnonzero(np.not_equal(weight.shape, one_more_label[name].shape)).tolist():
            mix = head_mix if other_heads[name].shape != weight.shape else torch.ones(1, 1)
            blocks = weight.movedim(grown[0], 0).unflatten(0, (mix.shape[1], labels, -1))
            mixed = torch.einsum("gh,kl,hl...->gk...", mix, label_mix, blocks)
            weights[name] = mixed.flatten(0, 2).movedim(0, grown[0])
    network = built(len(label_mix), len(head_mix))
    network.load_state_dict(weights)
    return network


def matching_labels(labels: Sequence[str], old: Sequence[str]) -> list[int | None]:
    """For each label, the number of the old one with its name or, failing that, with its sign."""
    by_sign = {sign: at for at, sign in enumerate(label_signs(tuple(old))) if sign}
    signs = label_signs(tuple(labels))
    return [
        old.index(label) if label in old else by_sign.get(sign)
        for label, sign in zip(labels, signs, strict=True)
    ]


def with_own_spans(
    rows: TrainingSet, start: TorchModel, labels: Sequence[str], device: str
) -> TrainingSet:
    """The rows with the starting model's spans as targets, which training would else wear away.

    A label that matches none of the model's gets the spans of the one that it finds likeliest.
    """
    network = copy.deepcopy(start.network).to(device)
    teacher = Ensemble([TorchModel(replace(start.card, temperature=1.0), network)])
    matches = matching_labels(labels, start.card.labels)
    spans = Candidates.none(len(rows.windows), len(labels))
    for batch, logits in teacher.run(rows.windows):
        likeliest = teacher.label_probabilities(logits).argmax(1)
        for label, match in enumerate(matches):
            old = likeliest if match is None else np.full(len(batch), match)
            spans.put((batch, label), Candidates.of(teacher.span_probabilities(logits, old)))
    weights = _span_weights(rows.targets.labels.sum(1)) / spans.probabilities.sum(2)
    spans = spans._replace(probabilities=spans.probabilities * weights[..., None])
    return replace(rows, targets=Targets(rows.targets.labels, spans))


def _span_weights(labels: Floats) -> Floats:
    """From label targets [B, L]. Spans must also be found for labels that a post doesn't have."""
    weights = labels.clip(_OTHER_LABELS_WEIGHT)
    return weights / weights.sum(1, keepdims=True)  # type: ignore[no-any-return]
