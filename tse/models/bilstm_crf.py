"""GloVe and n-grams, a BiLSTM, and a CRF that tags one span under each label."""

from torch import Tensor

from tse.models.base import BiLSTMNetwork, Scores
from tse.models.layers.crf import TAGS, SingleSpanCRF
from tse.models.layers.sequence import pool
from tse.models.layers.spans import WordScores


class BiLSTMCRF(BiLSTMNetwork):
    def add_span_layers(self, state_size: int, labels: int) -> None:
        self.emissions = WordScores(state_size, labels, len(TAGS))
        self.crf = SingleSpanCRF(labels)

    def forward(
        self, words: Tensor, pieces: Tensor, ngrams: Tensor, shapes: Tensor, lengths: Tensor
    ) -> Scores:
        states = self.encoder(self.embedding(words, pieces, ngrams, shapes), lengths)
        paths = self.crf(self.emissions(states), lengths)
        return Scores(self.classifier(pool(states, lengths)), self.prior(paths, lengths))
