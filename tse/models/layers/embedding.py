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
        self.ngrams = nn.EmbeddingBag(NGRAM_BUCKETS, ngram_size, mode="sum", padding_idx=0)
        nn.init.normal_(self.ngrams.weight, std=0.02)
        self.shapes = nn.Embedding(SHAPES, _SHAPE_SIZE)
        nn.init.normal_(self.shapes.weight, std=0.1)
        self.dropout = SequenceDropout(dropout)
        self.word_dropout = nn.Dropout(word_dropout)
        self.size = vector_size + ngram_size + _SHAPE_SIZE

    def forward(self, pieces: Tensor, ngrams: Tensor, shapes: Tensor) -> Tensor:
        """[B, W, size], from the arrays of `WordInputs`."""
        piece_counts = (pieces > 0).sum(-1, keepdim=True).clamp(min=1)
        pretrained = functional.embedding(pieces, self.vectors).sum(2) / piece_counts
        learned = self.ngrams(ngrams.flatten(0, 1)).unflatten(0, shapes.shape)
        # Hiding a word's learned vector keeps the network from memorising rare words.
        learned = learned * self.word_dropout(torch.ones_like(learned[..., :1]))
        return self.dropout(torch.cat([pretrained, learned, self.shapes(shapes)], -1))  # type: ignore[no-any-return]
