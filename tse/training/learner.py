"""What a job needs from any way of training a model."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import pandas as pd
from pytorch_lightning.loggers import Logger


@dataclass(frozen=True)
class Outcome:
    """The trained model's predictions, and anything else for the run's folder."""

    validation: pd.DataFrame
    test: pd.DataFrame | None
    train_seconds: float
    json_files: dict[str, Any] = field(default_factory=dict)


class Learner(Protocol):
    def fit(self, folder: Path, logger: Logger | None) -> Outcome: ...

    def save(self, folder: Path) -> None: ...
