"""Opening saved models."""

from os import PathLike
from pathlib import Path

from tse.errors import InputError
from tse.inference.card import ModelCard, model_folder
from tse.inference.predictor import Model, Predictor

BUNDLED = Path(__file__).parent / "bundled"


def load(*models: str | PathLike[str], device: str = "cpu", cores: int | None = None) -> Predictor:
    """A predictor from a run's or an export's folder, or else the bundled model.

    Several folders make an ensemble. `device` is for networks that are not exported; the
    others use that many `cores`, by default all.
    """
    if cores is not None and cores < 1:
        raise InputError("cores must be at least 1.")
    return Predictor([open_model(model, device) for model in models or [BUNDLED]], cores)


def open_model(path: str | PathLike[str], device: str = "cpu") -> Model:
    """One model, importing only the runtime that it needs."""
    folder = model_folder(Path(path))
    try:
        runtime = ModelCard.load(folder).runtime
        if runtime == "onnx":
            from tse.inference.exported import ExportedModel

            return ExportedModel.load(folder)
        if runtime == "sklearn":
            from tse.baselines.model import BaselineModel

            return BaselineModel.load(folder)
        from tse.models.runtime import TorchModel

        return TorchModel.load(folder, device)
    except InputError:
        raise
    except Exception as error:  # tokenizers reports a bad file as a bare Exception
        reason = str(error).partition("\n")[0]
        raise InputError(f"Can't load the model in {folder}: {reason}") from error
