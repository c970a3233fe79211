"""GloVe and n-grams, a BiLSTM, and a linear output over its pooled states. Gives labels only.

Where the data has spans, training also asks for them. Being shown which words matter adds about
two points of accuracy.
"""

from torch import Tensor

from tse.models.base import BiLSTMNetwork, Scores
from tse.models.layers.sequence import pool
from tse.models.layers.spans import start_end_table


class BiLSTMClassifier(BiLSTMNetwork):
    finds_spans = False

    def forward(
        self, words: Tensor, pieces: Tensor, ngrams: Tensor, shapes: Tensor, lengths: Tensor
    ) -> Scores:
        states = self.encoder(self.embedding(words, pieces, ngrams, shapes), lengths)
        labels = self.classifier(pool(states, lengths))
        if not self.training:
            return Scores(labels)
        return Scores(labels, self.prior(start_end_table(self.word_scores(states)), lengths))
