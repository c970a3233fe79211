"""Earlier models, to learn or start from, which must not carry held-out rows into training."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from tse.errors import InputError
from tse.files import expanded
from tse.inference.card import ModelCard
from tse.inference.model import Model
from tse.inference.provenance import count_seen, training_record
from tse.loading import find_model, open_model, read_card
from tse.models.runtime import TorchModel
from tse.training.config import Config
from tse.training.data.corpus import Corpus


def provenance(corpus: Corpus, ancestors: Iterable[ModelCard] = ()) -> dict[str, str]:
    """A card's `trained_on`: with a short hash of each labelled post that taught the model."""
    return corpus.fingerprint | training_record(corpus.train.text, ancestors)


def vectors_run(config: Config) -> str | None:
    """`model.vectors`, if it names a run and not a file of vectors."""
    source = config.model.options.get("vectors")
    return str(source) if source and expanded(Path(str(source))).is_dir() else None


def earlier_cards(config: Config) -> list[ModelCard]:
    """Of the saved models that a run starts from, learns from or takes its vectors from."""
    names = {config.init, vectors_run(config), *config.teacher.models}
    return [read_card(find_model(name)) for name in names if name]


def open_earlier_models(names: Sequence[str], corpus: Corpus, device: str = "cpu") -> list[Model]:
    """One must have the data's labels. The rest may lack some, if an `Ensemble` allows it."""
    models = [open_model(name, device) for name in names]
    has_whole = any(model.card.labels == corpus.labels for model in models)
    for name, model in zip(names, models, strict=True):
        if not has_whole or not set(model.card.labels) <= set(corpus.labels):
            raise InputError(f"{name} has the labels {model.card.labels}, not {corpus.labels}.")
        check_unseen(model.card, name, corpus)
    return models


def check_unseen(card: ModelCard, name: str, corpus: Corpus) -> None:
    """Refuse a model that was trained on more of the held-out posts than chance explains."""
    for part, rows in (("validation", corpus.validation), ("test", corpus.test)):
        if seen := count_seen(list(rows.text), card, besides=corpus.train.text):
            raise InputError(
                f"{name} was trained on this run's {part} tweets ({seen:,} of them). "
                "Use the same data and fold."
            )
    for path, texts in corpus.excluded.items():
        if seen := count_seen(texts, card):
            raise InputError(
                f"{name} was trained on {seen:,} posts of {path}, which is excluded. "
                "Train it with the same data.exclude."
            )


def open_earlier_network(name: str, corpus: Corpus, device: str = "cpu") -> TorchModel:
    [model] = open_earlier_models([name], corpus, device)
    if not isinstance(model, TorchModel):
        raise InputError(f"{name} must be a network's run, not a baseline or an export.")
    return model
