"""tse's own DataModule, LightningModule and Trainer, without validation or checkpoints."""

import time
from collections.abc import Sequence

from torch import nn

from benchmarks.task import Task, Timing
from tse.training.tracking.console import quieten
from tse.training.trainer import make_trainer


def train(task: Task, overrides: Sequence[str] = ()) -> Timing:
    quieten("WARNING")  # which shows if CUDA graphs were given up
    learner = task.learner(overrides)
    module, data = learner.lightning_parts()
    options = {
        "max_epochs": 1,
        "limit_val_batches": 0,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
    }
    trainer = make_trainer(learner.config.trainer.model_dump() | options, task.hardware)
    started = time.perf_counter()
    trainer.fit(module, data)
    task.wait()
    seconds = time.perf_counter() - started

    # A weight costs two operations a position forwards, and four more if it is trained.
    per_position = sum(
        weight.numel() * (6 if weight.requires_grad else 2)
        for layer in module.modules()
        if isinstance(layer, nn.Linear | nn.LSTM)
        for weight in layer.parameters()
    )
    passes = 2 if module.adversarial else 1
    return Timing(task.tweets, seconds, float(passes * per_position * data.inputs.lengths.sum()))
