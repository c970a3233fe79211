"""GloVe and n-grams, a BiLSTM, and a CRF that tags one span under each label."""

from torch import Tensor, nn

from tse.inputs.words import WordFeaturiser
from tse.models.base import Scores, WordNetwork
from tse.models.layers.crf import TAGS, SingleSpanCRF
from tse.models.layers.embedding import WordEmbedding
from tse.models.layers.sequence import BiLSTM, pool
from tse.models.layers.spans import SpanPrior, WordScores


class BiLSTMCRF(WordNetwork):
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
        self.emissions = WordScores(2 * hidden_size, labels, len(TAGS))
        self.crf = SingleSpanCRF(labels)
        self.prior = SpanPrior(labels)

    def forward(
        self, words: Tensor, pieces: Tensor, ngrams: Tensor, shapes: Tensor, lengths: Tensor
    ) -> Scores:
        states = self.encoder(self.embedding(words, pieces, ngrams, shapes), lengths)
        paths = self.crf(self.emissions(states), lengths)
        return Scores(self.classifier(pool(states, lengths)), self.prior(paths, lengths))
