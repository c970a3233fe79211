"""Where a run's metrics go: W&B, TensorBoard, MLflow, a CSV file, or any `_target_`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lightning_utilities import module_available
from pytorch_lightning.loggers import CSVLogger, Logger, MLFlowLogger, TensorBoardLogger

from tse.errors import InputError
from tse.training.checks import unknown_key
from tse.training.config import LOGGERS, TARGET, Config
from tse.training.run_folder import RunRecord
from tse.training.targets import Factory


class Loggers:
    """The job's loggers. Construction imports them and checks their keys, but starts none."""

    def __init__(self, config: Config) -> None:
        self.config, name, options = config, config.logger.name, config.logger.options
        if TARGET in options:  # which takes all the section's keys
            added = {"logger": options if name in LOGGERS else options | {"name": name}}
            options = {}
        else:
            nodes = {key: each for key, each in options.items() if _is_node(each)}
            added = {f"logger.{key}": node for key, node in nodes.items()}
            options = {key: each for key, each in options.items() if key not in nodes}
        self._built_in = _built_in(name, {k: v for k, v in options.items() if v is not None})
        self._added = [Factory.of(key, node) for key, node in added.items()]

    @contextmanager
    def started(self, record: RunRecord, folder: Path) -> Iterator[list[Logger]]:
        """Each is closed whatever happens, or a sweep's next job might log into it."""
        settings = self.config.as_dict() | {"run": asdict(record)}
        wanted = [(factory, {"save_dir": str(folder)}) for factory in self._added]
        if self._built_in:
            wanted.append((self._built_in, self._arguments(settings, record, folder)))
        loggers: list[Logger] = []
        with ExitStack() as stack:
            for factory, offered in wanted:
                loggers.append(stack.enter_context(_closing(factory.instance(Logger, **offered))))
                if "config" not in offered:
                    loggers[-1].log_hyperparams(settings)
            yield loggers

    def _arguments(
        self, settings: dict[str, Any], record: RunRecord, folder: Path
    ) -> dict[str, Any]:
        match self.config.logger.name:
            case "wandb":
                identity = {"id": record.id, "name": record.name, "group": record.group}
                job_type = self.config.model.name
                return {"folder": folder, "config": settings, "job_type": job_type, **identity}
            case "mlflow":
                uri = os.environ.get("MLFLOW_TRACKING_URI", "sqlite:///mlflow.db")
                return {"run_name": record.name, "tracking_uri": uri}
            case _:
                # A new version on each resume: CSVLogger empties a folder that it finds in use.
                return {"save_dir": str(folder), "name": "logs", "default_hp_metric": False}


def log_results(loggers: Sequence[Logger], results: dict[str, Any], **tables: Any) -> None:
    """The saved model's scores. A logger with a `log_results` gets all, and the `tables`."""
    for logger in loggers:
        if hasattr(logger, "log_results"):
            logger.log_results(results, **tables)
        else:
            scores = {name: value for name, value in results.items() if "/" in name}
            logger.log_metrics(scores, results.get("steps"))


def _is_node(value: object) -> bool:
    return isinstance(value, dict) and TARGET in value


def _built_in(name: str, options: dict[str, Any]) -> Factory | None:
    if name == "wandb":
        # Here, so that runs without W&B don't wait for its import.
        from tse.training.tracking.wandb_run import WandbRunLogger

        return Factory.of("logger", options, WandbRunLogger)
    if name in ("tensorboard", "mlflow") and not module_available(name):
        raise InputError(f"logger={name} needs a package: pip install {name}")
    kinds = {"csv": CSVLogger, "tensorboard": TensorBoardLogger, "mlflow": MLFlowLogger}
    if name in kinds:
        return Factory.of("logger", options, kinds[name])
    if options:
        raise unknown_key(f"logger.{next(iter(options))}", [])
    return None


@contextmanager
def _closing(logger: Logger) -> Iterator[Logger]:
    failed = True
    try:
        yield logger
        failed = False
    finally:
        if hasattr(logger, "log_results"):
            logger.close(failed=failed)  # type: ignore[attr-defined]
        else:
            logger.finalize("failed" if failed else "success")
