"""A network from the user's own package, named by `model._target_`.

Loading a model imports nothing that its files name. So such a run's `model` is an export, which
needs no code, and its torch weights lie apart, for `init=`.
"""

from pathlib import Path

import numpy as np

from tse.errors import InputError
from tse.export.tracing import trace
from tse.inference.exported import ExportedModel
from tse.models.base import Network, network_type
from tse.models.runtime import TORCH_FOLDER, TorchModel
from tse.text.posts import Posts
from tse.training.config import TARGET, Model
from tse.training.targets import Factory

# More, and longer, than those that an export is traced with.
_TRIAL_POSTS = ["No", "so so good", "I did not expect to like it, and I was right about that one"]


def network_class(settings: Model) -> type[Network]:
    """The class that `model._target_` names, or else tse's own of that `model.name`."""
    if (target := settings.options.get(TARGET)) is None:
        return network_type(settings.name)
    found = Factory.of("model", {TARGET: target}).target
    if not (isinstance(found, type) and issubclass(found, Network)):
        raise InputError(f"model.{TARGET}={target} must be a subclass of tse.models.base.Network.")
    return found


def checked_export(model: TorchModel) -> ExportedModel:
    """The network's export, if that answers as the network does."""
    problem = f"{model.card.kind} is saved as an ONNX export, which"
    if not type(model.featuriser).__module__.startswith("tse.inputs."):
        raise InputError(f"{problem} can have only a featuriser from tse.inputs.")
    batch = model.featuriser(Posts.cut(_TRIAL_POSTS)).batch(np.arange(len(_TRIAL_POSTS)))
    model.network.eval()
    expected = model.logits(batch)
    try:
        exported = trace(model)
        found = exported.logits(batch)
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise InputError(f"{problem} fails: {str(error).splitlines()[0]}") from error
    for ours, theirs in zip(found, expected, strict=True):
        if ours is None or theirs is None:
            continue
        if ours.shape != theirs.shape or not np.allclose(ours, theirs, rtol=1e-3, atol=1e-3):
            raise InputError(
                f"{problem} answers differently. Does `forward` read a tensor's size or value "
                "as a Python number?"
            )
    return exported


def save_own_network(model: TorchModel, run: Path) -> None:
    model.save(run / TORCH_FOLDER)
    model.network.cpu()
    checked_export(model).save(run / "model")
