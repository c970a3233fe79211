"""A torch network as a model that `Predictor` can run, and its files."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from tse.arrays import Ints
from tse.files import atomic_write
from tse.inference.card import ModelCard
from tse.inference.model import Logits
from tse.inputs.base import Featuriser
from tse.models.base import Network, network_type

TORCH_FOLDER = "network"  # in the run of a network from outside tse, whose model is an export
_WEIGHTS = "weights.safetensors"


@dataclass
class TorchModel:
    card: ModelCard
    network: Network
    uses_every_core: bool = True

    @property
    def featuriser(self) -> Featuriser:
        return self.network.featuriser

    @property
    def on_gpu(self) -> bool:
        return next(self.network.parameters()).is_cuda

    @torch.no_grad()
    def logits(self, batch: dict[str, Ints]) -> Logits:
        device = next(self.network.parameters()).device
        arrays = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
        with nullcontext() if self.uses_every_core else one_thread():
            scores = self.network(**arrays)
        if not self.card.finds_spans:
            scores = scores._replace(spans=None)
        given = ((name, each) for name, each in scores._asdict().items() if each is not None)
        return Logits(**{name: each.float().cpu().numpy() for name, each in given})

    def use_one_core(self) -> None:
        self.uses_every_core = False
        self.featuriser.use_one_core()

    def save(self, folder: Path) -> None:
        with atomic_write(folder) as draft:
            draft.mkdir()
            self.featuriser.save(draft)
            try:
                save_model(self.network, str(draft / _WEIGHTS))
            except SafetensorError as error:  # such as a full disk
                raise OSError(error) from error
            self.card.save(draft)

    @classmethod
    def load(
        cls, folder: Path, card: ModelCard, device: str = "cpu", kind: type[Network] | None = None
    ) -> Self:
        """`kind` is the class of a network that isn't tse's, which only a caller may name."""
        kind = kind or network_type(card.kind)
        network = kind.build(kind.featuriser_type.load(folder), **card.settings)
        load_model(network, folder / _WEIGHTS)
        return cls(card, network.to(device).eval())


@contextmanager
def one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()  # each of Python's threads has a count of its own
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
