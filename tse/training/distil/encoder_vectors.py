"""Word vectors from a trained transformer, which pass on what it knows of rare words."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from tqdm.auto import tqdm

from tse.errors import InputError
from tse.inputs.base import batches_by_length
from tse.inputs.subwords import SubwordFeaturiser
from tse.inputs.vectors import WordVectors
from tse.models.roberta_span import RobertaSpan
from tse.text.normalise import normalise
from tse.text.words import Tweet, split_words
from tse.training.data.corpus import Corpus
from tse.training.devices.hardware import mixed_precision_type
from tse.training.distil.cache import cached, model_digest
from tse.training.distil.teacher import unlabelled_texts
from tse.training.leakage import open_earlier_network

_SIZE = 256
_MOST_WORDS = 50_000


def encoder_vectors(run: str, corpus: Corpus, unlabelled: str | None, device: str) -> WordVectors:
    """For the words that training will meet twice, and those that the tokenizer keeps whole."""
    network = open_earlier_network(run, corpus, device).network
    if not isinstance(network, RobertaSpan):
        raise InputError(f"model.vectors={run} is a folder, but not a roberta_span run.")
    texts = [*corpus.train.text, *unlabelled_texts(unlabelled, corpus)]
    words = _vocabulary(texts, network.featuriser)
    arrays = cached((model_digest(run), words), lambda: _vectors(network, words, device))
    return WordVectors(Path(run).name, words, arrays["vectors"])


def _vocabulary(texts: Iterable[str], featuriser: SubwordFeaturiser) -> list[str]:
    counts = Counter(normalise(word) for text in texts for word in split_words(text))
    repeated = [word for word, count in counts.most_common() if count > 1]
    tokenizer = featuriser.tokenizer
    tokens = tokenizer.decode_batch([[number] for number in range(tokenizer.get_vocab_size())])
    # Where tokens that begin a word carry its space, the others are only parts of words.
    whole = [token[1:] for token in tokens if token.startswith(" ")] or tokens
    known = [normalise(token) for token in whole if token.isalpha()]
    return list(dict.fromkeys([*repeated, *known]))[:_MOST_WORDS]


@torch.no_grad()
def _vectors(network: RobertaSpan, words: list[str], device: str) -> dict[str, np.ndarray]:
    inputs = network.featuriser([Tweet(word, [word], [0], [len(word)], [1]) for word in words])
    batches = list(batches_by_length(inputs.lengths, 1024, pad=False))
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
