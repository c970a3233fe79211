"""A run's config.yaml, as this release would have written it."""

from pathlib import Path
from typing import Any

import yaml

from tse.errors import InputError

CONFIG_FILE = "config.yaml"
CONFIG_VERSION = 2

# Version 1 recorded any key that it was given, but acted on only these.
_USED_IN_1 = {
    "optimizer": "batch_size lr prior_lr weight_decay warmup epochs min_steps",
    "loss": "label_weight span_smoothing adversarial",
    "teacher": "models tweets limit augment share",
    "callbacks": "keep monitor patience checkpoint_seconds",
    "logger": "name project entity tags mode upload_tweets",
    "run": "id name group split without_glove",
}
_KEPT_WHOLE = ("seed", "init", "model", "features", "data", "trainer")
# Keys that a run of version 1 may lack, with the value that it had in effect.
_IMPLIED_IN_1: dict[str, dict[str, Any]] = {
    "data": {"sources": [], "exclude": [], "skip_bad_rows": False},
    "loss": {"span_smoothing": 0.0},
    "trainer": {"cuda_graphs": False},
    "teacher": {"augment": 0},
    "callbacks": {"keep": "best"},
}


def read_config(folder: Path) -> dict[str, Any]:
    """The settings as plain data. Nothing in the file is resolved or imported."""
    saved = dict(yaml.safe_load((folder / CONFIG_FILE).read_bytes()))
    version = saved.get("run", {}).get("version", 1)
    if version > CONFIG_VERSION:
        raise InputError(f"{folder} was made by a later tse. Upgrade tse to open it.")
    for migrate in (_from_1,)[version - 1 :]:
        saved = migrate(saved)
    return saved


def _from_1(old: dict[str, Any]) -> dict[str, Any]:
    new = {key: value for key, value in old.items() if key in _KEPT_WHOLE}
    for section, used in _USED_IN_1.items():
        if section in old:
            new[section] = {key: each for key, each in old[section].items() if key in used.split()}
    for section, implied in _IMPLIED_IN_1.items():
        if section in new:
            new[section] = implied | new[section]
    if "features" in new:  # a baseline read none of these
        new = {key: new[key] for key in new if key not in ("optimizer", "loss", "teacher", "init")}
    if new.get("logger", {}).get("name", "wandb") != "wandb":
        new["logger"] = {"name": new["logger"]["name"]}
    if new.get("run", {}).pop("without_glove", False):
        new["run"]["found_glove"] = False
    return new
