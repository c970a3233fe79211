"""What a run shows of itself while it trains."""

import time
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from pytorch_lightning.callbacks import TQDMProgressBar

from tse.training.datamodule import TrainingBatch


class Pace(Callback):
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


class ProgressBar(TQDMProgressBar):
    def get_metrics(self, trainer: Trainer, pl_module: LightningModule) -> dict[str, Any]:
        shown = super().get_metrics(trainer, pl_module)
        return {name: value for name, value in shown.items() if name != "v_num"}

    def init_test_tqdm(self) -> Any:
        bar = super().init_test_tqdm()
        bar.leave = False
        return bar
