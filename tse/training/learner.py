"""What a job needs from any way of training a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import pandas as pd
from pytorch_lightning.loggers import Logger


@dataclass(frozen=True)
class Outcome:
    """The trained model's predictions, None where there are no rows, and other files to write."""

    validation: pd.DataFrame | None
    test: pd.DataFrame | None
    train_seconds: float
    steps: int = 0
    json_files: dict[str, Any] = field(default_factory=dict)


class Learner(Protocol):
    def fit(self, folder: Path, loggers: Sequence[Logger]) -> Outcome:
        """Train, keeping any checkpoints in the run's folder."""

    def save(self, folder: Path) -> None:
        """Put the trained model in the run's folder."""
