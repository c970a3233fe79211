"""Checkpoints that are never half-written, and stopping in a way that can be resumed."""

import signal
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

import torch
from pytorch_lightning import LightningModule, Trainer
from pytorch_lightning.callbacks import Checkpoint, ModelCheckpoint
from pytorch_lightning.plugins import TorchCheckpointIO

from tse.errors import InputError
from tse.files import atomic_write, discard_drafts
from tse.training.errors import TrainingFailed

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# submitit hears of pre-emption by one of these. Windows has neither.
_REQUEUE_SIGNALS = [each for each in signal.Signals if each.name in ("SIGUSR1", "SIGUSR2")]
_STEPS_BETWEEN_VOTES = 10  # a vote among ranks makes Python wait for the GPU
_VERSION_KEY, _VERSION = "tse_version", 2


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own writes through the system's temp folder, which is not atomic."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        with atomic_write(Path(path)) as draft, draft.open("wb") as file:
            try:
                torch.save(checkpoint | {_VERSION_KEY: _VERSION}, file)
            except RuntimeError as error:  # torch hides a full disk behind an error of its own
                raise error.__context__ or error from None

    def load_checkpoint(  # type: ignore[override]
        self, path: str | Path, **_: Any
    ) -> dict[str, Any]:
        try:
            return _migrated(torch.load(path, map_location="cpu", weights_only=True))
        except Exception as error:  # a damaged file fails in many ways
            raise InputError(f"The checkpoint {path} is damaged or is not tse's.") from error


def _migrated(checkpoint: dict[str, Any]) -> dict[str, Any]:
    callbacks = checkpoint.get("callbacks", {})  # their states, by class name
    if checkpoint.get(_VERSION_KEY, 1) < 2 and "Pace" in callbacks:
        callbacks["Throughput"] = callbacks.pop("Pace")
    return checkpoint


class BestCheckpoint(ModelCheckpoint):
    """The weights with the highest score so far, at a fixed path."""

    def __init__(self, path: Path, monitor: str) -> None:
        super().__init__(
            path.parent,
            path.stem,
            monitor,
            mode="max",
            save_weights_only=True,
            save_on_train_epoch_end=False,
            enable_version_counter=False,
        )
        self.path = path

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        # Lightning forgets the best score if the run's folder has moved, and overwrites the best.
        super().load_state_dict(state_dict | {"dirpath": self.dirpath})


class Stopped(SystemExit):
    """Ends the process, and any sweep in it, with the status that shells give the signal."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(128 + signal_number)


class LastCheckpoint(Checkpoint):
    """Saves after each epoch, every so often within one, and before stopping on a signal.

    A signal only raises a flag, because a step cut short would leave weights half updated. A
    second Ctrl-C stops at once. If a launcher that requeues jobs is listening, it gets its signals
    once the checkpoint is saved, and decides whether the job stops.
    """

    def __init__(self, path: Path, every_seconds: float) -> None:
        self.path, self.every_seconds = path, every_seconds
        self._pending: set[int] = set()
        self._handlers: dict[int, Any] = {}
        # Read now, before Lightning adds a handler of its own.
        heard = [number for number in _REQUEUE_SIGNALS if callable(signal.getsignal(number))]
        found = {number: signal.getsignal(number) for number in (*heard, signal.SIGTERM)}
        self._launcher: dict[int, Callable[..., object]] = {
            number: handler for number, handler in found.items() if heard and callable(handler)
        }

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._saved_at = time.monotonic()
        numbers = {*_STOP_SIGNALS, *self._launcher}
        self._handlers = {number: signal.signal(number, self._note) for number in numbers}

    def on_save_checkpoint(
        self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        checkpoint["stopped_early"] = trainer.should_stop

    def on_load_checkpoint(
        self, trainer: Trainer, pl_module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        trainer.should_stop = checkpoint["stopped_early"]
        if trainer.is_global_zero:
            discard_drafts(self.path.parent)

    def on_train_batch_end(
        self, trainer: Trainer, pl_module: LightningModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        done = batch_idx + 1
        # Resuming would lose gradients that are still accumulating, or skip a due validation.
        validates_next = trainer.val_check_batch and done % trainer.val_check_batch == 0
        if done % trainer.accumulate_grad_batches or validates_next or trainer.is_last_batch:
            return
        if trainer.world_size > 1 and trainer.global_step % _STEPS_BETWEEN_VOTES:
            return
        self._save_if(trainer, time.monotonic() - self._saved_at >= self.every_seconds)

    def on_train_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._save_if(trainer, True)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._restore_handlers()
        for number in self._pending & self._launcher.keys():
            self._launcher[number](number, None)

    def on_exception(
        self, trainer: Trainer, pl_module: LightningModule, exception: BaseException
    ) -> None:
        self._restore_handlers()

    def _save_if(self, trainer: Trainer, due: bool) -> None:
        save, stop = due, max(self._pending, default=0)
        if trainer.world_size > 1:  # all must agree, whichever saw the clock or the signal
            flags = torch.tensor([int(save), int(stop)], device=trainer.strategy.root_device)
            save, stop = trainer.strategy.reduce(flags, reduce_op="max").tolist()
        if save or stop:
            if not all(weight.isfinite().all() for weight in trainer.lightning_module.parameters()):
                raise TrainingFailed("Training diverged: the weights are NaN. Lower optimizer.lr.")
            trainer.save_checkpoint(self.path, weights_only=False)
            self._saved_at = time.monotonic()
        if stop in self._launcher:
            self._pending.discard(stop)
            self._launcher[stop](stop, None)
        elif stop:
            raise Stopped(stop)

    def _note(self, number: int, frame: FrameType | None) -> None:
        if number == signal.SIGINT and number in self._pending:
            raise Stopped(number)
        self._pending.add(number)

    def _restore_handlers(self) -> None:
        while self._handlers:
            signal.signal(*self._handlers.popitem())
