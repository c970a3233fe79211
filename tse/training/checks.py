"""Turning plain settings into a `Config`, and naming any that is unknown, invalid or unused."""

import difflib
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from pydantic import ValidationError

from tse.errors import InputError
from tse.training.config import (
    LOGGERS,
    NETWORK_KEYS,
    TARGET,
    Callbacks,
    Config,
    Data,
    Loss,
    Run,
    Source,
    Teacher,
    Trainer,
)

_CLOSED: dict[str, type[Any]] = {"": Config, "data": Data, "teacher": Teacher, "run": Run}
# Limits that a baseline keeps to anyway: it is fitted in one pass on the CPU, and draws no bar.
_TRUE_OF_BASELINES: dict[str, object] = {
    "max_epochs": 1,
    "accelerator": "cpu",
    "devices": 1,
    "cuda_graphs": False,
    "enable_progress_bar": False,
}


def parse(values: Mapping[str, Any]) -> Config:
    """The typed configuration. Keys that go to a class are checked when that is imported."""
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        raise _first_fault(error, values) from None
    for name, node in config.callbacks.options.items():
        if not isinstance(node, dict | None):
            raise unknown_key(f"callbacks.{name}", Callbacks.model_fields)
    if TARGET not in config.loss.options and config.loss.options:
        raise unknown_key(f"loss.{next(iter(config.loss.options))}", [*Loss.model_fields, TARGET])
    if TARGET not in config.logger.options and config.logger.name not in LOGGERS:
        raise InputError(f"logger.name must be one of {', '.join(LOGGERS)}.")
    return config


def unknown_key(key: str, known: Collection[str]) -> InputError:
    """`known` are the names that the last part of the key could have."""
    section, dot, name = key.rpartition(".")
    if close := difflib.get_close_matches(name, list(known), 1):
        return InputError(f"There is no setting {key}. Did you mean {section}{dot}{close[0]}?")
    choices = f" There are: {', '.join(known)}." if known else ""
    return InputError(f"There is no setting {key}.{choices}")


def check_all_used(config: Config, typed: Collection[str], *, in_sweep: bool) -> None:
    """Refuse a setting that would change nothing. `typed` are the command line's keys."""
    if config.features and config.model_fields_set >= NETWORK_KEYS:
        raise InputError(f"{config.model.name} takes no features: they are for the baselines.")
    unused = _unused_by_baseline(config, typed, in_sweep) if config.features else ()
    for key, reason in (*unused, *_overruled(config, typed)):
        raise InputError(f"{key} would have no effect: {reason}.")


def _unused_by_baseline(
    config: Config, typed: Collection[str], in_sweep: bool
) -> Iterator[tuple[str, str]]:
    assert config.features
    reason = f"it is for networks, and {config.model.name} is a classical baseline"
    for section in sorted(NETWORK_KEYS & config.model_fields_set):
        key = next((key for key in typed if key.partition(".")[0] == section), section)
        yield key, reason
    for section, default in (("trainer", Trainer()), ("callbacks", Callbacks())):
        for name, value in getattr(config, section):
            usual = getattr(default, name, None)
            if name != "gpus" and value not in (usual, _TRUE_OF_BASELINES.get(name, usual)):
                yield f"{section}.{name}", reason
    if config.data.sources:
        yield "data.sources", reason
    # A sweep over features has one value for all of them.
    vectors = config.model.options.get("vectors")
    if vectors not in (None, "auto") and "glove" not in config.features.name and not in_sweep:
        yield "model.vectors", f"features={config.features.name} reads none"


def _overruled(config: Config, typed: Collection[str]) -> Iterator[tuple[str, str]]:
    data = config.data
    choosing = ["callbacks.monitor", "callbacks.patience"]
    drawing = [] if data.resplit else ["data.n_folds", "data.seed"]
    own_file = data.train or (data.sources and data.sources[0].path and not data.dir)
    rules: list[tuple[object, Iterable[str], str]] = [
        (own_file, ["data.dir"], "data.train is read in its place"),
        (data.val, ["data.fold", "data.folds", *drawing], "data.val is validated on"),
        (
            data.fold == "all",
            [*choosing, *drawing, "data.folds"],
            "data.fold=all has no validation",
        ),
        (
            data.fold == "all" and config.callbacks.keep == "best",
            ["callbacks.keep"],
            "data.fold=all has no validation, so the last weights are kept",
        ),
        (data.folds, ["data.seed"], "data.folds gives the folds"),
        (
            config.trainer.max_epochs is not None,
            ["optimizer.epochs", "optimizer.min_steps"],
            "trainer.max_epochs sets the epochs",
        ),
        (config.callbacks.keep == "last", choosing, "callbacks.keep=last chooses no checkpoint"),
        (config.scheduler, ["optimizer.warmup"], "the scheduler sets the rate"),
        (
            not config.teacher.models,
            ["teacher.limit", "teacher.augment", "teacher.share"],
            "there are no teacher.models",
        ),
        (
            not (config.teacher.tweets or config.teacher.augment),
            ["teacher.limit"],
            "there are no teacher.tweets",
        ),
        (config.logger.name != "wandb", ["logger.upload_tweets"], "it is for logger=wandb"),
    ]
    for applies, keys, reason in rules:
        yield from ((key, reason) for key in keys if applies and key in typed)


def _first_fault(error: ValidationError, values: Mapping[str, Any]) -> InputError:
    faults = [(_key_of(each["loc"], values), each) for each in error.errors()]
    # A misspelt key is also reported as a missing one, which says less.
    key, fault = min(faults, key=lambda pair: pair[1]["type"] != "extra_forbidden")
    if fault["type"] == "extra_forbidden":
        return unknown_key(key, _CLOSED.get(key.rpartition(".")[0], Source).model_fields)
    if fault["type"] == "missing":
        return InputError(f"{key}{'.' * bool(key)}{fault['loc'][-1]} must be set.")
    # A key that takes several types has a fault for each. The deepest is nearest to what was meant.
    key, fault = max(
        ((other, each) for other, each in faults if f"{other}.".startswith(f"{key}.")),
        key=lambda pair: len(pair[0]),
    )
    needs = dict.fromkeys(
        each["msg"].removeprefix("Input should be ").partition(", unable")[0].partition(", got")[0]
        for other, each in faults
        if other == key
    )
    return InputError(f"{key} must be {' or '.join(needs)}, not {fault['input']!r}.")


def _key_of(location: tuple[int | str, ...], values: Any) -> str:
    """pydantic's location of a fault, less the names of types that it has in it."""
    parts = []
    for part in location:
        if isinstance(values, list):
            values = dict(enumerate(values))
        if isinstance(values, Mapping) and part in values:
            parts.append(str(part))
            values = values[part]
    return ".".join(parts)
