"""What prediction needs from a model in any runtime."""

from typing import NamedTuple, Protocol

from tse.arrays import Floats, Ints
from tse.inference.card import ModelCard
from tse.inputs.base import Featuriser


class Logits(NamedTuple):
    labels: Floats  # [B, H * L], head after head
    spans: Floats | None = None  # [B, L, W, W] of (first word, last word) under each label
    features: Floats | None = None  # [B, D] what the labels were computed from, if it says


class Model(Protocol):
    card: ModelCard

    @property
    def featuriser(self) -> Featuriser: ...

    def logits(self, batch: dict[str, Ints]) -> Logits:
        """The scores of one of its featuriser's batches."""

    def use_one_core(self) -> None:
        """Start no threads from now on, as the caller spreads batches over cores itself."""
