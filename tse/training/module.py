"""The LightningModule that trains any network."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.strategies import DDPStrategy, SingleDeviceStrategy
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor

from tse.arrays import Ints
from tse.inference.batch import ScoredBatch, score_batch
from tse.inference.predictor import Predictor
from tse.models.runtime import TorchModel
from tse.runs.scoring import metrics, prediction_table
from tse.training.config import Config
from tse.training.data.datamodule import Chunk, TrainingBatch
from tse.training.devices.graphs import GraphedLoss, GraphSetting, training_loss
from tse.training.label_loss import LabelLoss
from tse.training.losses import batch_loss, with_adversary
from tse.training.optimizers import Optimization


class SentimentModule(LightningModule):
    """A callback finds the network that is being trained in `network`."""

    def __init__(
        self,
        model: TorchModel,
        validation: pd.DataFrame,
        *,
        config: Config,
        optimization: Optimization,
        label_loss: LabelLoss,
        monitor: str | None,
    ) -> None:
        super().__init__()
        self.network = model.network
        # The validation rows are the first source's, and so are scored by its head.
        self.predictor = Predictor([model], head=next(iter(model.card.heads), None))
        self.validation, self.seed = validation, config.seed
        self.optimization, self.monitor, self.label_loss = optimization, monitor, label_loss
        self.label_weight, self.adversarial = config.loss.label_weight, config.loss.adversarial
        self.cuda_graphs: GraphSetting = config.trainer.cuda_graphs
        self._has_own_callbacks = bool(config.callbacks.options)
        self._training_loss: Callable[[TrainingBatch], Tensor] = self.loss
        self._answered: list[tuple[Ints, ScoredBatch]] = []

    def loss(self, batch: TrainingBatch) -> Tensor:
        plain = partial(batch_loss, self.network, batch, self.label_loss, self.label_weight)
        if not self.adversarial:
            return plain()
        return with_adversary(self.network, plain, self.adversarial, self._scaler())

    def _scaler(self) -> torch.GradScaler | None:
        return getattr(self.trainer.precision_plugin, "scaler", None) if self._trainer else None

    def on_train_start(self) -> None:
        weights = [weight for weight in self.parameters() if weight.requires_grad]
        self._training_loss = training_loss(
            self.loss,
            weights,
            cuda_graphs=self.cuda_graphs,
            scaler=self._scaler(),
            # Other strategies move or split the weights that a recording would point to.
            weights_stay=type(self.trainer.strategy) in (SingleDeviceStrategy, DDPStrategy),
        )

    def on_train_epoch_start(self) -> None:
        # A user's callback may have unfrozen weights, or changed a setting that a recording holds.
        loss = self._training_loss
        if self._has_own_callbacks and isinstance(loss, GraphedLoss) and not loss.gave_up:
            self.on_train_start()

    def on_train_end(self) -> None:
        self._training_loss = self.loss  # frees the recordings' memory

    def training_step(self, batch: TrainingBatch, batch_idx: int) -> Tensor:
        # Dropout depends on the position in the run alone, so a resumed run repeats it exactly.
        position = [self.seed, self.global_rank, self.current_epoch, batch_idx]
        self._generator().manual_seed(int(np.random.SeedSequence(position).generate_state(1)[0]))
        loss = self._training_loss(batch)
        self.log("train/loss", loss, prog_bar=True)
        return loss

    def _generator(self) -> torch.Generator:
        if self.device.type == "cuda":
            return torch.cuda.default_generators[self.device.index]
        return torch.default_generator

    def validation_step(self, chunk: Chunk) -> None:
        scored = score_batch(self.predictor.ensemble, chunk.texts, chunk.sentiments)
        self._answered.append((chunk.rows, scored))

    def on_validation_epoch_end(self) -> None:
        for name, score in metrics(self.gather_predictions(self.validation)).items():
            self.log(f"val/{name}", score, prog_bar=name in ("jaccard", "accuracy"))

    def test_step(self, chunk: Chunk) -> None:
        # Final scores are those that users will get from the saved model, in fp32.
        with torch.autocast(self.device.type, enabled=False):
            self.validation_step(chunk)

    def gather_predictions(self, examples: pd.DataFrame) -> pd.DataFrame:
        """Every rank's answers since the last call, beside their examples."""
        shares: list[Any] = [self._answered] * self.trainer.world_size
        if len(shares) > 1:
            torch.distributed.all_gather_object(shares, self._answered)
        self._answered = []
        rows, parts = zip(*(each for share in shares for each in share), strict=True)
        table = prediction_table(examples.iloc[np.concatenate(rows)], parts, self.predictor)
        return table.sort_index()

    def configure_optimizers(self) -> OptimizerLRScheduler:
        trainer = self.trainer
        # A fused step unscales fp16 gradients itself, too late for Lightning to clip them.
        fused = not (trainer.gradient_clip_val and "mixed" in trainer.precision)
        optimizer = self.optimization.optimizer(self.network, fused=fused)
        scheduler = self.optimization.scheduler(
            optimizer,
            steps=int(trainer.estimated_stepping_batches),
            epochs=trainer.max_epochs or 0,
            monitor=self.monitor,
        )
        return {"optimizer": optimizer, "lr_scheduler": scheduler}  # type: ignore[return-value]
