"""A Transformers sequence classifier as a model that `Predictor` can run. It finds no spans."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging as transformers_logging

from tse.arrays import Ints, Ragged
from tse.errors import InputError
from tse.inference.card import ModelCard
from tse.inference.model import Logits
from tse.models.runtime import one_thread
from tse.text.posts import Posts
from tse.text.surrogates import without_surrogates
from tse.text.words import WINDOW_WORDS

_MOST_TOKENS = 512
_TOKENISING = threading.Lock()  # a call changes the tokenizer's settings

log = logging.getLogger("tse")


@dataclass(frozen=True)
class _Tokens:
    tokens: Ragged
    padding: int

    @property
    def lengths(self) -> Ints:
        return self.tokens.lengths

    def batch(self, rows: Ints) -> dict[str, Ints]:
        tokens = self.tokens.padded(rows, self.padding)
        mask = np.arange(tokens.shape[1]) < self.lengths[rows, None]
        return {"input_ids": tokens, "attention_mask": mask.astype(np.int64)}


@dataclass(frozen=True)
class _RawText:
    """Gives the model posts as they were written, as its own pipeline would."""

    tokenizer: Any
    most_tokens: int
    padding: int
    reads = "subwords"

    def __call__(self, windows: Posts) -> _Tokens:
        bounds = windows.character_ranges(
            np.zeros((len(windows), 1), np.int64), windows.lengths[:, None] - 1
        )
        # A full window may be one of several, so it gets only its own stretch of the post.
        texts = [
            without_surrogates(text[start:end] if length == WINDOW_WORDS else text)
            for text, length, (start, end) in zip(
                windows.texts, windows.lengths, np.hstack(bounds), strict=True
            )
        ]
        with _TOKENISING:
            found = self.tokenizer(texts, truncation=True, max_length=self.most_tokens)
        return _Tokens(Ragged.of(found["input_ids"]), self.padding)


@dataclass
class Classifier:
    card: ModelCard
    featuriser: Any
    network: Any
    uses_every_core: bool = True

    @torch.no_grad()
    def logits(self, batch: dict[str, Ints]) -> Logits:
        device = self.network.device
        arrays = {name: torch.from_numpy(array).to(device) for name, array in batch.items()}
        with nullcontext() if self.uses_every_core else one_thread():
            logits = self.network(**arrays).logits.float().cpu().numpy()
        return Logits(logits[:, np.argsort(self.card.settings["outputs"])])

    def use_one_core(self) -> None:
        self.uses_every_core = False

    @classmethod
    def load(cls, folder: Path, card: ModelCard, device: str = "cpu") -> Self:
        with _quietly():
            network, report = AutoModelForSequenceClassification.from_pretrained(
                folder,
                trust_remote_code=False,
                weights_only=True,
                attn_implementation="eager",  # or its config could name a kernel to fetch and run
                dtype=torch.float32,
                output_loading_info=True,
            )
            tokenizer = AutoTokenizer.from_pretrained(
                folder, trust_remote_code=False, split_special_tokens=True
            )
        # Transformers would go on with random weights, or with an empty vocabulary.
        if report["missing_keys"]:
            raise InputError(f"{folder} lacks weights, such as {min(report['missing_keys'])}.")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise InputError(f"{folder} has no tokenizer.")
        if card.settings["labels_assumed"]:
            order = ", ".join(card.settings["outputs"])
            log.warning(f"The classifier doesn't name its labels, so taking them as: {order}.")
        # Many tokenizers state no limit, and RoBERTa's positions start at 2.
        positions = getattr(network.config, "max_position_embeddings", _MOST_TOKENS + 2) - 2
        most_tokens = min(positions, tokenizer.model_max_length, _MOST_TOKENS)
        featuriser = _RawText(tokenizer, most_tokens, network.config.pad_token_id or 0)
        return cls(card, featuriser, network.to(device).eval())


@contextmanager
def _quietly() -> Iterator[None]:
    """Without a progress bar, or a table of the weights that the classifier doesn't use."""
    level = transformers_logging.get_verbosity()
    had_bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(level)
        if had_bars:
            transformers_logging.enable_progress_bar()
