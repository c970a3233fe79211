"""A run's config.yaml, as this release would have written it."""

from pathlib import Path
from typing import Any

import yaml

CONFIG_FILE = "config.yaml"
# Keys that older runs lack, with the value that those runs had in effect.
_ADDED_SINCE_FIRST_RELEASE = (
    ("loss", "span_smoothing", 0.0),
    ("trainer", "cuda_graphs", False),
    ("teacher", "augment", 0),
    ("callbacks", "keep", "best"),
)


def read_config(folder: Path) -> dict[str, Any]:
    saved = dict(yaml.safe_load((folder / CONFIG_FILE).read_bytes()))
    for section, name, value in _ADDED_SINCE_FIRST_RELEASE:
        saved.get(section, {}).setdefault(name, value)
    return saved
