"""Training one network on a corpus with Lightning."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from lightning_fabric.plugins.environments.slurm import SLURMEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint
from pytorch_lightning.loggers import Logger
from pytorch_lightning.strategies import DDPStrategy

from tse.data.corpus import Corpus
from tse.errors import InputError
from tse.models.runtime import TorchModel
from tse.training.callbacks import Pace, ProgressBar
from tse.training.checkpoints import LastCheckpoint, WholeCheckpointIO
from tse.training.datamodule import TweetDataModule
from tse.training.hardware import Hardware
from tse.training.module import SentimentModule
from tse.training.targets import LabelledTweets

_MOST_EPOCHS = 30


@dataclass(frozen=True)
class Outcome:
    """The best checkpoint's predictions."""

    validation: pd.DataFrame
    test: pd.DataFrame | None
    train_seconds: float


def fit(
    model: TorchModel,
    corpus: Corpus,
    lessons: LabelledTweets,
    config: dict[str, Any],
    hardware: Hardware,
    folder: Path,
    logger: Logger | None,
) -> Outcome:
    """Train `model` in place, from the folder's last checkpoint if it has one."""
    optimizer, batch_size = dict(config["optimizer"]), config["data"]["batch_size"]
    # A small data set needs more passes to take enough steps.
    enough = math.ceil(optimizer.pop("min_steps") * batch_size / len(lessons.tweets))
    epochs = max(optimizer.pop("epochs"), min(enough, _MOST_EPOCHS))

    data = TweetDataModule(
        corpus, lessons, model.featuriser, batch_size=batch_size, seed=config["seed"]
    )
    module = SentimentModule(
        model,
        corpus.validation,
        shifted=corpus.shifted and model.card.shifted,
        seed=config["seed"],
        label_weight=config["loss"]["label_weight"],
        **optimizer,
    )

    options = config["callbacks"]
    scores_spans = model.card.finds_spans and corpus.validation.selected_text.str.strip().any()
    monitor = options["monitor"] or ("val/jaccard" if scores_spans else "val/accuracy")
    pace = Pace()
    best = ModelCheckpoint(
        folder / "checkpoints",
        "best",
        monitor=monitor,
        mode="max",
        save_weights_only=True,
        save_on_train_epoch_end=False,
        enable_version_counter=False,
    )
    patience = EarlyStopping(
        monitor, mode="max", patience=options["patience"], check_on_train_epoch_end=False
    )
    last = LastCheckpoint(folder / "checkpoints" / "last.ckpt", options["checkpoint_seconds"])
    trainer = _trainer(config["trainer"], hardware, epochs, [pace, patience, best, last], logger)

    if trainer.max_epochs != 0:
        trainer.fit(module, data, ckpt_path=last.path if last.path.exists() else None)
    train_seconds = pace.seconds
    if (best_path := folder / "checkpoints" / "best.ckpt").exists():
        module.load_state_dict(WholeCheckpointIO().load_checkpoint(best_path)["state_dict"])

    def predictions(examples: pd.DataFrame) -> pd.DataFrame:
        data.trainer = trainer
        trainer.test(module, data.chunks(examples), verbose=False)
        return module.gather_predictions(examples)

    validation = predictions(corpus.validation)
    return Outcome(
        validation, predictions(corpus.test) if len(corpus.test) else None, train_seconds
    )


def _trainer(
    options: dict[str, Any],
    hardware: Hardware,
    epochs: int,
    callbacks: list[Callback],
    logger: Logger | None,
) -> Trainer:
    options = {name: value for name, value in options.items() if name != "gpus"}
    options |= asdict(hardware)
    if options["max_epochs"] is None:
        options["max_epochs"] = epochs
    if options["enable_progress_bar"]:
        callbacks = [*callbacks, ProgressBar()]
    if options["strategy"] in ("auto", "ddp") and hardware.devices * options["num_nodes"] > 1:
        # The buffers are constant word vectors, which would otherwise be sent at every step.
        options["strategy"] = DDPStrategy(broadcast_buffers=False, gradient_as_bucket_view=True)
    plugins: list[Any] = [WholeCheckpointIO()]
    if SLURMEnvironment.detect():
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
