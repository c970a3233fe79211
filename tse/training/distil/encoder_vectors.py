"""Word vectors from a trained transformer, which pass on what it knows of rare words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm.auto import tqdm

from tse.errors import InputError
from tse.inputs.base import batches_by_length
from tse.inputs.subwords import SubwordFeaturiser
from tse.inputs.vectors import WordVectors
from tse.models.roberta_span import RobertaSpan
from tse.text.emoji import every_emoji
from tse.text.identities import STAND_INS
from tse.text.normalise import normalise
from tse.text.posts import Posts
from tse.text.spelling import repeated_words, spelled_out
from tse.training.data.corpus import Corpus
from tse.training.devices.hardware import mixed_precision_type
from tse.training.distil.cache import cached
from tse.training.distil.teacher import unlabelled_texts
from tse.training.leakage import open_earlier_network

_SIZE = 256
_MOST_REPEATED_WORDS = 56_000


def encoder_vectors(
    run: str, corpus: Corpus, unlabelled: str | Sequence[str] | None, device: str
) -> WordVectors:
    """For the words that training will meet twice, and those that the tokenizer keeps whole."""
    model = open_earlier_network(run, corpus, device)
    network = model.network
    if not isinstance(network, RobertaSpan):
        raise InputError(f"model.vectors={run} is a folder, but not a roberta_span run.")
    texts = [*corpus.train.text, *unlabelled_texts(unlabelled, corpus)]
    words = _vocabulary(texts, network.featuriser)
    arrays = cached((model.card.digest, words), lambda: _vectors(network, words, device))
    return WordVectors(Path(run).name, words, arrays["vectors"])


def _vocabulary(texts: Sequence[str], featuriser: SubwordFeaturiser) -> list[str]:
    """Commonest first. The tokenizer's parts of words come last, to spell unknown words with."""
    repeated = repeated_words(Posts.cut(texts))[:_MOST_REPEATED_WORDS]
    tokenizer = featuriser.tokenizer
    tokens = tokenizer.decode_batch([[number] for number in range(tokenizer.get_vocab_size())])
    # Where tokens that begin a word carry its space, the others are only parts of words.
    tokens = sorted(tokens, key=lambda token: not token.startswith(" "))
    known = [normalise(token) for token in map(str.strip, tokens) if token.isalpha()]
    return list(dict.fromkeys([*repeated, *STAND_INS, *spelled_out(every_emoji()), *known]))


@torch.no_grad()
def _vectors(network: RobertaSpan, words: list[str], device: str) -> dict[str, np.ndarray]:
    inputs = network.featuriser(Posts.cut(words))
    batches = list(
        batches_by_length(inputs.lengths, 1024 if device == "cpu" else 16_384, pad=False)
    )
    dtype = mixed_precision_type(device, network.gains_from_cpu_bf16)
    parts = []
    for rows in tqdm(batches, "Reading words", leave=False, delay=2, disable=None):
        tokens = torch.from_numpy(inputs.tokens.padded(rows)).to(device)
        with torch.autocast(device, dtype, enabled=dtype is not None):
            layers = network.encoder(tokens, output_hidden_states=True).hidden_states
        # The first layer knows spelling and topic, the middle one grammar, the last sentiment.
        chosen = torch.stack([layers[0], layers[len(layers) // 2], layers[-1]], 2)
        parts.append(chosen[:, 1:-1].float().mean(1).nan_to_num().cpu())
    states = torch.cat(parts)
    states -= states.mean(0)
    states = states.div_(states.std((0, 2), keepdim=True)).flatten(1)
    _, directions = torch.linalg.eigh(states.T @ states)
    reduced = states @ directions[:, -_SIZE:]
    reduced /= 2 * reduced.std()  # about GloVe's spread
    return {"vectors": reduced.numpy()[np.concatenate(batches).argsort()]}
