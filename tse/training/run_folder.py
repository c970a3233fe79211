"""A run's config.yaml: written when the run begins, and read back to resume it."""

import glob
import shlex
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import reduce
from pathlib import Path
from typing import Any, Self

import yaml

from tse.errors import InputError
from tse.files import atomic_write, expanded
from tse.runs.config import CONFIG_FILE, CONFIG_VERSION, read_config
from tse.training.checks import parse
from tse.training.compose import split_override
from tse.training.config import DEFAULT_VECTORS, TARGET, Config
from tse.training.errors import TrainingFailed

# What may change when a run is resumed: how it runs, not what it learns from.
_RESUMABLE = ("trainer", "callbacks", "logger")
_DATA_PATHS = ("dir", "train", "val", "test", "folds", "root", "sources", "exclude")
_PATHS = {"data": _DATA_PATHS, "model": ("vectors", "backbone"), "teacher": ("models", "tweets")}
_WRITTEN = ("model", "network", "checkpoints", "metrics.json", "predictions.csv", "history.json")
# Overrides that would only clutter a run's name.
_UNNAMED = ("run.", "logger", "callbacks.", "trainer.gpus", "trainer.enable_", "sweep", "teacher.")


@dataclass(frozen=True)
class RunRecord:
    """What a run settles when it begins, and keeps when it is resumed."""

    id: str
    name: str
    group: str
    split: str | None = None  # the digest of its training and validation rows
    found_glove: bool | None = None  # None unless it looked for the default vectors

    @classmethod
    def new(cls, config: Config, overrides: Sequence[str], sweep: str | None) -> Self:
        """The name shows what sets the job apart within its group."""
        words = [config.model.name]
        for key, value in map(split_override, overrides):
            is_input = key.removeprefix("data.") in _DATA_PATHS or key.endswith("_column")
            if key != "model" and not is_input and not key.startswith(_UNNAMED):
                setting = key.removesuffix(f".{TARGET}").rpartition(".")[2]
                words.append(f"{setting}={Path(value).name}")
        name, group = config.run.name or " ".join(words), config.run.group or sweep or words[0]
        return cls(uuid.uuid4().hex[:12], name, group)


def check_vacant(folder: Path) -> None:
    if (folder / CONFIG_FILE).exists():
        raise InputError(f"{folder} already holds a run. Choose another, or use resume={folder}.")
    if taken := [name for name in _WRITTEN if (folder / name).exists()]:
        raise InputError(f"A run would replace {folder / taken[0]}. Choose another hydra.run.dir.")


@contextmanager
def undone_if_refused(folder: Path) -> Iterator[None]:
    """Remove the files of a run that the block begins, if it is refused before it trains."""
    before = set(folder.glob("*"))
    try:
        yield
    except InputError as error:
        has_begun = any((folder / name).exists() for name in _WRITTEN)
        if not (has_begun or isinstance(error, TrainingFailed)):
            for path in set(folder.glob("*")) - before:
                if path.name in (CONFIG_FILE, "logs", "wandb") or path.match(".job-*"):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise


def save_run(config: Config, record: RunRecord, folder: Path) -> None:
    """Write config.yaml, with absolute paths so that the run can be resumed from anywhere."""
    saved = _with_absolute_paths(config.as_dict())
    if record.found_glove:
        saved["model"]["vectors"] = DEFAULT_VECTORS  # so that resuming insists on them
    saved["run"] = {"version": CONFIG_VERSION, **asdict(record)}
    with atomic_write(folder / CONFIG_FILE) as draft:
        draft.write_text(yaml.safe_dump(saved, sort_keys=False))


def load_run(
    folder: Path, current: Mapping[str, Any], overrides: Sequence[str]
) -> tuple[Config, RunRecord]:
    """The run's own settings, with the changes that `overrides` made to the `current` ones.

    A run may come from anyone, so each `_target_` in its file must also be among the current ones.
    """
    try:
        saved = read_config(folder)
        record = RunRecord(**{k: each for k, each in saved.pop("run").items() if k != "version"})
    except InputError:
        raise
    except (OSError, AttributeError, KeyError, TypeError, ValueError, yaml.YAMLError) as error:
        raise InputError(
            f"resume={folder} is not a run: it has no readable {CONFIG_FILE}."
        ) from error

    current = _with_absolute_paths(current)
    for key, _ in map(split_override, overrides):
        *sections, name = path = key.split(".")
        if path[0] in _RESUMABLE:
            reduce(_subsection, sections, saved)[name] = _at(current, path)
        elif key != "resume" and not _is_restated(path, saved, current):
            raise InputError(f"{key} can't change on resuming; only {', '.join(_RESUMABLE)} can.")
    if set(_targets(saved)) - set(_targets(current)):
        raise InputError(
            f"{folder} names code to run, which tse imports only when you name it too. If you "
            f"trust it: {resume_command(folder, saved)}"
        )
    if "${" in str(saved):  # Hydra would fill it in, as from the environment
        raise InputError(f"{folder / CONFIG_FILE} holds a ${{reference}}, which no run writes.")
    return parse(saved), record


def resume_command(folder: Path, settings: Mapping[str, Any]) -> str:
    overrides = [f"+{key}={target}" for key, target in _targets(settings)]
    return shlex.join(["python", "-m", "tse.train", f"resume={folder}", *overrides])


def _targets(node: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each `_target_` at any depth, under its dotted key. A list's items are numbered."""
    if isinstance(node, Mapping | list):
        for name, value in node.items() if isinstance(node, Mapping) else enumerate(node):
            if name == TARGET:
                yield f"{prefix}{name}", str(value)
            yield from _targets(value, f"{prefix}{name}.")


def _is_restated(path: list[str], saved: Mapping[str, Any], current: Mapping[str, Any]) -> bool:
    """Whether a key has the value that it had. For a group such as `model=`, its name counts."""
    path = [*path, "name"] if path in (["model"], ["features"]) else path
    return path[0] in saved and _at(saved, path) == _at(current, path)


def _at(settings: Any, path: Sequence[str]) -> Any:
    for name in path:
        settings = settings.get(name) if isinstance(settings, Mapping) else None
    return settings


def _subsection(settings: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(settings.get(name), dict):
        settings[name] = {}
    return settings[name]  # type: ignore[no-any-return]


def _with_absolute_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
    changed = {
        section: {
            key: _absolute(value) if key in keys else value
            for key, value in settings[section].items()
        }
        for section, keys in _PATHS.items()
        if section in settings
    }
    if "init" in settings:
        changed["init"] = _absolute(settings["init"])
    return {**settings, **changed}


def _absolute(value: Any) -> Any:
    """If it names files or a folder, as a name on the Hub doesn't."""
    if isinstance(value, list):
        return list(map(_absolute, value))
    if isinstance(value, dict):  # a source
        return value | {"path": _absolute(value.get("path"))}
    if not value:
        return value
    path = expanded(Path(str(value)))
    # A dataset's folder may have ":split" after it, and a glob is known by its matches.
    is_local = Path(str(path).partition(":")[0]).exists() or glob.glob(str(path))  # noqa: PTH207
    return str(path.absolute()) if is_local else value
