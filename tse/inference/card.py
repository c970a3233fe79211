"""The JSON file that says what a saved model is. It is data: reading it runs nothing."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from tse.errors import InputError
from tse.files import expanded

FORMAT_VERSION = 2
CARD_FILE = "model.json"


@dataclass(frozen=True)
class ModelCard:
    """Fields with defaults may be missing from a card of an earlier format."""

    kind: str  # as in `model=`
    labels: list[str]
    finds_spans: bool
    shifted: bool  # whether it learned from the competition's shifted labels
    trained_on: dict[str, str]  # digests of the data, its split and each training post
    settings: dict[str, Any]  # what its runtime needs to build it
    temperature: float = 1.0  # divides the span logits
    runtime: str = "torch"  # or onnx, or sklearn
    # Rounding magnifies the last digits that padding can change, so such a model is given none.
    rounds_activations: bool = False
    heads: list[str] = field(default_factory=list)  # one for each source, if it had several
    default_head: dict[str, float] = field(default_factory=dict)  # a weighted mean of their logits
    language: str | None = None  # "en" if posts in other languages are to get no label
    checksums: dict[str, str] = field(default_factory=dict)  # the SHA-256 of each of its files

    def save(self, folder: Path) -> None:
        """Write the card, with the checksums of the files that are already in the folder."""
        (folder / CARD_FILE).write_text(replace(self, checksums=_checksums(folder)).to_json())

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = json.loads((folder / CARD_FILE).read_bytes())
        if (version := fields.pop("format_version")) > FORMAT_VERSION:
            raise InputError(
                f"{folder} has format version {version}, and this tse reads up to "
                f"{FORMAT_VERSION}. Upgrade tse to open it."
            )
        return cls(**fields)

    def verified(self, folder: Path) -> Self:
        """The card, if the folder's files are the ones it was saved with. Format 1 can't say."""
        if not self.checksums:
            return replace(self, checksums=_checksums(folder))
        for name, expected in self.checksums.items():
            if checksum(folder / Path(name).name) != expected:
                raise InputError(
                    f"Can't load the model in {folder}: {name} is damaged or is another model's."
                )
        return self

    @property
    def digest(self) -> str:
        """Equal for copies of a loaded model, and different for any other."""
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()

    def head_weights(self, head: str | None = None) -> list[float]:
        """Each head's share in the logits of the named one or, if it has none such, its default."""
        if not self.heads:
            return [1.0]
        weights = {head: 1.0} if head in self.heads else self.default_head
        return [weights.get(name, 0) / sum(weights.values()) for name in self.heads]


def models_digest(cards: Iterable[ModelCard], head: str | None = None) -> str:
    """Twelve hexadecimal digits for these models together, with this head."""
    parts = [*(card.digest for card in cards), head or ""]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]


def model_folder(path: Path) -> Path:
    """The folder that holds a model's files, given either that folder or its run's."""
    path = expanded(path)
    for folder in (path, path / "model"):
        if (folder / CARD_FILE).is_file():
            return folder
    if (path / "checkpoints").is_dir():
        raise InputError(f"{path} is unfinished. Continue it: python -m tse.train resume={path}")
    raise InputError(f"There is no model in {path}." if path.exists() else f"{path} doesn't exist.")


def _checksums(folder: Path) -> dict[str, str]:
    files = sorted(each for each in folder.iterdir() if each.is_file())
    return {
        each.name: checksum(each) for each in files if each.name not in (CARD_FILE, "README.md")
    }


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
