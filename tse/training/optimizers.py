"""The optimiser and the schedule of its rate, from `optimizer.*` and `scheduler.*`."""

from collections import defaultdict
from typing import Any

import torch
from torch import nn
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler, ReduceLROnPlateau

from tse.errors import InputError
from tse.models.base import Network
from tse.models.layers.spans import SpanPrior
from tse.training.config import TARGET, Config
from tse.training.targets import Factory

_STEP_COUNTS = ("total_steps", "num_training_steps")  # in torch's schedulers, and in transformers'


class Optimization:
    """Makes an optimiser and its scheduler. Construction imports and tries what is named."""

    def __init__(self, config: Config) -> None:
        self.settings, self.schedule = config.optimizer, config.scheduler
        self._optimizer = Factory.of("optimizer", self.settings.options, AdamW)
        self._scheduler = self.schedule and Factory.of("scheduler", self.schedule.options)
        if self.settings.options or self.schedule:
            trial = self._optimizer.instance(Optimizer, [torch.zeros(1, 1)], lr=self.settings.lr)
            self.scheduler(trial, steps=100, epochs=10, monitor="val/accuracy")

    def optimizer(self, network: Network, *, fused: bool) -> Optimizer:
        """With a group for each rate, and no decay on vectors. Only the default is `fused`."""
        settings = self.settings
        groups: dict[tuple[float, bool], list[nn.Parameter]] = defaultdict(list)
        priors = (each for each in network.modules() if isinstance(each, SpanPrior))
        own_rates = {weight: settings.prior_lr for each in priors for weight in each.parameters()}
        for parameter, scale in network.rate_scales():
            if parameter.requires_grad:
                own = own_rates.get(parameter)
                rate = settings.lr * scale if own is None else own
                groups[rate, parameter.ndim > 1].append(parameter)
        parameters = [
            {"params": weights, "lr": rate, "weight_decay": settings.weight_decay * decays}
            for (rate, decays), weights in groups.items()
        ]
        offered = {"lr": settings.lr} if TARGET in settings.options else {"fused": fused}
        return self._optimizer(parameters, **offered)  # type: ignore[no-any-return]

    def scheduler(
        self, optimizer: Optimizer, *, steps: int, epochs: int, monitor: str | None
    ) -> dict[str, Any]:
        """The scheduler and when it steps, as Lightning takes them."""
        if not (self.schedule and self._scheduler):
            return {"scheduler": self._rise_and_fall(optimizer, steps), "interval": "step"}
        counts_steps = any(map(self._scheduler.takes, _STEP_COUNTS))
        interval = self.schedule.interval or ("step" if counts_steps else "epoch")
        length = steps if interval == "step" else epochs
        offered: dict[str, Any] = dict.fromkeys([*_STEP_COUNTS, "T_max"], max(length, 1))
        if self._scheduler.target is ReduceLROnPlateau:
            if monitor is None or interval == "step":
                raise InputError("scheduler._target_ needs a validation score for each step.")
            offered["mode"] = "max"
        scheduler = self._scheduler.instance(LRScheduler, optimizer, **offered)
        return {"scheduler": scheduler, "interval": interval, "monitor": monitor}

    def _rise_and_fall(self, optimizer: Optimizer, steps: int) -> LRScheduler:
        peak = self.settings.warmup * steps

        def share(step: int) -> float:
            return max(min((step + 1) / (peak + 1), (steps - step) / max(steps - peak, 1)), 0)

        return LambdaLR(optimizer, share)
