"""Lightning's Trainer, from the `trainer.*` keys."""

from dataclasses import asdict
from typing import Any

from lightning_fabric.plugins.environments.slurm import SLURMEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.loggers import Logger
from pytorch_lightning.strategies import DDPStrategy

from tse.errors import InputError
from tse.training.callbacks import ProgressBar
from tse.training.checkpoints import AtomicCheckpointIO
from tse.training.devices.hardware import Hardware

_OUR_KEYS = ("gpus", "cuda_graphs")


def make_trainer(
    options: dict[str, Any], hardware: Hardware, callbacks: list[Callback], logger: Logger | None
) -> Trainer:
    options = {name: value for name, value in options.items() if name not in _OUR_KEYS}
    options |= asdict(hardware)
    if options["enable_progress_bar"]:
        callbacks = [*callbacks, ProgressBar()]
    if options["strategy"] in ("auto", "ddp") and hardware.devices * options["num_nodes"] > 1:
        # The buffers are constant word vectors, which would otherwise be sent at every step.
        options["strategy"] = DDPStrategy(forward_sync_buffers=False)
    plugins: list[Any] = [AtomicCheckpointIO()]
    if SLURMEnvironment.detect():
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
            callbacks=callbacks,
            logger=logger or False,
            plugins=plugins,
            use_distributed_sampler=False,
        )
    except (TypeError, ValueError, MisconfigurationException) as error:
        raise InputError(f"Lightning refuses the trainer.* settings: {error}") from error
