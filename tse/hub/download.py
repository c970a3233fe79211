"""Fetching just the files that a model needs, into the Hub client's own cache."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import errors, snapshot_download
from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

from tse.errors import InputError
from tse.hub.classifier_card import (
    CONFIG_FILE,
    PYTORCH_WEIGHTS,
    SAFETENSORS,
    TOKENIZER_FILES,
    matching,
    read_config,
)
from tse.hub.names import HubName
from tse.inference import adapted
from tse.inference.card import CARD_FILE, ModelCard


def download(name: HubName) -> Path:
    """The folder of a tse model or a classifier. Without a network, an earlier download serves."""
    with _explained(name):
        root = _fetch(name, [CARD_FILE, CONFIG_FILE])
        _fetch_model(name._replace(revision=root.name), root)  # pinned, in case the branch moves
    return root


def _fetch_model(name: HubName, root: Path, prefix: str = "") -> None:
    """The rest of the model whose card or config is at `prefix` in the repository."""
    folder = root / prefix
    if (folder / CARD_FILE).is_file():
        card = ModelCard.load(folder)
        # Only what the card lists, as an earlier model's files may still lie there.
        _fetch(name, card.checksums or ["*"], prefix)
        if card.kind == adapted.KIND:
            prefix += f"{adapted.BASE}/"
            _fetch(name, [CARD_FILE, CONFIG_FILE], prefix)
            _fetch_model(name, root, prefix)
    elif (folder / CONFIG_FILE).is_file():
        read_config(folder, name.repo)  # refuses other kinds before a large download
        _fetch(name, [*TOKENIZER_FILES, *SAFETENSORS], prefix)
        if not matching(folder, SAFETENSORS):
            _fetch(name, PYTORCH_WEIGHTS, prefix)
    else:
        raise InputError(f"{name.repo} on the Hub is neither a tse model nor a classifier.")


def _fetch(name: HubName, patterns: Iterable[str], prefix: str = "") -> Path:
    allowed = [prefix + pattern for pattern in patterns]
    return Path(
        snapshot_download(
            name.repo, revision=name.revision, allow_patterns=allowed, tqdm_class=_SlowOnly
        )
    )


class _SlowOnly(tqdm):
    """A progress bar for a terminal, which a cached model never shows."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        options |= {"delay": 2, "leave": False, "disable": options.get("disable") or None}
        super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]


@contextmanager
def _explained(name: HubName) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except errors.RevisionNotFoundError:
        raise InputError(f"{name.repo} has no revision {name.revision} on the Hub.") from None
    except errors.RepositoryNotFoundError:
        raise InputError(
            f"{name} doesn't exist here, or on the Hub. If it is private or gated there, "
            "sign in with: hf auth login"
        ) from None
    except Exception as error:  # the client's HTTP library differs between its versions
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        raise InputError(
            f"{name} doesn't exist here, and can't be fetched from the Hub: {reason}"
        ) from error
