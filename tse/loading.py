"""Opening saved models."""

from os import PathLike
from pathlib import Path

from tse.errors import InputError
from tse.inference import adapted
from tse.inference.answers import Skip
from tse.inference.card import ModelCard, model_folder
from tse.inference.model import Model
from tse.inference.predictor import Predictor

BUNDLED = Path(__file__).parent / "bundled"


def load(
    *models: str | PathLike[str],
    device: str = "cpu",
    cores: int | None = None,
    head: str | None = None,
    any_language: bool = False,
) -> Predictor:
    """A predictor from a run's or an export's folder, or else the bundled model.

    Several folders make an ensemble. `device` is for networks that are not exported. `cores` is
    by default all of them. `head` names the source whose convention the labels are to follow.
    `any_language` makes a model for English label posts in other languages too.
    """
    if cores is not None and cores < 1:
        raise InputError("cores must be at least 1.")
    opened = [open_model(model, device) for model in models or [BUNDLED]]
    skips = {Skip.PLACEHOLDER}
    if not any_language and all(model.card.language == "en" for model in opened):
        skips.add(Skip.OTHER_LANGUAGE)
    return Predictor(opened, cores, head=head, skips=skips)


def open_model(path: str | PathLike[str], device: str = "cpu") -> Model:
    """One model, importing only the runtime that it needs."""
    folder = model_folder(Path(path))
    try:
        card = ModelCard.load(folder).verified(folder)
        if card.kind == adapted.KIND:
            return adapted.AdaptedModel.load(
                folder, card, open_model(folder / adapted.BASE, device)
            )
        if card.runtime == "onnx":
            from tse.inference.exported import ExportedModel

            return ExportedModel.load(folder, card)
        if card.runtime == "sklearn":
            from tse.baselines.model import BaselineModel

            return BaselineModel.load(folder, card)
        from tse.models.runtime import TorchModel

        return TorchModel.load(folder, card, device)
    except InputError:
        raise
    except Exception as error:  # tokenizers reports a bad file as a bare Exception
        reason = str(error).partition("\n")[0]
        raise InputError(f"Can't load the model in {folder}: {reason}") from error
