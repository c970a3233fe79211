"""Knowing a job that a scheduler has started again, so that it carries on in its own folder.

A requeued job has the ID and the command line that it had. Its run's folder holds a marker file
that is named after both.
"""

import hashlib
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

_LOCAL_JOB_ID = "SUBMITIT_LOCAL_JOB_ID"
_FOLDER_KEYS = ("hydra.run.dir=", "hydra.sweep.dir=")


def mark(folder: Path, overrides: Sequence[str]) -> None:
    """Note that the scheduler's job, if there is one, began the run with these overrides."""
    if name := _marker_name():
        (folder / name).write_text(shlex.join(overrides), encoding="utf-8")


def began_run(folder: Path, overrides: Sequence[str]) -> bool:
    """Whether this job began the run in the folder. A sweep's runs differ in their overrides."""
    markers = _earlier_markers(folder)
    return any(each.read_text(encoding="utf-8") == shlex.join(overrides) for each in markers)


def began_sweep(folder: Path) -> bool:
    return bool(_earlier_markers(folder, "*/"))


def earlier_folder() -> list[str]:
    """For a requeued job, the override for the folder that was named after its first start."""
    if not any(each.startswith(_FOLDER_KEYS) for each in sys.argv):
        for marker in _earlier_markers(Path("outputs"), "*/"):
            return [f"hydra.run.dir='{marker.parent}'"]
        for marker in _earlier_markers(Path("outputs"), "*/*/"):
            return [f"hydra.sweep.dir='{marker.parent.parent}'"]
    return []


def _earlier_markers(folder: Path, depth: str = "") -> list[Path]:
    # A command that is typed twice in one allocation is a new run. Locally, submitit runs only one.
    is_restart = os.environ.get("SLURM_RESTART_COUNT", "0") != "0" or _LOCAL_JOB_ID in os.environ
    name = _marker_name()
    return list(folder.glob(depth + name)) if is_restart and name else []


def _marker_name() -> str | None:
    job = os.environ.get(_LOCAL_JOB_ID) or os.environ.get("SLURM_JOB_ID")
    command = [each for each in sys.argv[1:] if not each.startswith(_FOLDER_KEYS)]
    return job and f".job-{job}-{hashlib.sha256(repr(command).encode()).hexdigest()[:8]}"
