"""Putting a model's files on the Hub, in one commit."""

from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, errors

from tse.errors import InputError
from tse.hub.classifier_card import classifier_card
from tse.hub.names import HubName
from tse.inference import adapted
from tse.inference.card import CARD_FILE, ModelCard

Files = dict[str, Path | bytes]  # by their paths in the repository


def model_files(folder: Path, prefix: str = "") -> Files:
    """A model's card and the files that it lists, but nothing else that lies beside them."""
    if not (folder / CARD_FILE).is_file():
        return {prefix + name: folder / name for name in classifier_card(folder).checksums}
    card = ModelCard.load(folder).verified(folder)
    files: Files = {prefix + name: folder / Path(name).name for name in card.checksums}
    files[prefix + CARD_FILE] = card.to_json().encode()
    if card.kind == adapted.KIND:
        files |= model_files(folder / adapted.BASE, f"{prefix}{adapted.BASE}/")
    return files


def upload(name: HubName, files: Files, message: str, *, public: bool) -> HubName:
    """Commit `files`, and return the name at that commit. A revision in `name` becomes its tag."""
    api = HfApi()
    try:
        api.create_repo(name.repo, private=not public, exist_ok=True)
        _check_repository(api, name, public)
        operations = [CommitOperationAdd(path, content) for path, content in files.items()]
        commit = api.create_commit(name.repo, operations, commit_message=message).oid
        if name.revision:
            api.create_tag(name.repo, tag=name.revision, revision=commit)
    except InputError:
        raise
    except Exception as error:  # the client's HTTP library differs between its versions
        raise InputError(f"Can't push to {name.repo}: {_reason(error)}") from error
    return name._replace(revision=commit)


def _check_repository(api: HfApi, name: HubName, public: bool) -> None:
    is_public = not api.repo_info(name.repo).private
    if is_public and not public:
        raise InputError(f"{name.repo} is public. To publish the model there, add --public.")
    if public and not is_public:
        raise InputError(f"{name.repo} is private. Change that on the Hub, or drop --public.")
    if name.revision and api.revision_exists(name.repo, name.revision):
        raise InputError(f"{name} already exists. Choose a new tag, or give none.")


def _reason(error: Exception) -> str:
    if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403):
        return "sign in with a token that may write there: hf auth login"
    return str(error).strip().partition("\n")[0]
