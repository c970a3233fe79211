"""Asking a teacher can take longer than training, so its answers are kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from tse.files import atomic_write, cache_folder
from tse.inference.card import model_folder


def model_digest(name: str) -> str:
    digest = hashlib.sha256()
    for file in sorted(model_folder(Path(name)).iterdir()):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def cached(key: object, compute: Callable[[], dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    if not (path := cache_folder("teachers") / f"{name}.safetensors").exists():
        content = save(compute())
        with atomic_write(path) as draft:
            draft.write_bytes(content)
    return load_file(path)
