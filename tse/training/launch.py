"""Starting or resuming a job. Its settings are checked before anything heavy is imported."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tse.training.checks import check_all_used, parse
from tse.training.compose import split_override
from tse.training.config import Config
from tse.training.run_folder import RunRecord, check_vacant, load_run, resume_command, save_run

log = logging.getLogger("tse")


def start_run(
    folder: Path, settings: Mapping[str, Any], overrides: Sequence[str], sweep: str | None = None
) -> dict[str, Any]:
    """Train in a new folder, and return what its metrics.json holds.

    `settings` are what Hydra composed from the `overrides`. `sweep` names the job's sweep.
    """
    config, typed = parse(settings), [key for key, _ in map(split_override, overrides)]
    check_all_used(config, typed, in_sweep=sweep is not None)

    from tse.training.devices.hardware import global_rank

    if global_rank() == 0:
        check_vacant(folder)
    return _run(config, RunRecord.new(config, overrides, sweep), folder, typed)


def resume_run(
    folder: Path, settings: Mapping[str, Any], overrides: Sequence[str]
) -> dict[str, Any]:
    """As `start_run`, going on from the last checkpoint of the run in the folder."""
    return _run(*load_run(folder, settings, overrides), folder, typed=[])


def _run(config: Config, record: RunRecord, folder: Path, typed: Sequence[str]) -> dict[str, Any]:
    from tse.training.devices.hardware import global_rank
    from tse.training.job import Job
    from tse.training.tracking.console import quieten

    quieten()
    job = Job(config, record, folder, typed)
    if global_rank() == 0:
        save_run(config, job.record, folder)
    try:
        return job.run()
    except (KeyboardInterrupt, SystemExit):
        log.info(f"\nStopped. Continue with: {resume_command(folder, config.as_dict())}")
        raise
