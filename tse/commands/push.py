"""`tse push`: a model on the Hugging Face Hub, with a generated page."""

import json

from tse.errors import InputError
from tse.hub import classifier_card
from tse.hub.names import HubName
from tse.hub.readme import readme
from tse.hub.upload import model_files, upload
from tse.inference.card import models_digest
from tse.loading import find_model, read_card


def run(*, model: str, repository: str, public: bool) -> None:
    if not (name := HubName.parse(repository)):
        raise InputError(f"{repository} is not a repository's name, such as org/name.")
    folder = find_model(model)
    card = read_card(folder)
    if card.kind == classifier_card.KIND:
        raise InputError(f"{model} is not a tse model. Upload it with: hf upload")
    scores = folder.parent / "metrics.json"
    metrics = json.loads(scores.read_bytes()) if folder.name == "model" and scores.exists() else {}
    digest = models_digest([card])
    files = model_files(folder) | {"README.md": readme(name.repo, card, digest, metrics).encode()}
    pinned = upload(name, files, f"Push model {digest}", public=public)
    print(f"Pushed model {digest} {'publicly' if public else 'privately'}. Use it as: -m {pinned}")
