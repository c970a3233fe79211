"""The competition's files: fetching them, and telling them from a user's own."""

import hashlib
import logging
from collections.abc import Iterable
from pathlib import Path

COMPETITION = "tweet-sentiment-extraction"
# Of the competition's train.csv and test.csv, and of the rows behind docs/results.md.
_DIGESTS = {
    "8b5b5593396f3f223926cab198256026",
    "2fd0dd89ee9095c2aa10c363ea53f3ed",
    "0a0d8bc51512833c4746d968b00c71cf",
}

log = logging.getLogger("tse")


def download() -> Path | None:
    """The folder in kagglehub's cache that has the files, or None if it can't get them."""
    import kagglehub
    from kagglehub.config import get_kaggle_credentials

    logging.getLogger("kagglehub").setLevel(logging.ERROR)
    try:
        if get_kaggle_credentials() is None:
            return None
        return Path(kagglehub.competition_download(COMPETITION))
    except Exception as error:  # kagglehub's errors share no other base
        log.warning(f"Kaggle didn't supply the data: {' '.join(str(error).split())}")
        return None


def is_public(texts: Iterable[str]) -> bool:
    """Whether these are exactly the competition's tweets. File and column names prove nothing."""
    return digest(texts) in _DIGESTS


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(texts)).encode()).hexdigest()[:32]
