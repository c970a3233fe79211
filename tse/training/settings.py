"""A job's settings as plain data: named for a new run, or read back to resume one."""

import copy
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from tse.errors import InputError
from tse.files import atomic_write, expanded
from tse.runs.config import CONFIG_FILE, read_config

# What may change when a run is resumed: how it runs, not what it learns from.
_RESUMABLE = ("trainer", "callbacks", "logger")
_PATH_KEYS = ("dir", "train", "test", "folds", "root", "sources", "exclude")
_WRITTEN = (CONFIG_FILE, "model", "checkpoints", "metrics.json", "predictions.csv", "history.json")
# Overrides that would only clutter a run's name.
_UNNAMED = ("run.", "logger", "callbacks.", "trainer.gpus", "trainer.enable_", "sweep", "teacher.")


def for_new_run(
    config: dict[str, Any], overrides: Sequence[str], sweep: str | None
) -> dict[str, Any]:
    """Add the run's W&B identity. Its name shows what sets the job apart within its group."""
    model, chosen = config["model"]["name"], config["run"]
    words = [model]
    for key, value in map(_split, overrides):
        is_input = key.removeprefix("data.") in _PATH_KEYS or key.endswith("_column")
        if key != "model" and not is_input and not key.startswith(_UNNAMED):
            words.append(f"{key.rpartition('.')[2]}={Path(value).name}")
    identity = {
        "id": uuid.uuid4().hex[:12],
        "name": chosen["name"] or " ".join(words),
        "group": chosen["group"] or sweep or model,
    }
    return config | {"run": identity}


def for_resumed_run(
    folder: Path, current: dict[str, Any], overrides: Sequence[str]
) -> dict[str, Any]:
    """The run's own settings. Nothing in its file is resolved or instantiated."""
    try:
        saved = read_config(folder)
    except (OSError, AttributeError, TypeError, ValueError, yaml.YAMLError) as error:
        raise InputError(
            f"resume={folder} is not a run: it has no readable {CONFIG_FILE}."
        ) from error
    for key, _ in map(_split, overrides):
        section, _, name = key.partition(".")
        if section in _RESUMABLE and name:
            saved[section][name] = current[section][name]
        elif section in _RESUMABLE:
            saved[section] = current[section]
        elif key != "resume":
            raise InputError(f"{key} can't change on resuming; only {', '.join(_RESUMABLE)} can.")
    return saved


def check_unused(folder: Path) -> None:
    if (folder / CONFIG_FILE).exists():
        raise InputError(f"{folder} already holds a run. Choose another, or use resume={folder}.")
    if taken := [name for name in _WRITTEN if (folder / name).exists()]:
        raise InputError(f"A run would replace {folder / taken[0]}. Choose another hydra.run.dir.")


def earlier_models(config: dict[str, Any]) -> list[Path]:
    """The saved models that the run starts from, learns from or takes its vectors from."""
    names = [config["init"], config["model"].get("vectors"), *_listed(config["teacher"]["models"])]
    return [path for name in names if name and (path := expanded(Path(str(name)))).is_dir()]


def save(config: dict[str, Any], folder: Path, split: str) -> None:
    """Write config.yaml, unless it shows that the run began on other tweets."""
    if config["run"].setdefault("split", split) != split:
        raise InputError(f"The data has changed since {folder} began, so it can't be resumed.")
    saved = copy.deepcopy(config)
    # Absolute, so that the run can be resumed from anywhere.
    for section, keys in ((saved["data"], _PATH_KEYS), (saved["model"], ("vectors", "backbone"))):
        section.update({key: _absolute(section[key]) for key in keys if key in section})
    if teacher := saved.get("teacher"):
        teacher["models"] = list(map(_absolute, _listed(teacher["models"])))
        teacher["tweets"], saved["init"] = _absolute(teacher["tweets"]), _absolute(saved["init"])
    with atomic_write(folder / CONFIG_FILE) as draft:
        draft.write_text(yaml.safe_dump(saved, sort_keys=False))


def _absolute(value: object) -> object:
    """If it names a file or a folder, as a hub model's name doesn't."""
    if isinstance(value, list):
        return list(map(_absolute, value))
    if isinstance(value, dict):  # a source
        return value | {"path": _absolute(value.get("path"))}
    path = expanded(Path(str(value)))
    return str(path.absolute()) if value and path.exists() else value


def _listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


def _split(override: str) -> tuple[str, str]:
    key, _, value = override.lstrip("+~").partition("=")
    return key, value
