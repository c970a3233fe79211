"""The training command, a Hydra application: `python -m tse.train model=bilstm_crf`."""

import logging
import os
import re
import shlex
import sys
import uuid
from pathlib import Path
from typing import Any, cast

import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from tse.errors import InputError, short_errors
from tse.files import written_whole

# A wheel has the configuration inside the package, and a checkout has it alongside.
_PACKAGE = Path(__file__).resolve().parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
# What may change when a run is resumed: how it runs, not what it learns from.
_RESUMABLE = ("trainer.", "callbacks.", "logger.")


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def train(settings: DictConfig) -> float:
    """Run one job, and return the score that a search maximises."""
    from tse.training.console import quieten
    from tse.training.hardware import global_rank
    from tse.training.job import Job

    quieten()
    config = cast(dict[str, Any], OmegaConf.to_container(settings, resolve=True))
    if resume := config.pop("resume"):
        folder = Path(resume)
        config = _saved_config(folder, config)
    else:
        folder = _shortest(Path(HydraConfig.get().runtime.output_dir))
        if global_rank() == 0 and (folder / "config.yaml").exists():
            raise InputError(f"{folder} already holds a run. Continue it with resume={folder}.")
        config["run"] = _identity(config)

    job = Job(config, folder)
    if global_rank() == 0:
        with written_whole(folder / "config.yaml") as draft:
            draft.write_text(yaml.safe_dump(config, sort_keys=False))
    try:
        results = job.run()
    except (KeyboardInterrupt, SystemExit):
        command = f"python -m tse.train resume={shlex.quote(str(folder))}"
        logging.getLogger("tse").info(f"\nStopped. Continue with: {command}")
        raise
    return float(results.get("val/jaccard", results["val/accuracy"]))


def _overridden() -> list[str]:
    return [each.lstrip("+~").partition("=")[0] for each in HydraConfig.get().overrides.task]


def _saved_config(folder: Path, current: dict[str, Any]) -> dict[str, Any]:
    """The run's own settings, as plain data: nothing in the file is resolved or instantiated."""
    if not (folder / "config.yaml").is_file():
        raise InputError(f"resume={folder} is not a run's folder: it has no config.yaml.")
    saved: dict[str, Any] = yaml.safe_load((folder / "config.yaml").read_bytes())
    for key in _overridden():
        if key.startswith(_RESUMABLE):
            section, name = key.split(".", 1)
            saved[section][name] = current[section][name]
        elif key == "logger":
            saved[key] = current[key]
        elif key != "resume":
            raise InputError(
                f"{key} can't change when resuming; trainer, callbacks and logger can."
            )
    return saved


def _identity(config: dict[str, Any]) -> dict[str, str]:
    """A job's W&B ID, name and group. In a sweep, the name shows what sets the job apart."""
    hydra_config, model = HydraConfig.get(), config["model"]["name"]
    name, group = f"{model} fold {config['data']['fold']}", model
    if hydra_config.mode == RunMode.MULTIRUN:
        typed = {each.lstrip("+") for each in sys.argv}
        swept = [each for each in hydra_config.overrides.task if each.lstrip("+") not in typed]
        name = " ".join([model, *(each.lstrip("+") for each in swept if each != f"model={model}")])
        group = Path(hydra_config.sweep.dir).name
    chosen = config["run"]
    return {
        "id": uuid.uuid4().hex[:12],
        "name": chosen["name"] or name,
        "group": chosen["group"] or group,
    }


def _shortest(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def main() -> None:
    # Any of Lightning's keys can then be set, whether or not conf/trainer lists it.
    sys.argv[1:] = [re.sub(r"^\+*trainer\.", "++trainer.", each) for each in sys.argv[1:]]
    for each in sys.argv[1:]:
        if each.startswith("resume="):
            # Or Hydra would leave a new, empty folder.
            sys.argv.insert(sys.argv.index(each), "hydra.run.dir=.")
            break
    os.environ["HYDRA_FULL_ERROR"] = "1"  # hands errors to the block below
    with short_errors():
        try:
            train()
        except MissingConfigException as error:
            group, _, name = (error.missing_cfg_file or "").rpartition("/")
            choices = ", ".join(error.options or [])
            raise InputError(
                f"There is no {group} named {name!r}. Choose from: {choices}."
            ) from None
        except HydraException as error:
            raise InputError(str(error)) from None


if __name__ == "__main__":
    main()
