"""The competition's files: fetching them, and telling them from a user's own."""

import hashlib
import logging
import os
import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from tse.downloads import locked, with_retries, within
from tse.errors import InputError
from tse.files import atomic_write

COMPETITION = "tweet-sentiment-extraction"
# Of the competition's train.csv and test.csv, and of the rows behind docs/results.md.
_DIGESTS = {
    "8b5b5593396f3f223926cab198256026",
    "2fd0dd89ee9095c2aa10c363ea53f3ed",
    "0a0d8bc51512833c4746d968b00c71cf",
}
ATTEMPT_SECONDS = 30  # the archive is 1.4 MB


def download() -> Path | None:
    """The folder with the competition's files, or None if there is neither a copy nor a key.

    A copy that a Kaggle notebook has mounted, or that kagglehub has cached, needs no network.
    With a key, a download that fails is an error.
    """
    mount = Path(os.environ.get("KAGGLE_CACHE_MOUNT_FOLDER", "/kaggle/input"))
    for folder in (mount / "competitions" / COMPETITION, mount / COMPETITION):
        if (folder / "train.csv").is_file():
            return folder

    from kagglehub.cache import Cache
    from kagglehub.config import get_kaggle_credentials
    from kagglehub.handle import CompetitionHandle

    cache, handle = Cache(), CompetitionHandle(COMPETITION)
    folder = Path(cache.get_path(handle))
    if cache.load_from_cache(handle):
        return folder
    try:
        if get_kaggle_credentials() is None:
            return None
    except ValueError as error:
        raise InputError(f"{error}.") from error
    with locked(folder):
        if not cache.load_from_cache(handle):  # another job may have been first
            with_retries(partial(_fetch, folder), "Kaggle's data")
            cache.mark_as_complete(handle)
    return folder


def _fetch(folder: Path) -> None:
    import kagglehub

    logging.getLogger("kagglehub").setLevel(logging.ERROR)
    # Each attempt has its own folder, where one that was given up on can do no harm.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        fetch = partial(kagglehub.competition_download, COMPETITION, output_dir=scratch)
        fetched = within(ATTEMPT_SECONDS, fetch)
        with atomic_write(folder) as draft:
            shutil.copytree(fetched, draft, ignore=shutil.ignore_patterns(".*"))


def is_public(texts: Iterable[str]) -> bool:
    """Whether these are exactly the competition's tweets. File and column names prove nothing."""
    return digest(texts) in _DIGESTS


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(texts)).encode()).hexdigest()[:32]
