"""The JSON file that says what a saved model is. It is data: reading it runs nothing."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from tse.errors import InputError
from tse.files import expanded

FORMAT_VERSION = 1
_FILE = "model.json"


@dataclass(frozen=True)
class ModelCard:
    kind: str  # as in `model=`
    labels: list[str]
    finds_spans: bool
    shifted: bool  # whether it learned from the competition's displaced labels
    trained_on: dict[str, str]  # digests of the data, its split and each training tweet
    settings: dict[str, Any]  # what its runtime needs to build it
    temperature: float = 1.0  # divides the span logits
    runtime: str = "torch"  # or onnx, or sklearn
    # Rounding magnifies the last digits that padding can change, so such a model is given none.
    rounds_activations: bool = False

    def save(self, folder: Path) -> None:
        fields = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / _FILE).write_text(json.dumps(fields, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = json.loads((folder / _FILE).read_bytes())
        if (version := fields.pop("format_version")) > FORMAT_VERSION:
            raise InputError(
                f"{folder} has format version {version}, and this tse reads up to "
                f"{FORMAT_VERSION}. Upgrade tse to open it."
            )
        return cls(**fields)


def model_folder(path: Path) -> Path:
    """The folder that holds a model's files, given either that folder or its run's."""
    path = expanded(path)
    for folder in (path, path / "model"):
        if (folder / _FILE).is_file():
            return folder
    if (path / "checkpoints").is_dir():
        raise InputError(f"{path} is unfinished. Continue it: python -m tse.train resume={path}")
    raise InputError(f"There is no model in {path}." if path.exists() else f"{path} doesn't exist.")
