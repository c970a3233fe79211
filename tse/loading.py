"""Opening saved models."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from tse.errors import InputError
from tse.extras import naming_extras
from tse.files import expanded
from tse.hub import classifier_card
from tse.hub.names import hub_name
from tse.inference import adapted
from tse.inference.answers import Skip
from tse.inference.card import ModelCard, model_folder
from tse.inference.model import Model
from tse.inference.predictor import Predictor

BUNDLED = Path(__file__).parent / "bundled"

ModelName = str | PathLike[str]


def load(
    *models: ModelName,
    revision: str | None = None,
    device: str = "cpu",
    cores: int | None = None,
    head: str | None = None,
    any_language: bool = False,
) -> Predictor:
    """A predictor from a model's folder or Hub repository ("org/name"), or else the bundled model.

    Several models make an ensemble, in which "bundled" names that one. `revision` is a branch, a
    tag or a commit on the Hub.

    `device` is for networks that are not exported. `cores` is
    by default all of them. `head` names the source whose convention the labels are to follow.
    `any_language` makes a model for English label posts in other languages too.
    """
    if cores is not None and cores < 1:
        raise InputError("cores must be at least 1.")
    if revision is not None:
        models = (_at_revision(models, revision),)
    opened = [open_model(model, device) for model in models or [BUNDLED]]
    skips = {Skip.PLACEHOLDER}
    if not any_language and all(model.card.language == "en" for model in opened):
        skips.add(Skip.OTHER_LANGUAGE)
    return Predictor(opened, cores, head=head, skips=skips)


def open_model(model: ModelName, device: str = "cpu") -> Model:
    """One model, importing only the runtime that it needs."""
    folder = find_model(model)
    card = read_card(folder)
    with _reading(folder):
        if card.kind == adapted.KIND:
            base = open_model(folder / adapted.BASE, device)
            return adapted.AdaptedModel.load(folder, card, base)
        if card.kind == classifier_card.KIND:
            from tse.hub.classifier import Classifier

            return Classifier.load(folder, card, device)
        if card.runtime == "onnx":
            from tse.inference.exported import ExportedModel

            return ExportedModel.load(folder, card)
        if card.runtime == "sklearn":
            from tse.baselines.model import BaselineModel

            return BaselineModel.load(folder, card)
        from tse.models.runtime import TorchModel

        return TorchModel.load(folder, card, device)


def find_model(model: ModelName) -> Path:
    """The folder that holds a model's files, which are downloaded if it is on the Hub."""
    if name := hub_name(model):
        with naming_extras():
            from tse.hub.download import download

        return download(name)
    path = expanded(Path(model))
    if model == "bundled" and not path.exists():
        return BUNDLED
    return path if classifier_card.is_classifier(path) else model_folder(path)


def read_card(folder: Path) -> ModelCard:
    """The card of the model in a folder that `find_model` gave, checked against its files."""
    with _reading(folder):
        if classifier_card.is_classifier(folder):
            return classifier_card.classifier_card(folder)
        return ModelCard.load(folder).verified(folder)


def _at_revision(models: Sequence[ModelName], revision: str) -> str:
    names = list(filter(None, map(hub_name, models)))
    if len(models) != 1 or not names or names[0].revision not in (None, revision):
        raise InputError("revision is for one Hub model, named as org/name. Or use org/name@REV.")
    return f"hf://{names[0].repo}@{revision}"


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        with naming_extras():
            yield
    except InputError:
        raise
    except Exception as error:  # tokenizers reports a bad file as a bare Exception
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"Can't load the model in {folder}: {reason}") from error
