"""Where a run's metrics go: Weights & Biases, a CSV file, or nowhere."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from pytorch_lightning.loggers import CSVLogger, Logger


@contextmanager
def tracked(config: dict[str, Any], folder: Path) -> Iterator[Logger | None]:
    """The job's logger. A W&B run is always closed, or the next job would log into it."""
    options = config["logger"]
    if options["name"] != "wandb":
        # A new version on each resume: the logger empties a folder that it finds in use.
        yield CSVLogger(folder, name="logs") if options["name"] == "csv" else None
        return
    # Here, so that runs without W&B don't wait for its import.
    from tse.training.tracking.wandb_run import WandbRunLogger

    logger = WandbRunLogger(
        folder=folder,
        config=config,
        job_type=config["model"]["name"],
        **{key: config["run"][key] for key in ("id", "name", "group")},
        **{key: options[key] for key in ("project", "entity", "tags", "mode")},
    )
    try:
        yield logger
    except BaseException:
        logger.close(failed=True)
        raise
    logger.close()


def log_results(
    logger: Logger | None,
    results: dict[str, Any],
    predictions: pd.DataFrame,
    labels: list[str],
    with_tweets: bool,
) -> None:
    """The saved model's scores, its confusion matrix, and its best and worst predictions."""
    scores = {name: value for name, value in results.items() if "/" in name}
    if isinstance(logger, CSVLogger):
        logger.log_metrics(scores)
        logger.save()
    if hasattr(logger, "log_results"):
        logger.log_results(results, predictions, labels, with_tweets)
