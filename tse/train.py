"""The training command, a Hydra application: `python -m tse.train model=bilstm_crf`."""

import contextlib
import os
import sys
from pathlib import Path

from tse.errors import InputError, Unworkable, short_errors
from tse.extras import naming_extras

with short_errors(), naming_extras():  # the light package has none of these
    import hydra
    from hydra.core.hydra_config import HydraConfig
    from hydra.types import RunMode
    from omegaconf import DictConfig

    from tse.training import requeue
    from tse.training.compose import CONF, adjusted, hydra_errors, inserted, plain
    from tse.training.launch import resume_run, start_run
    from tse.training.new_folders import NewFolders

__all__ = ["CONF", "main"]


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def train(composed: DictConfig) -> float | None:
    """Run one job, and return the score that a search maximises."""
    context = HydraConfig.get()
    folder = Path(context.runtime.output_dir)
    folder = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    sweep = Path(context.sweep.dir) if context.mode == RunMode.MULTIRUN else None
    overrides = list(context.overrides.task)
    try:
        if composed.resume:
            results = resume_run(Path(str(composed.resume)), plain(composed), overrides)
        else:
            results = start_run(folder, plain(composed), overrides, sweep)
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
    return results.get("val/jaccard", results.get("val/accuracy"))


def _check_sweep_folder(arguments: list[str]) -> None:
    """Hydra would replace an earlier sweep's record before any job could object."""
    for key, _, folder in (argument.partition("=") for argument in arguments):
        is_taken = key == "hydra.sweep.dir" and any(Path(folder).glob("*/config.yaml"))
        if is_taken and not requeue.began_sweep(Path(folder)):
            raise InputError(f"{folder} already holds a sweep. Choose another hydra.sweep.dir.")


def main() -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # hands errors to the block below
    with short_errors(), hydra_errors():
        sys.argv[1:] = adjusted(sys.argv[1:])
        _check_sweep_folder(sys.argv[1:])
        sys.argv[1:] = inserted(requeue.earlier_folder(), sys.argv[1:])
        try:
            train()
        finally:
            NewFolders.remove_unused()


if __name__ == "__main__":
    main()
