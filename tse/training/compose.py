"""Hydra's part: the defaults that it starts from, and the overrides as it needs them typed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from tse.errors import InputError
from tse.inference.card import ModelCard, model_folder
from tse.training.config import NETWORK_KEYS, Config, Model

# A wheel has the configuration inside the package, and a checkout has it alongside.
_PACKAGE = Path(__file__).resolve().parent.parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

# Keys that are set whether or not a file lists them. The typed configuration judges them.
_ADDED_OR_SET = re.compile(
    r"""^\+(?=\w+(\.\w+)+=)
    | ^(?=(trainer|scheduler|callbacks\.\w+|logger\.\w+)\. | [\w.]+\._target_=)""",
    re.VERBOSE,
)


def _register_defaults() -> None:
    defaults, store = Config(model=Model(name="")).model_dump(), ConfigStore.instance()
    for group in ("data", "trainer", "callbacks"):
        store.store("default", defaults[group], group)
    recipe = {key: value for key, value in defaults.items() if key in NETWORK_KEYS}
    store.store("default", recipe, "recipe", package="_global_")
    store.store("base", {key: defaults[key] for key in ("seed", "run")})
    OmegaConf.register_new_resolver(
        "datasets", lambda name: str(_PACKAGE / "datasets" / name), replace=True
    )


_register_defaults()


def adjusted(arguments: Sequence[str]) -> list[str]:
    """The command line, with what its overrides imply, and with `++` where a `+` may be wrong."""
    typed = dict(map(split_override, arguments))
    implied = []
    if "resume" in typed:
        implied.append("hydra.run.dir=.")  # or Hydra would leave a new, empty folder
    else:
        if "logger._target_" in typed and "logger" not in typed:
            implied.append("logger=none")
        if not typed.keys() & {"model", "experiment"}:
            implied += _implied_model(typed)
    return inserted(implied, [_ADDED_OR_SET.sub("++", each) for each in arguments])


def inserted(overrides: Sequence[str], arguments: Sequence[str]) -> list[str]:
    """Hydra's parser wants all overrides in one run, which a flag such as --cfg would end."""
    first = next((at for at, each in enumerate(arguments) if re.match(r"[^-]\S*=", each)), 0)
    return [*arguments[:first], *overrides, *arguments[first:]]


def _implied_model(typed: Mapping[str, str]) -> list[str]:
    if "model._target_" in typed:
        return ["model=custom"]
    if (init := typed.get("init", "").strip("'\"")) == "bundled":
        return ["experiment=finetune"]
    with suppress(OSError, ValueError):  # the job will say what is wrong with it
        kind = ModelCard.load(model_folder(Path(init))).kind if init else None
        if (CONF / "model" / f"{kind}.yaml").is_file():
            return [f"model={kind}"]
    return []


def split_override(override: str) -> tuple[str, str]:
    """The key and the value of an override such as `+data.fold=1`."""
    key, _, value = override.lstrip("+~").partition("=")
    return key, value


def composed(overrides: Sequence[str]) -> dict[str, Any]:
    """The settings that the training command would have with these overrides."""
    with hydra_errors(), initialize_config_dir(str(CONF), version_base="1.3"):
        return plain(compose("config", adjusted(overrides)))


def plain(config: DictConfig) -> dict[str, Any]:
    """With references resolved, and without `resume`, which is the command's and no job's."""
    values = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return {key: each for key, each in cast(dict[str, Any], values).items() if key != "resume"}


@contextmanager
def hydra_errors() -> Iterator[None]:
    """Report a fault in the overrides as an `InputError`."""
    try:
        yield
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        choices = ", ".join(error.options or [])
        raise InputError(f"There is no {group} named {name!r}. Try: {choices}.") from None
    except MissingMandatoryValue as error:
        raise InputError(f"{error.full_key} must be set.") from None
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(str(error)) from None
