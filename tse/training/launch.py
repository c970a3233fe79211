"""Starting or resuming a job. Its settings are checked before anything heavy is imported."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tse.training import requeue
from tse.training.checks import check_all_used, parse
from tse.training.compose import split_override
from tse.training.run_folder import (
    RunRecord,
    check_vacant,
    load_run,
    resume_command,
    save_run,
    undone_if_refused,
)

if TYPE_CHECKING:
    from tse.training.job import Job

log = logging.getLogger("tse")


def start_run(
    folder: Path, settings: Mapping[str, Any], overrides: Sequence[str], sweep: Path | None = None
) -> dict[str, Any]:
    """Train in a new folder, and return what its metrics.json holds.

    `settings` are what Hydra composed from the `overrides`. `sweep` is the sweep's folder.
    A job that its scheduler has requeued goes on from where it was.
    """
    config, typed = parse(settings), [key for key, _ in map(split_override, overrides)]
    check_all_used(config, typed, in_sweep=sweep is not None)

    if requeue.began_run(folder, overrides):
        if (results := folder / "metrics.json").exists():
            return json.loads(results.read_text())  # type: ignore[no-any-return]
        return resume_run(folder, settings, [])

    from tse.training.devices.ranks import global_rank

    record = RunRecord.new(config, overrides, sweep.name if sweep else None)
    if global_rank() > 0:
        return _run(_job(config, record, folder, typed, sweep))
    check_vacant(folder)
    job = _job(config, record, folder, typed, sweep)
    with undone_if_refused(folder):
        save_run(config, job.record, folder)
        requeue.mark(folder, overrides)
        return _run(job)


def resume_run(
    folder: Path, settings: Mapping[str, Any], overrides: Sequence[str]
) -> dict[str, Any]:
    """As `start_run`, going on from the last checkpoint of the run in the folder."""
    config, record = load_run(folder, settings, overrides)

    from tse.training.devices.ranks import global_rank

    job = _job(config, record, folder)
    if global_rank() == 0:
        save_run(config, job.record, folder)
    return _run(job)


def _job(*arguments: Any) -> "Job":
    from tse.training.job import Job
    from tse.training.tracking.console import quieten

    quieten()
    return Job(*arguments)


def _run(job: "Job") -> dict[str, Any]:
    try:
        return job.run()
    except (KeyboardInterrupt, SystemExit):
        log.info(f"\nStopped. Continue with: {resume_command(job.folder, job.config.as_dict())}")
        raise
