"""The fastest network, meant to learn from a teacher: a lexicon's tokens and a few convolutions."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from tse.inputs.tokens import TRAITS, TokenFeaturiser
from tse.inputs.vectors import WordVectors
from tse.models.base import Network, Scores
from tse.models.layers.sequence import SequenceDropout, mask_of, select
from tse.models.layers.spans import IMPOSSIBLE, SpanPrior, WordScores, start_end_table
from tse.text.identities import STAND_INS
from tse.text.lexicon import Lexicon
from tse.text.posts import Posts
from tse.text.spelling import repeated_words

_MOST_WORDS = 80_000
_CORRECTION_RATE = 0.4  # or rare words are memorised before the layers above have learned


class TokenEmbedding(nn.Module):
    """A pretrained vector, a learned correction and the token's traits, added up."""

    vectors: Tensor

    def __init__(self, words: int, vector_size: int, size: int, word_dropout: float) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(words + 1, vector_size))
        self.projection = nn.Parameter(torch.randn(vector_size, size) * 0.03)
        self.corrections = nn.Parameter(torch.randn(words + 1, size) * 0.01)
        self.traits = nn.ParameterList(torch.randn(count, size) * 0.02 for count in TRAITS)
        self.word_dropout = nn.Dropout(word_dropout)

    def forward(self, tokens: Tensor, traits: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():  # where one table is a constant, and replaces the three
            words = functional.embedding(tokens, self.vectors @ self.projection + self.corrections)
        else:
            corrections = functional.embedding(tokens, self.corrections)
            kept = self.word_dropout(torch.ones_like(corrections[..., :1]))
            words = (
                functional.embedding(tokens, self.vectors) @ self.projection + corrections * kept
            )
        shapes, roles, edges = self.traits
        table = (shapes[:, None, None] + roles[:, None] + edges).flatten(0, 2)
        return words + functional.embedding(traits, table)


class ConvSpan(Network):
    """Each convolution is one matrix product over a token and its two neighbours.

    Beyond either end of a post, its last token there is repeated. Padding repeats it too, so
    that only the attention needs a mask.
    """

    featuriser_type = TokenFeaturiser
    featuriser: TokenFeaturiser

    def __init__(
        self,
        featuriser: TokenFeaturiser,
        *,
        labels: int,
        heads: int = 1,
        vector_size: int,
        size: int,
        dilations: Sequence[int],
        head_size: int,
        dropout: float,
        word_dropout: float,
    ) -> None:
        super().__init__()
        self.dilations = list(dilations)
        words = len(featuriser.lexicon.words)
        self.embedding = TokenEmbedding(words, vector_size, size, word_dropout)
        self.dropout = SequenceDropout(dropout)
        self.convolutions = nn.ModuleList(nn.Linear(3 * size, size) for _ in dilations)
        self.summary = nn.Linear(size, size)
        self.attention = nn.Linear(size, 1)
        self.hidden = nn.Linear(2 * size, head_size)
        self.classifier = nn.Linear(head_size, heads * labels)
        self.word_scores = WordScores(size, labels, 3)
        self.prior = SpanPrior(labels)

    @classmethod
    def create(cls, posts: Posts, *, vectors: WordVectors | None = None, **options: Any) -> Self:
        """Its lexicon is the words that have `vectors`, or else those that the posts repeat."""
        if vectors is None:
            listed = dict.fromkeys([*repeated_words(posts), *STAND_INS.values(), *STAND_INS])
            return cls.build(TokenFeaturiser(Lexicon(list(listed))), vector_size=0, **options)
        words = vectors.words[:_MOST_WORDS]
        network = cls.build(
            TokenFeaturiser(Lexicon(words)), vector_size=vectors.matrix.shape[1], **options
        )
        network.embedding.vectors = torch.from_numpy(vectors.table(words))
        return network

    def forward(
        self,
        tokens: Tensor,
        traits: Tensor,
        token_lengths: Tensor,
        first_tokens: Tensor,
        lengths: Tensor,
    ) -> Scores:
        count, width = tokens.shape
        # Places [B, T] are counted through the whole batch.
        firsts = torch.arange(count, device=tokens.device)[:, None] * width
        finals = firsts + token_lengths[:, None] - 1
        places = torch.minimum(firsts + torch.arange(width, device=tokens.device), finals)
        tokens, traits = (each.reshape(-1).gather(0, places.view(-1)) for each in (tokens, traits))
        states = embedded = self.dropout(self.embedding(tokens, traits).view(count, width, -1))
        for dilation, convolution in zip(self.dilations, self.convolutions, strict=True):
            if convolution is self.convolutions[-1]:  # which also sees the post as a whole
                states = states + self.summary(states.amax(1))[:, None]
            left = torch.maximum(places - dilation, firsts)
            right = torch.minimum(places + dilation, finals)
            rows = torch.stack([left, places, right], 2).view(-1)
            neighbours = states.flatten(0, 1).index_select(0, rows)
            change = convolution(neighbours.view(-1, convolution.in_features)).relu()
            states = states + change.view(count, width, -1)

        attention = self.attention(states).transpose(1, 2)
        attention = attention + IMPOSSIBLE * ~mask_of(token_lengths, width)[:, None]
        attended = (attention.softmax(2).to(states.dtype) @ states)[:, 0]
        pooled = torch.cat([attended, states.amax(1)], 1)
        labels = self.classifier(self.hidden(pooled).relu())
        # The embeddings still show a post's subject, which an adapter can use.
        features = torch.cat([pooled, embedded.amax(1)], 1)
        table = start_end_table(self.word_scores(select(states, first_tokens)))
        return Scores(labels, self.prior(table, lengths), features)

    def rate_scales(self) -> Iterator[tuple[nn.Parameter, float]]:
        corrections = self.embedding.corrections
        return (
            (each, _CORRECTION_RATE if each is corrections else 1) for each in self.parameters()
        )

    @property
    def input_layer(self) -> nn.Module:
        return self.embedding
