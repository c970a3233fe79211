"""The LightningModule that trains any network."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from pytorch_lightning import LightningModule
from pytorch_lightning.utilities.types import OptimizerLRScheduler
from torch import Tensor, nn

from tse.arrays import Ints
from tse.inference.batch import ScoredBatch, score_batch
from tse.inference.predictor import Predictor
from tse.models.layers.spans import SpanPrior
from tse.models.runtime import TorchModel
from tse.runs.scoring import metrics, prediction_table
from tse.training.data.datamodule import Chunk, TrainingBatch
from tse.training.devices.graphs import GraphedLoss
from tse.training.losses import cross_entropy, with_adversary


class SentimentModule(LightningModule):
    def __init__(
        self,
        model: TorchModel,
        validation: pd.DataFrame,
        *,
        seed: int,
        lr: float,
        prior_lr: float | None,
        weight_decay: float,
        warmup: float,
        label_weight: float,
        adversarial: float,
        cuda_graphs: bool,
    ) -> None:
        super().__init__()
        self.network = model.network
        # The validation rows are the first source's, and so are scored by its head.
        self.predictor = Predictor([model], head=next(iter(model.card.heads), None))
        self.validation, self.seed = validation, seed
        self.lr, self.prior_lr = lr, prior_lr
        self.weight_decay, self.warmup = weight_decay, warmup
        self.label_weight, self.adversarial = label_weight, adversarial
        self.cuda_graphs = cuda_graphs
        self._training_loss: Callable[[TrainingBatch], Tensor] = self.loss
        self._answered: list[tuple[Ints, ScoredBatch]] = []

    def loss(self, batch: TrainingBatch) -> Tensor:
        plain = partial(cross_entropy, self.network, batch, self.label_weight)
        if not self.adversarial:
            return plain()
        scaler = self._trainer and getattr(self.trainer.precision_plugin, "scaler", None)
        scale = scaler.get_scale() if scaler else 1.0
        return with_adversary(self.network, plain, self.adversarial, scale)

    def on_train_start(self) -> None:
        if self.cuda_graphs:
            weights = [weight for weight in self.parameters() if weight.requires_grad]
            self._training_loss = GraphedLoss(self.loss, weights)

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
        groups: dict[tuple[float, bool], list[nn.Parameter]] = defaultdict(list)
        priors = (each for each in self.network.modules() if isinstance(each, SpanPrior))
        own_rates = {weight: self.prior_lr for each in priors for weight in each.parameters()}
        for parameter, scale in self.network.rate_scales():
            if parameter.requires_grad:
                rate = own_rates.get(parameter) or self.lr * scale
                groups[rate, parameter.ndim > 1].append(parameter)
        optimizer = torch.optim.AdamW(
            [
                {
                    "params": weights,
                    "lr": rate,
                    "weight_decay": self.weight_decay * decays,
                }
                for (rate, decays), weights in groups.items()
            ],
            # A fused step unscales fp16 gradients itself, too late for Lightning to clip them.
            fused=not (self.trainer.gradient_clip_val and "mixed" in self.trainer.precision),
        )
        steps = self.trainer.estimated_stepping_batches
        peak = self.warmup * steps

        def rise_and_fall(step: int) -> float:
            return max(min((step + 1) / (peak + 1), (steps - step) / max(steps - peak, 1)), 0)

        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, rise_and_fall)
        return {
            "optimizer": optimizer,
            "lr_scheduler": {"scheduler": scheduler, "interval": "step"},
        }
