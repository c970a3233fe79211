"""Taking back the folders that Hydra makes before a command can be checked."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from hydra.experimental.callback import Callback
from omegaconf import DictConfig


class NewFolders(Callback):
    """Hydra constructs this callback itself, so what it notes is kept on the class."""

    _sweep: ClassVar[Path | None] = None
    _missing: ClassVar[list[Path]] = []  # innermost first

    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        self._note(Path(config.hydra.run.dir), is_sweep=False)

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        self._note(Path(config.hydra.sweep.dir), is_sweep=True)

    @classmethod
    def _note(cls, folder: Path, is_sweep: bool) -> None:
        folder = folder.absolute()
        cls._missing = [each for each in (folder, *folder.parents) if not each.exists()]
        cls._sweep = folder if is_sweep and cls._missing else None

    @classmethod
    def remove_unused(cls) -> None:
        """Remove those that are empty, and a sweep's if it has no run and no launcher's logs."""
        if cls._sweep and not any(each.is_dir() for each in cls._sweep.glob("*")):
            shutil.rmtree(cls._sweep, ignore_errors=True)
        for folder in cls._missing:
            with suppress(OSError):
                folder.rmdir()
        cls._sweep, cls._missing = None, []
