"""Opening saved models."""

from os import PathLike
from pathlib import Path

from tse.errors import InputError
from tse.inference.card import ModelCard, model_folder
from tse.inference.predictor import Model, Predictor


def load(*models: str | PathLike[str], device: str = "cpu") -> Predictor:
    """A predictor from a run's or a model's folder. Several folders make an ensemble."""
    if not models:
        raise InputError("Name a model: a folder that `python -m tse.train` wrote.")
    return Predictor([open_model(model, device) for model in models])


def open_model(path: str | PathLike[str], device: str = "cpu") -> Model:
    """One model, importing only the runtime that it needs."""
    folder = model_folder(Path(path).expanduser())
    try:
        if ModelCard.load(folder).runtime == "sklearn":
            from tse.baselines.model import BaselineModel

            return BaselineModel.load(folder)
        from tse.models.runtime import TorchModel

        return TorchModel.load(folder, device)
    except InputError:
        raise
    except Exception as error:  # tokenizers reports a bad file as a bare Exception
        reason = str(error).partition("\n")[0]
        raise InputError(f"Can't load the model in {folder}: {reason}") from error
