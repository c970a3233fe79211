"""Where tse keeps files, and writing them so that they appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tse.errors import InputError


def cache_folder(name: str) -> Path:
    import platformdirs

    return Path(os.environ.get("TSE_CACHE_DIR") or platformdirs.user_cache_dir("tse")) / name


def expanded(path: Path) -> Path:
    """`Path.expanduser` would fail on a name such as Excel's ~$tweets.xlsx."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """Yield a path to fill, as a file or a folder, which becomes `target` if the block succeeds."""
    target = expanded(target)
    if target.exists() and not (target.is_file() or target.is_dir()):  # such as /dev/stdout
        yield target
        return
    place = target.resolve() if target.is_file() else target  # a link stays a link
    # Beside the target, because a rename is only atomic within one file system.
    draft = place.with_name(f".part-{os.getpid()}-{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if draft.is_dir() and target.is_dir():
            shutil.rmtree(target)
        elif target.is_file():
            shutil.copymode(target, draft)  # a private file stays private
        draft.replace(place)
    except OSError as error:
        raise InputError(f"Can't write {target}: {error.strerror or error}.") from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()


def discard_drafts(folder: Path) -> None:
    """Delete the unfinished files that a killed process left."""
    for draft in folder.glob(".part-*"):
        draft.unlink()
