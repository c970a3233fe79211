"""What training minimises. Both losses are in fp32 under any precision."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from tse.models.base import Network
from tse.training.datamodule import TrainingBatch


def cross_entropy(network: Network, batch: TrainingBatch, label_weight: float) -> Tensor:
    """Over labels and over spans. For a CRF, the latter is the negative log-likelihood."""
    scores = network(**batch.inputs)
    loss = label_weight * functional.cross_entropy(scores.labels.float(), batch.labels)
    if scores.spans is None:
        return loss
    table = scores.spans[torch.arange(len(batch.explained)), batch.explained]
    return loss + functional.cross_entropy(table.flatten(1), batch.spans.flatten(1))


def with_adversary(
    network: Network, loss: Callable[[], Tensor], radius: float, scale: float = 1.0
) -> Tensor:
    """The mean of the loss, and of the loss with each tweet's embeddings moved to raise it most.

    This is the fast gradient method: one step, of length `radius`, along the gradient.
    `scale` is the loss scaler's, which keeps small gradients from vanishing in fp16.
    """
    embedded: list[Tensor] = []
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    with network.input_layer.register_forward_hook(
        lambda layer, inputs, output: embedded.append(output.requires_grad_())
    ):
        clean = loss()
    scaled = torch.autograd.grad(clean * scale, [*embedded, *weights], materialize_grads=True)
    slope, *gradients = (each.float() / scale for each in scaled) if scale != 1 else scaled
    push = radius * functional.normalize(slope.flatten(1)).view_as(slope)
    with network.input_layer.register_forward_hook(lambda layer, inputs, output: output + push):
        attacked = loss()
    # Stands in for the clean loss, with its gradients, and so saves a second backward pass.
    linear = torch.stack([(w * g).sum() for w, g in zip(weights, gradients, strict=True)]).sum()
    return (attacked + clean.detach() + (linear - linear.detach())) / 2
