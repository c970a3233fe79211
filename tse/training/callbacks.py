"""Lightning callbacks that time a run, record its scores and show its progress."""

import logging
import time
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import TQDMProgressBar
from torch import Tensor

from tse.errors import InputError
from tse.training.data.datamodule import TrainingBatch

_SECONDS_BETWEEN_LINES = 30

log = logging.getLogger("tse")


class SameData(Callback):
    """Stops a job whose nodes found different data, such as one with no Kaggle key."""

    def __init__(self, digest: str) -> None:
        self.digest = digest

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        agrees = trainer.strategy.broadcast(self.digest) == self.digest
        if not trainer.strategy.reduce_boolean_decision(agrees):
            raise InputError("The job's nodes have different data. Give all the same data.dir.")


class Throughput(Callback):
    """Logs the learning rate and tweets per second, and adds up training time across resumes."""

    def __init__(self) -> None:
        self._earlier_seconds = 0.0
        self._started = time.monotonic()
        self._restart_window()

    @property
    def seconds(self) -> float:
        return self._earlier_seconds + time.monotonic() - self._started

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._restart_window()

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._restart_window()

    def on_train_batch_end(
        self,
        trainer: Trainer,
        pl_module: LightningModule,
        outputs: Any,
        batch: TrainingBatch,
        batch_idx: int,
    ) -> None:
        self._tweets += len(batch.labels) * trainer.world_size
        if trainer.global_step % trainer.log_every_n_steps == 0:  # type: ignore[attr-defined]
            rate = self._tweets / (time.perf_counter() - self._window_start)
            pl_module.log("train/tweets_per_second", rate)
            pl_module.log(
                "train/lr", max(each["lr"] for each in trainer.optimizers[0].param_groups)
            )
            self._restart_window()

    def _restart_window(self) -> None:
        self._tweets, self._window_start = 0, time.perf_counter()

    def state_dict(self) -> dict[str, Any]:
        return {"seconds": self.seconds}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._earlier_seconds = state_dict["seconds"]


class History(Callback):
    """Each validation's scores, with the mean training loss since the one before.

    A run without validation gets a record of each epoch's loss.
    """

    def __init__(self) -> None:
        self.records: list[dict[str, float]] = []
        self._losses: list[Tensor] = []

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        self._losses.append(outputs["loss"] * trainer.accumulate_grad_batches)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._record(trainer)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not trainer.enable_validation:
            self._record(trainer)

    def _record(self, trainer: Trainer) -> None:
        if not self._losses:
            return
        logged = trainer.callback_metrics
        self.records.append(
            {
                "step": trainer.global_step,
                "epoch": trainer.current_epoch,
                "train/loss": torch.stack(self._losses).mean().item(),
                **{name: logged[name].item() for name in logged if name.startswith("val/")},
            }
        )
        self._losses = []

    def state_dict(self) -> dict[str, Any]:
        return {"records": self.records}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.records = state_dict["records"]


class ProgressLines(Callback):
    """Progress for a log file: a line for each validation, and two a minute in between."""

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._losses: list[Tensor] = []
        self._steps, self._printed_at = trainer.estimated_stepping_batches, time.monotonic()

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        self._losses.append(outputs["loss"] * trainer.accumulate_grad_batches)
        if time.monotonic() - self._printed_at >= _SECONDS_BETWEEN_LINES:
            self._print(trainer, {})

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if not trainer.sanity_checking:
            logged = trainer.callback_metrics
            names = ("val/jaccard", "val/accuracy")
            self._print(trainer, {name: logged[name] for name in names if name in logged})

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self._losses:
            self._print(trainer, {})

    def _print(self, trainer: Trainer, scores: dict[str, Tensor]) -> None:
        loss = {"train/loss": torch.stack(self._losses).mean()} if self._losses else {}
        log.info(
            f"Epoch {trainer.current_epoch + 1}/{trainer.max_epochs}, "
            f"step {trainer.global_step:,}/{self._steps:,}: "
            + "  ".join(f"{name} {value:.4f}" for name, value in (loss | scores).items())
        )
        self._losses, self._printed_at = [], time.monotonic()


class ProgressBar(TQDMProgressBar):
    """Progress for a terminal."""

    def on_train_start(self, *arguments: Any) -> None:
        super().on_train_start(*arguments)
        # A run resumed within an epoch never sees that epoch's start, which sets the total.
        self.on_train_epoch_start(self.trainer)

    def get_metrics(self, trainer: Trainer, pl_module: LightningModule) -> dict[str, Any]:
        shown = super().get_metrics(trainer, pl_module)
        return {name: value for name, value in shown.items() if name != "v_num"}

    def init_test_tqdm(self) -> Any:
        bar = super().init_test_tqdm()
        bar.leave = False
        return bar
