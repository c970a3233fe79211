"""What training minimises. Both losses are in fp32 under any precision."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import GradScaler, Tensor
from torch.nn import functional

from tse.models.base import Network
from tse.training.data.datamodule import TrainingBatch
from tse.training.label_loss import LabelLoss


def batch_loss(
    network: Network, batch: TrainingBatch, label_loss: LabelLoss, label_weight: float
) -> Tensor:
    """The label loss plus the spans' cross-entropy, for a post on average."""
    scores = network(**batch.inputs)
    with torch.autocast(batch.labels.device.type, enabled=False):
        total = label_weight * label_loss(scores.labels.float().view_as(batch.labels), batch.labels)
    if scores.spans is not None:
        pairs = batch.firsts.long() * scores.spans.shape[3] + batch.lasts
        spans = scores.spans.flatten(2).log_softmax(2).gather(2, pairs)
        total = total - (batch.span_weights * spans).sum()
    return total / len(batch.labels)  # type: ignore[no-any-return]


def with_adversary(
    network: Network, loss: Callable[[], Tensor], radius: float, scaler: GradScaler | None = None
) -> Tensor:
    """The mean of the loss, and of the loss with each tweet's embeddings moved to raise it most.

    This is the fast gradient method: one step, of length `radius`, along the gradient.
    """
    embedded: list[Tensor] = []
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    with network.input_layer.register_forward_hook(
        lambda layer, inputs, output: embedded.append(output.requires_grad_())
    ):
        clean = loss()
    slope, *gradients = gradients_of(clean, [*embedded, *weights], scaler)
    push = radius * functional.normalize(slope.flatten(1)).view_as(slope)
    with network.input_layer.register_forward_hook(lambda layer, inputs, output: output + push):
        attacked = loss()
    return (attacked + with_gradients(clean, weights, gradients)) / 2


def gradients_of(
    loss: Tensor, inputs: Sequence[Tensor], scaler: GradScaler | None = None
) -> Sequence[Tensor]:
    """The loss's gradient for each input, with zeros for one that it doesn't use.

    The `scaler` keeps small gradients from vanishing in fp16. The results are unscaled again.
    """
    if scaler is not None:
        scale = scaler.scale(torch.ones_like(loss))  # `get_scale` would wait for the GPU
        return [each.float() / scale for each in gradients_of(loss * scale, inputs)]
    with torch.autocast(loss.device.type, enabled=False):  # or fp32 layers would lose precision
        return torch.autograd.grad(loss, inputs, materialize_grads=True)


def with_gradients(loss: Tensor, weights: Sequence[Tensor], gradients: Sequence[Tensor]) -> Tensor:
    """Stands in for a loss whose gradients are known, and so saves a backward pass."""
    return _KnownGradients.apply(loss.detach(), gradients, *weights)  # type: ignore[no-any-return, no-untyped-call]


class _KnownGradients(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, loss: Tensor, gradients: Sequence[Tensor], *weights: Tensor) -> Tensor:
        ctx.gradients = gradients
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, *outer: Tensor) -> tuple[Tensor | None, ...]:
        # One call for all the weights, where a GPU would wait for a loop over them.
        return None, None, *torch._foreach_mul(list(ctx.gradients), outer[0])
