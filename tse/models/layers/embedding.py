"""A vector for any word, from frozen GloVe, learned n-grams and its shape."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tse.inputs.words import NGRAM_BUCKETS
from tse.models.layers.sequence import SequenceDropout
from tse.text.normalise import SHAPES

_SHAPE_SIZE = 14


class WordEmbedding(nn.Module):
    vectors: Tensor

    def __init__(
        self, words: int, vector_size: int, ngram_size: int, dropout: float, word_dropout: float
    ) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(words + 1, vector_size))
        self.ngrams = Ngrams(ngram_size)
        self.shapes = nn.Embedding(SHAPES, _SHAPE_SIZE)
        nn.init.normal_(self.shapes.weight, std=0.1)
        self.dropout = SequenceDropout(dropout)
        self.word_dropout = WordDropout(word_dropout)
        self.size = vector_size + ngram_size + _SHAPE_SIZE

    def forward(self, words: Tensor, pieces: Tensor, ngrams: Tensor, shapes: Tensor) -> Tensor:
        """[B, W, size], from the arrays of `WordInputs`."""
        pretrained = functional.embedding(words, mean_of_pieces(self.vectors, pieces))
        learned = functional.embedding(words, self.ngrams(ngrams))
        parts = [pretrained, self.word_dropout(learned), self.shapes(shapes)]
        return self.dropout(torch.cat(parts, -1))  # type: ignore[no-any-return]


class Ngrams(nn.EmbeddingBag):
    """The sum of each word's n-gram vectors: [V, n-grams] -> [V, size]."""

    def __init__(self, size: int) -> None:
        super().__init__(NGRAM_BUCKETS, size, mode="sum", padding_idx=0)
        nn.init.normal_(self.weight, std=0.02)

    def forward(self, input: Tensor, *_: object) -> Tensor:
        if self.training:
            return super().forward(input)
        # The same sum, in operations that ONNX has.
        padding = self.weight[0] * (input == 0).sum(1, keepdim=True)
        return functional.embedding(input, self.weight).sum(1) - padding


class WordDropout(nn.Dropout):
    """Hides whole words' learned vectors, so that a network can't memorise rare words."""

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones_like(input[..., :1])) if self.training else input


def mean_of_pieces(vectors: Tensor, pieces: Tensor) -> Tensor:
    """[V, D] from a table whose row 0, for padding, is zero."""
    return functional.embedding(pieces, vectors).sum(1) / (pieces > 0).sum(1, keepdim=True).clamp(
        min=1
    )
