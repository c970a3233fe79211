"""A small, fast student: one summed embedding, a BiLSTM, and a label and a start/end head."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from tse.inputs.words import WordFeaturiser
from tse.models.base import BiLSTMNetwork, Scores
from tse.models.layers.embedding import WordEmbedding, mean_of_pieces
from tse.models.layers.sequence import pool
from tse.models.layers.spans import start_end_table
from tse.text.normalise import SHAPES


class SummedEmbedding(WordEmbedding):
    """Adds its parts, so that the pretrained vectors may be wide at no cost once exported."""

    def __init__(
        self, words: int, vector_size: int, size: int, dropout: float, word_dropout: float
    ) -> None:
        super().__init__(words, vector_size, size, dropout, word_dropout)
        self.projection = nn.Parameter(torch.randn(vector_size, size) * 0.03)
        self.shapes = nn.Embedding(SHAPES, size)
        nn.init.normal_(self.shapes.weight, std=0.02)
        self.size = size

    def forward(self, words: Tensor, pieces: Tensor, ngrams: Tensor, shapes: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():  # where the product is a constant, and replaces both
            pretrained = mean_of_pieces(self.vectors @ self.projection, pieces)
        else:
            pretrained = mean_of_pieces(self.vectors, pieces) @ self.projection
        distinct = pretrained + self.word_dropout(self.ngrams(ngrams))
        return self.dropout(functional.embedding(words, distinct) + self.shapes(shapes))  # type: ignore[no-any-return]


class Compact(BiLSTMNetwork):
    embedding_type = SummedEmbedding

    def __init__(self, featuriser: WordFeaturiser, *, embedding_size: int, **options: Any) -> None:
        super().__init__(featuriser, ngram_size=embedding_size, **options)

    def forward(
        self, words: Tensor, pieces: Tensor, ngrams: Tensor, shapes: Tensor, lengths: Tensor
    ) -> Scores:
        states = self.encoder(self.embedding(words, pieces, ngrams, shapes), lengths)
        table = start_end_table(self.word_scores(states))
        return Scores(self.classifier(pool(states, lengths)), self.prior(table, lengths))
