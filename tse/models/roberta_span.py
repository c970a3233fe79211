"""A pretrained transformer, with a sentiment head and a start/end head over one pass."""

from collections.abc import Iterator
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from tse.errors import InputError
from tse.inputs.subwords import SubwordFeaturiser
from tse.models.base import Network, Scores
from tse.models.layers.sequence import BiLSTM, SequenceDropout, mask_of, select
from tse.models.layers.spans import SpanPrior, WordScores, start_end_table
from tse.text.lexicon import Lexicon
from tse.text.normalise import SHAPES
from tse.text.posts import Posts
from tse.text.spelling import repeated_words

_LAYERS_READ = 3
_SHAPE_SIZE = 16


class RobertaSpan(Network):
    featuriser_type = SubwordFeaturiser
    gains_from_cpu_bf16 = True
    featuriser: SubwordFeaturiser

    def __init__(
        self,
        featuriser: SubwordFeaturiser,
        *,
        labels: int,
        heads: int = 1,
        encoder: dict[str, Any],
        head_size: int,
        dropout: float,
        frozen_share: float,
        layer_decay: float,
        head_rate_scale: float,
    ) -> None:
        super().__init__()
        # Naming the attention here stops a saved config from naming a kernel to download and run.
        self.encoder = AutoModel.from_config(
            AutoConfig.for_model(**encoder),
            attn_implementation=None,
            dtype=torch.float32,
            trust_remote_code=False,
        )
        self.encoder.pooler = None
        size = self.encoder.config.hidden_size
        self.dropout = SequenceDropout(dropout)
        self.classifier = nn.Linear(size, heads * labels)
        with torch.no_grad():  # the heads start alike, so that they ask the same of the encoder
            self.classifier.weight.copy_(self.classifier.weight[:labels].repeat(heads, 1))
        self.norm = nn.LayerNorm(size)
        self.shapes = nn.Embedding(SHAPES, _SHAPE_SIZE)
        self.context = BiLSTM(size + _SHAPE_SIZE, head_size, layers=1, dropout=dropout)
        self.word_scores = WordScores(size + 2 * head_size, labels, 3)
        nn.init.normal_(self.word_scores.weight, std=0.002)
        self.prior = SpanPrior(labels)

        self.layer_decay, self.head_rate_scale = layer_decay, head_rate_scale
        self.encoder.get_input_embeddings().requires_grad_(False)
        frozen = int(frozen_share * self._top())
        for parameter, depth in self._depths():
            if frozen and depth <= frozen:
                parameter.requires_grad_(False)

    @classmethod
    def create(
        cls, posts: Posts, *, backbone: str = "", spell_out: bool = False, **options: Any
    ) -> Self:
        try:
            # The tokenizer first: it is small, and may be a reason not to download the weights.
            tokenizer = AutoTokenizer.from_pretrained(backbone, trust_remote_code=False)
            if not tokenizer.is_fast:
                raise ValueError("it has no fast tokenizer, which spans need for their offsets.")
            pretrained = AutoModel.from_pretrained(backbone, trust_remote_code=False)
        except (ImportError, OSError, ValueError) as error:
            reason = str(error).strip().splitlines()[0]
            raise InputError(f"Can't load model.backbone={backbone}: {reason}") from error
        # RoBERTa's positions start at 2.
        longest = getattr(pretrained.config, "max_position_embeddings", 514) - 2
        tokenizer.backend_tokenizer.enable_truncation(longest)
        config = pretrained.config.to_diff_dict()
        lexicon = Lexicon(repeated_words(posts)) if spell_out else None
        network = cls.build(
            SubwordFeaturiser(tokenizer.backend_tokenizer, lexicon), encoder=config, **options
        )
        pretrained.pooler = None
        network.encoder.load_state_dict(pretrained.state_dict())
        return network

    def forward(
        self,
        tokens: Tensor,
        token_lengths: Tensor,
        first_tokens: Tensor,
        last_tokens: Tensor,
        shapes: Tensor,
        lengths: Tensor,
    ) -> Scores:
        mask = mask_of(token_lengths, tokens.shape[1])
        layers = self.encoder(tokens, attention_mask=mask, output_hidden_states=True).hidden_states
        states = self.dropout(self.norm(torch.stack(layers[-_LAYERS_READ:]).mean(0)))
        label_scores = self.classifier((states * mask[..., None]).sum(1) / token_lengths[:, None])

        # Words such as the marks of "!!!" share a token: their shapes and order tell them apart.
        words = (select(states, first_tokens) + select(states, last_tokens)) / 2
        context = self.context(torch.cat([words, self.shapes(shapes)], -1), lengths)
        table = start_end_table(self.word_scores(torch.cat([words, context], -1)))
        return Scores(label_scores, self.prior(table, lengths))

    @property
    def input_layer(self) -> nn.Module:
        return self.encoder.get_input_embeddings()  # type: ignore[no-any-return]

    def rate_scales(self) -> Iterator[tuple[nn.Parameter, float]]:
        top = self._top()
        scales = {weight: self.layer_decay ** (top - depth) for weight, depth in self._depths()}
        return ((weight, scales.get(weight, self.head_rate_scale)) for weight in self.parameters())

    def _top(self) -> int:
        """Not the config's number of layers: ALBERT's all share one set of weights."""
        return max(depth for _, depth in self._depths())

    def _depths(self) -> Iterator[tuple[nn.Parameter, int]]:
        """Each encoder parameter with its layer's number, counting the embeddings as 0."""
        depth = 0
        for name, parameter in self.encoder.named_parameters():
            depth = next((int(part) + 1 for part in name.split(".") if part.isdigit()), depth)
            yield parameter, depth
