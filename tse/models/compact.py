"""A small, fast student: one summed embedding, a BiLSTM, and a label and a start/end head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tse.inputs.words import WordFeaturiser
from tse.models.base import Scores, WordNetwork
from tse.models.layers.embedding import WordEmbedding, mean_of_pieces
from tse.models.layers.sequence import BiLSTM, pool
from tse.models.layers.spans import SpanPrior, WordScores, start_end_table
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


class Compact(WordNetwork):
    def __init__(
        self,
        featuriser: WordFeaturiser,
        *,
        labels: int,
        heads: int = 1,
        vector_size: int,
        embedding_size: int,
        hidden_size: int,
        layers: int,
        dropout: float,
        word_dropout: float,
    ) -> None:
        super().__init__()
        words = len(featuriser.vocabulary)
        self.embedding = SummedEmbedding(words, vector_size, embedding_size, dropout, word_dropout)
        self.encoder = BiLSTM(embedding_size, hidden_size, layers, dropout)
        self.classifier = nn.Linear(4 * hidden_size, heads * labels)
        self.word_scores = WordScores(2 * hidden_size, labels, 3)
        self.prior = SpanPrior(labels)

    def forward(
        self, words: Tensor, pieces: Tensor, ngrams: Tensor, shapes: Tensor, lengths: Tensor
    ) -> Scores:
        states = self.encoder(self.embedding(words, pieces, ngrams, shapes), lengths)
        table = start_end_table(self.word_scores(states))
        return Scores(self.classifier(pool(states, lengths)), self.prior(table, lengths))
