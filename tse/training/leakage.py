"""Earlier models, to learn or start from, which must not carry held-out rows into training."""

import base64
import hashlib
from collections.abc import Iterable

from tse.errors import InputError
from tse.inference.card import ModelCard
from tse.inference.model import Model
from tse.loading import open_model
from tse.models.runtime import TorchModel
from tse.text.duplicates import dedup_key
from tse.training.data.corpus import Corpus

_HASH_LETTERS = 8
# Any two sets of tweets share a few, such as "good morning".
_SHARE_BY_CHANCE = 0.01
_COUNT_BY_CHANCE = 2


def provenance(corpus: Corpus, ancestors: Iterable[ModelCard] = ()) -> dict[str, str]:
    """A card's `trained_on`: with a short hash of each labelled tweet that taught the model."""
    hashes = _hashes(corpus.train.text).union(*map(_hashes_on, ancestors))
    return corpus.fingerprint | {"tweets": "".join(sorted(hashes))}


def open_earlier_model(name: str, corpus: Corpus, device: str = "cpu") -> Model:
    model = open_model(name, device)
    if model.card.labels != corpus.labels:
        raise InputError(f"{name} has the labels {model.card.labels}, not {corpus.labels}.")
    beyond_ours = _hashes_on(model.card) - _hashes(corpus.train.text)
    for part, rows in (("validation", corpus.validation), ("test", corpus.test)):
        by_chance = max(_SHARE_BY_CHANCE * len(rows), min(_COUNT_BY_CHANCE, len(rows) - 1))
        if (seen := len(beyond_ours & _hashes(rows.text))) > by_chance:
            raise InputError(
                f"{name} was trained on this run's {part} tweets ({seen:,} of them). "
                "Use the same data and fold."
            )
    return model


def open_earlier_network(name: str, corpus: Corpus, device: str = "cpu") -> TorchModel:
    if not isinstance(model := open_earlier_model(name, corpus, device), TorchModel):
        raise InputError(f"{name} must be a network's run, not a baseline or an export.")
    return model


def _hashes(texts: Iterable[str]) -> set[str]:
    digests = (hashlib.sha256(dedup_key(text).encode()).digest() for text in texts)
    return {base64.b64encode(digest).decode()[:_HASH_LETTERS] for digest in digests}


def _hashes_on(card: ModelCard) -> set[str]:
    hashes = card.trained_on.get("tweets", "")
    return {hashes[at : at + _HASH_LETTERS] for at in range(0, len(hashes), _HASH_LETTERS)}
