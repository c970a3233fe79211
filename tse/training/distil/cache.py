"""Asking a teacher can take longer than training, so its answers are kept."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from safetensors.numpy import load_file, save

from tse.files import atomic_write, cache_folder

Arrays = dict[str, np.ndarray]


def cached(key: object, compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` gives, which runs only if no job has run it, or is running it, for the key."""
    return load_file(_filled(key, compute, patience=-1))


def fill_cache(key: object, compute: Callable[[], Arrays]) -> None:
    """As `cached`, but without waiting for another job: there may be other work to do."""
    with suppress(Timeout):
        _filled(key, compute, patience=0)


def _filled(key: object, compute: Callable[[], Arrays], patience: float) -> Path:
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    path = cache_folder("teachers") / f"{name}.safetensors"
    with FileLock(path.with_suffix(".lock"), timeout=patience):
        if not path.exists():
            content = save(compute())
            with atomic_write(path) as draft:
                draft.write_bytes(content)
    return path
