"""A torch network as a model that `Predictor` can run, and its files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from tse.arrays import Floats, Ints
from tse.files import atomic_write
from tse.inference.card import ModelCard
from tse.inputs.base import Featuriser
from tse.models.base import Network, network_type

_WEIGHTS = "weights.safetensors"


@dataclass
class TorchModel:
    card: ModelCard
    network: Network

    @property
    def featuriser(self) -> Featuriser:
        return self.network.featuriser

    @torch.no_grad()
    def logits(self, batch: dict[str, Ints]) -> tuple[Floats, Floats | None]:
        device = next(self.network.parameters()).device
        labels, spans = self.network(
            **{name: torch.from_numpy(array).to(device) for name, array in batch.items()}
        )
        return labels.float().cpu().numpy(), spans.cpu().numpy() if self.card.finds_spans else None

    def save(self, folder: Path) -> None:
        with atomic_write(folder) as draft:
            draft.mkdir()
            self.card.save(draft)
            self.featuriser.save(draft)
            try:
                save_model(self.network, str(draft / _WEIGHTS))
            except SafetensorError as error:  # such as a full disk
                raise OSError(error) from error

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> Self:
        card = ModelCard.load(folder)
        kind = network_type(card.kind)
        network = kind.build(kind.featuriser_type.load(folder), **card.settings)
        load_model(network, folder / _WEIGHTS)
        return cls(card, network.to(device).eval())
