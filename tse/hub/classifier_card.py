"""Describing a Transformers sequence classifier as a tse model, from its folder alone."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tse.errors import InputError
from tse.inference.card import CARD_FILE, ModelCard, checksum
from tse.text.labels import MAX_LABELS, clean_label

KIND = "transformers"
CONFIG_FILE = "config.json"
SAFETENSORS = ["model*.safetensors", "model.safetensors.index.json"]
PYTORCH_WEIGHTS = ["pytorch_model*.bin", "pytorch_model.bin.index.json"]  # read as tensors only
TOKENIZER_FILES = [
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.json", "vocab.txt", "merges.txt", "bpe.codes"),
    *("sentencepiece.bpe.model", "spiece.model", "spm.model", "tokenizer.model"),
]

_FULL_NAMES = {"neg": "negative", "neu": "neutral", "pos": "positive"}
_USUAL_ORDER = {2: ["negative", "positive"], 3: ["negative", "neutral", "positive"]}
_ABOUT_SENTIMENT = re.compile(r"sentiment|polarity|imdb|sst-?2", re.IGNORECASE)


def is_classifier(folder: Path) -> bool:
    """Whether the folder has a Transformers model. `read_config` refuses the other kinds."""
    weights = matching(folder, [*SAFETENSORS, *PYTORCH_WEIGHTS])
    return bool(weights) and (folder / CONFIG_FILE).is_file() and not (folder / CARD_FILE).exists()


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


def read_config(folder: Path, name: object) -> dict[str, Any]:
    """The config, if the model chooses one label for a text. Messages call the model `name`."""
    config: dict[str, Any] = json.loads((folder / CONFIG_FILE).read_bytes())
    kinds = config.get("architectures") or []
    if not any(kind.endswith("ForSequenceClassification") for kind in kinds):
        raise InputError(f"{name} is not a sequence classifier. Train on it as model.backbone.")
    chooses_one = config.get("problem_type") in (None, "single_label_classification")
    if not chooses_one or not 2 <= _label_count(config) <= MAX_LABELS:
        raise InputError(f"{name} doesn't choose one of 2 to {MAX_LABELS} labels.")
    # Quantisers, too, may fetch kernels.
    if "auto_map" in config or "quantization_config" in config:
        raise InputError(f"{name} needs code of its own, which tse never runs.")
    return config


def classifier_card(folder: Path) -> ModelCard:
    """A card with sorted labels, like any other. `settings["outputs"]` has the network's order."""
    config = read_config(folder, folder)
    outputs, is_assumed = _label_names(config, folder)
    if len(set(outputs)) < len(outputs):
        raise InputError(f"{folder} has two labels with the same name.")
    weights = matching(folder, SAFETENSORS) or matching(folder, PYTORCH_WEIGHTS)
    files = [*weights, *matching(folder, [CONFIG_FILE, *TOKENIZER_FILES])]
    return ModelCard(
        kind=KIND,
        labels=sorted(outputs),
        finds_spans=False,
        shifted=False,
        trained_on={},
        settings={"outputs": outputs, "labels_assumed": is_assumed},
        checksums={file.name: checksum(file) for file in files},
    )


def _label_count(config: dict[str, Any]) -> int:
    return len(config.get("id2label", ())) or int(config.get("num_labels", 2))


def _label_names(config: dict[str, Any], folder: Path) -> tuple[list[str], bool]:
    """The labels in its outputs' order, and whether they are assumed from the model's name."""
    unnamed = [f"label_{number}" for number in range(_label_count(config))]
    given = config.get("id2label", {})
    names = [clean_label(given.get(str(number), name)) for number, name in enumerate(unnamed)]
    # In the Hub's cache, a folder is models--ORG--NAME/snapshots/COMMIT.
    name = folder.parent.parent.name if folder.parent.name == "snapshots" else folder.name
    if names == unnamed and len(names) in _USUAL_ORDER and _ABOUT_SENTIMENT.search(name):
        return _USUAL_ORDER[len(names)], True
    return [_FULL_NAMES.get(name, name) for name in names], False
