"""The loss on labels, from `loss.*`."""

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from tse.errors import InputError
from tse.text.labels import clean_label
from tse.training.config import TARGET, Loss
from tse.training.targets import Factory


class LabelLoss(nn.Module):
    """Cross-entropy, or the user's loss, summed over a batch.

    The user's is called as torch's are, with logits and target probabilities, both [N, L]. It gives
    their mean loss, or each row's.
    """

    class_weights: Tensor | None

    def __init__(self, settings: Loss, train: pd.DataFrame, labels: list[str]) -> None:
        super().__init__()
        weights = _class_weights(settings, train, labels)
        self.register_buffer("class_weights", weights, persistent=False)
        self.custom = _custom(settings, weights, len(labels)) if settings.options else None

    def forward(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Both are [B, H, L]. A row's targets sum to 1, over the heads that it teaches."""
        if self.custom is None:
            targets = targets if self.class_weights is None else targets * self.class_weights
            return -(targets * logits.log_softmax(2)).sum()
        shares = targets.sum(2)
        taught = (slice(None), 0) if targets.shape[1] == 1 else shares > 0
        losses = self.custom(logits[taught], targets[taught] / shares[taught][:, None])
        return (losses * shares[taught]).sum()  # type: ignore[no-any-return]


def _class_weights(settings: Loss, train: pd.DataFrame, labels: list[str]) -> Tensor | None:
    match settings.class_weights:
        case None:
            return None
        case dict(by_name):
            by_label = {clean_label(name): weight for name, weight in by_name.items()}
            weights = [by_label.get(label, 1.0) for label in labels]
            fits = by_label.keys() <= set(labels)
        case list(weights):
            fits = len(weights) == len(labels)
        case _:
            counts = train.groupby("sentiment").repeats.sum()
            weights, fits = list((counts.mean() / counts).reindex(labels, fill_value=1)), True
    if not fits:
        raise InputError(f"loss.class_weights doesn't fit the labels: {', '.join(labels)}.")
    return torch.from_numpy(np.array(weights, np.float32))


def _custom(settings: Loss, weights: Tensor | None, labels: int) -> nn.Module:
    factory, named = Factory.of("loss", settings.options), f"loss.{TARGET}"
    if weights is not None and not factory.takes("weight"):
        raise InputError(f"loss.class_weights would have no effect: {named} takes no `weight`.")
    loss: nn.Module = factory.instance(nn.Module, **{} if weights is None else {"weight": weights})
    if any(each.requires_grad for each in loss.parameters()):
        raise InputError(f"{named} has parameters, and only the network's are trained.")
    trial = torch.eye(labels).repeat(2, 1)
    try:
        shape = loss(trial, trial).shape
    except (RuntimeError, TypeError, ValueError, IndexError) as error:
        raise InputError(
            f"{named} must take logits and target probabilities, both [N, labels]: {error}"
        ) from error
    if shape not in ((), (len(trial),)):
        raise InputError(f"{named} must give the mean loss, or one for each row.")
    return loss
