"""Earlier models, to learn or start from, which must not carry held-out rows into training."""

from collections.abc import Iterable

from tse.errors import InputError
from tse.inference.card import ModelCard
from tse.inference.model import Model
from tse.inference.provenance import count_seen, training_record
from tse.loading import open_model
from tse.models.runtime import TorchModel
from tse.training.data.corpus import Corpus


def provenance(corpus: Corpus, ancestors: Iterable[ModelCard] = ()) -> dict[str, str]:
    """A card's `trained_on`: with a short hash of each labelled post that taught the model."""
    return corpus.fingerprint | training_record(corpus.train.text, ancestors)


def open_earlier_model(name: str, corpus: Corpus, device: str = "cpu") -> Model:
    model = open_model(name, device)
    if model.card.labels != corpus.labels:
        raise InputError(f"{name} has the labels {model.card.labels}, not {corpus.labels}.")
    for part, rows in (("validation", corpus.validation), ("test", corpus.test)):
        if seen := count_seen(list(rows.text), model.card, besides=corpus.train.text):
            raise InputError(
                f"{name} was trained on this run's {part} tweets ({seen:,} of them). "
                "Use the same data and fold."
            )
    return model


def open_earlier_network(name: str, corpus: Corpus, device: str = "cpu") -> TorchModel:
    if not isinstance(model := open_earlier_model(name, corpus, device), TorchModel):
        raise InputError(f"{name} must be a network's run, not a baseline or an export.")
    return model
