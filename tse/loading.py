"""Opening saved models."""

from os import PathLike
from pathlib import Path

from tse.errors import InputError
from tse.inference.card import model_folder
from tse.inference.predictor import Model, Predictor


def load(*models: str | PathLike[str], device: str = "cpu") -> Predictor:
    """A predictor from a run's or a model's folder. Several folders make an ensemble."""
    if not models:
        raise InputError("Name a model: a folder that `python -m tse.train` wrote.")
    folders = [model_folder(Path(model).expanduser()) for model in models]
    return Predictor([_open(folder, device) for folder in folders])


def _open(folder: Path, device: str) -> Model:
    from tse.models.runtime import TorchModel

    try:
        return TorchModel.load(folder, device)
    except InputError:
        raise
    except Exception as error:  # tokenizers reports a bad file as a bare Exception
        reason = str(error).partition("\n")[0]
        raise InputError(f"Can't load the model in {folder}: {reason}") from error
