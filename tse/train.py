"""The training command, a Hydra application: `python -m tse.train model=bilstm_crf`."""

import contextlib
import logging
import os
import re
import shlex
import sys
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from tse.errors import InputError, Unworkable, short_errors
from tse.training import settings

# A wheel has the configuration inside the package, and a checkout has it alongside.
_PACKAGE = Path(__file__).resolve().parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
OmegaConf.register_new_resolver(
    "datasets", lambda name: str(_PACKAGE / "datasets" / name), replace=True
)


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def train(composed: DictConfig) -> float | None:
    """Run one job, and return the score that a search maximises."""
    context = HydraConfig.get()
    folder = Path(context.runtime.output_dir)
    folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    sweep = Path(context.sweep.dir).name if context.mode == RunMode.MULTIRUN else None
    config = cast(dict[str, Any], OmegaConf.to_container(composed, resolve=True))
    try:
        results = _run(config, context.overrides.task, folder, sweep)
    except Exception as error:
        with contextlib.suppress(OSError):
            folder.rmdir()  # Hydra made it; this fails unless it is still empty
        if not sweep:
            raise
        # Hydra runs the other jobs, then raises only the first of their errors.
        skipped = isinstance(error, Unworkable)
        print(
            f"Job {context.job.num} {'skipped' if skipped else 'failed'}: {error}", file=sys.stderr
        )
        if skipped:
            return None
        raise
    return float(results.get("val/jaccard", results["val/accuracy"]))


def _run(
    config: dict[str, Any], overrides: list[str], folder: Path, sweep: str | None
) -> dict[str, Any]:
    # Here, so that --help and a mistyped key don't wait for torch.
    from tse.training.devices.hardware import global_rank
    from tse.training.job import Job
    from tse.training.tracking.console import quieten

    quieten()
    if resume := config.pop("resume"):
        folder = Path(str(resume))
        config = settings.for_resumed_run(folder, config, overrides)
    else:
        config = settings.for_new_run(config, overrides, sweep)
        if global_rank() == 0:
            settings.check_unused(folder)
    job = Job(config, folder)
    if global_rank() == 0:
        settings.save(config, folder, job.corpus.fingerprint["split"])
    try:
        return job.run()
    except (KeyboardInterrupt, SystemExit):
        command = f"python -m tse.train resume={shlex.quote(str(folder))}"
        logging.getLogger("tse").info(f"\nStopped. Continue with: {command}")
        raise


def _adjusted(argument: str) -> list[str]:
    if argument.startswith("resume="):
        return [argument, "hydra.run.dir=."]  # or Hydra would leave a new, empty folder
    # Any of Lightning's keys can then be set, whether or not conf/trainer lists it.
    return [re.sub(r"^\+*trainer\.", "++trainer.", argument)]


def _check_sweep_folder(arguments: list[str]) -> None:
    """Hydra would replace an earlier sweep's record before any job could object."""
    for key, _, folder in (argument.partition("=") for argument in arguments):
        if key == "hydra.sweep.dir" and any(Path(folder).glob("*/config.yaml")):
            raise InputError(f"{folder} already holds a sweep. Choose another hydra.sweep.dir.")


def main() -> None:
    sys.argv[1:] = [each for argument in sys.argv[1:] for each in _adjusted(argument)]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # hands errors to the block below
    with short_errors():
        _check_sweep_folder(sys.argv[1:])
        try:
            train()
        except MissingConfigException as error:
            group, _, name = (error.missing_cfg_file or "").rpartition("/")
            choices = ", ".join(error.options or [])
            raise InputError(f"There is no {group} named {name!r}. Try: {choices}.") from None
        except (HydraException, OmegaConfBaseException) as error:
            raise InputError(str(error)) from None


if __name__ == "__main__":
    main()
