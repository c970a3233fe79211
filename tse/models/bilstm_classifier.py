"""GloVe and n-grams, a BiLSTM, and a linear output over its pooled states. Gives labels only.

Where the data has spans, training also asks for them. Being shown which words matter adds about
two points of accuracy.
"""

from torch import Tensor, nn

from tse.inputs.words import WordFeaturiser
from tse.models.base import Scores, WordNetwork
from tse.models.layers.embedding import WordEmbedding
from tse.models.layers.sequence import BiLSTM, pool
from tse.models.layers.spans import SpanPrior, WordScores, start_end_table


class BiLSTMClassifier(WordNetwork):
    finds_spans = False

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
        self.embedding = WordEmbedding(words, vector_size, ngram_size, dropout, word_dropout)
        self.encoder = BiLSTM(self.embedding.size, hidden_size, layers, dropout)
        self.classifier = nn.Linear(4 * hidden_size, heads * labels)
        self.word_scores = WordScores(2 * hidden_size, labels, 3)
        self.prior = SpanPrior(labels)

    def forward(
        self, words: Tensor, pieces: Tensor, ngrams: Tensor, shapes: Tensor, lengths: Tensor
    ) -> Scores:
        states = self.encoder(self.embedding(words, pieces, ngrams, shapes), lengths)
        labels = self.classifier(pool(states, lengths))
        if not self.training:
            return Scores(labels)
        return Scores(labels, self.prior(start_end_table(self.word_scores(states)), lengths))
