"""Lightning's Trainer, from the `trainer.*` keys."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lightning_fabric.plugins.environments.slurm import SLURMEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import ProgressBar as AnyProgressBar
from pytorch_lightning.loggers import Logger
from pytorch_lightning.strategies import DDPStrategy

from tse.errors import InputError
from tse.training.callbacks import ProgressBar, ProgressLines
from tse.training.checkpoints import AtomicCheckpointIO
from tse.training.config import TARGET
from tse.training.devices.hardware import Hardware
from tse.training.devices.ranks import started_by_slurm
from tse.training.targets import check_arguments, instantiated

_OUR_KEYS = ("gpus", "cuda_graphs")
# Lightning's keys that a job sets itself, and the settings to use instead.
_RESERVED = {
    "callbacks": f"callbacks.NAME.{TARGET}",
    "logger": "logger=",
    "enable_checkpointing": "callbacks.checkpoint_seconds",
    "plugins": "trainer.strategy and trainer.precision",
    "use_distributed_sampler": "trainer.devices",
}


def check_trainer_keys(names: Sequence[str]) -> None:
    check_arguments("trainer", [name for name in names if name not in _OUR_KEYS], Trainer)
    for name in filter(_RESERVED.__contains__, names):
        raise InputError(f"trainer.{name} is set by tse. See {_RESERVED[name]}.")


def make_trainer(
    options: dict[str, Any],
    hardware: Hardware,
    callbacks: Sequence[Callback] = (),
    loggers: Sequence[Logger] = (),
) -> Trainer:
    options = {name: value for name, value in options.items() if name not in _OUR_KEYS}
    options = instantiated("trainer", options) | asdict(hardware)
    if options["enable_progress_bar"] and not any(isinstance(c, AnyProgressBar) for c in callbacks):
        options["enable_progress_bar"] = sys.stdout.isatty()  # a file would keep every redraw
        callbacks = [*callbacks, ProgressBar() if sys.stdout.isatty() else ProgressLines()]
    if options["strategy"] in ("auto", "ddp") and hardware.devices * options["num_nodes"] > 1:
        # The buffers are constant word vectors, which would otherwise be sent at every step.
        options["strategy"] = DDPStrategy(broadcast_buffers=False)
    plugins: list[Any] = [AtomicCheckpointIO()]
    if started_by_slurm():
        ranks = hardware.devices * options["num_nodes"]
        if SLURMEnvironment().world_size() != ranks:
            raise InputError(
                f"SLURM must start one task per device, {ranks} in all. Set --ntasks-per-node or "
                f"hydra.launcher.tasks_per_node to {hardware.devices}."
            )
        # Lightning's requeueing would resume from a checkpoint of its own instead of ours.
        plugins.append(SLURMEnvironment(auto_requeue=False))
    try:
        return Trainer(
            **options,
            callbacks=list(callbacks),
            logger=list(loggers) or False,
            plugins=plugins,
            use_distributed_sampler=False,
        )
    except (TypeError, ValueError, MisconfigurationException) as error:
        raise InputError(f"Lightning refuses the trainer.* settings: {error}") from error
