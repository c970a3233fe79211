"""What every network provides, and how one is found by name."""

import importlib
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import Tensor, nn

from tse.errors import InputError
from tse.inputs.base import Featuriser
from tse.inputs.vectors import WordVectors
from tse.inputs.words import WordFeaturiser
from tse.models.layers.embedding import WordEmbedding
from tse.models.layers.sequence import BiLSTM
from tse.models.layers.spans import SpanPrior, WordScores
from tse.text.posts import Posts

# Learned word vectors overfit long before the layers above them have finished learning.
_NGRAM_RATE = 0.4


class Scores(NamedTuple):
    labels: Tensor  # [B, H * L] logits, head after head
    spans: Tensor | None = None  # [B, L, W, W] logits of (first word, last word) under each label
    features: Tensor | None = None  # [B, D] what the labels came from, for `tse adapt`


class Network(nn.Module, ABC):
    """Maps its featuriser's arrays to `Scores`.

    The constructor builds an untrained network from a featuriser and JSON settings, and touches
    no file or hub, so that a saved model loads anywhere. `create` adds what is pretrained.
    It is given `labels`, their number, and also `heads` if training has several sources.
    """

    featuriser_type: ClassVar[type[Featuriser]]
    finds_spans: ClassVar[bool] = True
    # Whether bf16 pays on a CPU that has it: only where large matrix products dominate.
    gains_from_cpu_bf16: ClassVar[bool] = False

    featuriser: Featuriser
    settings: dict[str, Any]

    @classmethod
    def build(cls, featuriser: Featuriser, **settings: Any) -> Self:
        """Call the constructor, and keep its arguments for saving."""
        network = cls(featuriser, **settings)
        network.featuriser, network.settings = featuriser, settings
        return network

    @classmethod
    @abstractmethod
    def create(cls, posts: Posts, **options: Any) -> Self:
        """A network ready to train on these posts, from the options in its YAML file."""

    @property
    @abstractmethod
    def input_layer(self) -> nn.Module:
        """The layer that gives the embeddings, which adversarial training perturbs."""

    def rate_scales(self) -> Iterator[tuple[nn.Parameter, float]]:
        """Each parameter, with its learning rate as a multiple of the optimiser's."""
        return ((parameter, 1.0) for parameter in self.parameters())


class WordNetwork(Network):
    """A network that starts from a `WordEmbedding`."""

    featuriser_type = WordFeaturiser
    embedding: WordEmbedding

    @classmethod
    def create(cls, posts: Posts, *, vectors: WordVectors | None = None, **options: Any) -> Self:
        if vectors is None:
            return cls.build(WordFeaturiser([]), vector_size=0, **options)
        featuriser = WordFeaturiser.fit(posts, vectors.words)
        network = cls.build(featuriser, vector_size=vectors.matrix.shape[1], **options)
        network.embedding.vectors = torch.from_numpy(vectors.table(featuriser.vocabulary))
        return network

    @property
    def input_layer(self) -> nn.Module:
        return self.embedding

    def rate_scales(self) -> Iterator[tuple[nn.Parameter, float]]:
        ngrams = self.embedding.ngrams.weight
        return ((each, _NGRAM_RATE if each is ngrams else 1.0) for each in self.parameters())


class BiLSTMNetwork(WordNetwork):
    """A word embedding, a BiLSTM, a classifier over its pooled states, and layers for spans."""

    embedding_type: ClassVar[type[WordEmbedding]] = WordEmbedding

    def __init__(
        self,
        featuriser: WordFeaturiser,
        *,
        labels: int,
        heads: int = 1,
        vector_size: int,
        ngram_size: int,
        hidden_size: int,
        layers: int,
        dropout: float,
        word_dropout: float,
    ) -> None:
        super().__init__()
        words = len(featuriser.vocabulary)
        self.embedding = self.embedding_type(words, vector_size, ngram_size, dropout, word_dropout)
        self.encoder = BiLSTM(self.embedding.size, hidden_size, layers, dropout)
        self.classifier = nn.Linear(4 * hidden_size, heads * labels)
        self.add_span_layers(2 * hidden_size, labels)
        self.prior = SpanPrior(labels)

    def add_span_layers(self, state_size: int, labels: int) -> None:
        """By default, a start, an end and an inside score for each word."""
        self.word_scores = WordScores(state_size, labels, 3)


def network_type(name: str) -> type[Network]:
    """The network in this package's file of that name. A saved model can name no other code."""
    if name in (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])):
        module = importlib.import_module(f"tse.models.{name}")
        for member in vars(module).values():
            is_network = isinstance(member, type) and issubclass(member, Network)
            if is_network and member.__module__ == module.__name__ != __name__:
                return member  # type: ignore[no-any-return]
    raise InputError(f"There is no model named {name!r}.")
