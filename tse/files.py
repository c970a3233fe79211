"""Where tse keeps files, and writing them so that they appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("TSE_CACHE_DIR") or platformdirs.user_cache_dir("tse")) / name


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yield a path to fill, as a file or a folder, which becomes `target` if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, because a rename is only atomic within one file system.
    draft = target.with_name(f".part-{os.getpid()}-{target.name}")
    try:
        yield draft
        if draft.is_dir() and target.is_dir():
            shutil.rmtree(target)
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def discard_drafts(folder: Path) -> None:
    """Delete the unfinished files that a killed process left."""
    for draft in folder.glob(".part-*"):
        draft.unlink()
