"""Where a run's metrics go: Weights & Biases, a CSV file, or nowhere."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from pytorch_lightning.loggers import CSVLogger, Logger, WandbLogger


@contextmanager
def tracked(config: dict[str, Any], folder: Path) -> Iterator[Logger | None]:
    """The job's logger. A W&B run is always closed, or the next job would log into it."""
    options = config["logger"]
    if options["name"] != "wandb":
        # A new version on each resume: the logger empties a folder that it finds in use.
        yield CSVLogger(folder, name="logs") if options["name"] == "csv" else None
        return
    # Here, so that runs without W&B don't wait for its import.
    from tse.training.tracking.wandb_run import start_run

    run = start_run(config, folder)
    try:
        yield WandbLogger(experiment=run)
    except BaseException:
        run.finish(exit_code=1)
        raise
    run.finish()


def sync_command(logger: Logger | None) -> str | None:
    """How to upload this run, if it is an offline W&B run."""
    if isinstance(logger, WandbLogger) and logger.experiment.offline:
        return f"wandb sync {os.path.relpath(Path(logger.experiment.dir).parent)}"
    return None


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
    if isinstance(logger, WandbLogger):
        from tse.training.tracking.wandb_run import log_tables

        log_tables(logger.experiment, scores, predictions, labels, with_tweets)
        logger.experiment.summary.update(results)
