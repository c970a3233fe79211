"""Tweets as a transformer's tokens, with the tokens at which each word starts and ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from tokenizers import Tokenizer

from tse.arrays import Ints, Ragged
from tse.text.normalise import normalise, shapes
from tse.text.words import Tweet

_FILE = "tokenizer.json"


@dataclass(frozen=True)
class SubwordInputs:
    tokens: Ragged
    first_tokens: Ragged
    last_tokens: Ragged
    shapes: Ragged

    @property
    def lengths(self) -> Ints:
        return self.tokens.lengths

    def batch(self, rows: Ints) -> dict[str, Ints]:
        return {
            "tokens": self.tokens.padded(rows),
            "token_lengths": self.tokens.lengths[rows],
            "first_tokens": self.first_tokens.padded(rows),
            "last_tokens": self.last_tokens.padded(rows),
            "shapes": self.shapes.padded(rows),
            "lengths": self.shapes.lengths[rows],
        }


class SubwordFeaturiser:
    reads: ClassVar[str] = "subwords"

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        # A literal "</s>" in a tweet is text. The tokenizer's file doesn't keep this setting.
        tokenizer.encode_special_tokens = True
        self.tokenizer = tokenizer

    def __reduce__(self) -> tuple[type[Self], tuple[Tokenizer]]:
        return type(self), (self.tokenizer,)  # so that a copy is given those settings too

    def __call__(self, tweets: Sequence[Tweet]) -> SubwordInputs:
        readings = [_read(tweet) for tweet in tweets]
        encodings = self.tokenizer.encode_batch([reading.text for reading in readings])
        first_tokens, last_tokens = [], []
        for reading, encoding in zip(readings, encodings, strict=True):
            ordinary = np.flatnonzero(np.logical_not(encoding.special_tokens_mask))
            # A tokenizer may drop every character of a tweet; its first marker then stands in.
            ordinary = ordinary if len(ordinary) else np.zeros(1, np.int64)
            ends = np.array(encoding.offsets)[ordinary, 1]
            first = ends.searchsorted(reading.starts, side="right")
            first_tokens.append(ordinary.take(first, mode="clip").tolist())
            last_tokens.append(ordinary.take(ends.searchsorted(reading.ends), mode="clip").tolist())
        return SubwordInputs(
            tokens=Ragged.of([encoding.ids for encoding in encodings]),
            first_tokens=Ragged.of(first_tokens),
            last_tokens=Ragged.of(last_tokens),
            shapes=shapes(tweets),
        )

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / _FILE))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Tokenizer.from_file(str(folder / _FILE)))


def _read(tweet: Tweet) -> Tweet:
    """The tweet with its words normalised, and single spaces where it had any."""
    text, starts, ends = "", [], []
    words = [normalise(word) for word in tweet.words]
    for word, gap in zip(words, tweet.gaps, strict=True):
        # An emoji's name must not run into the word beside it.
        if gap or (text[-1].isalnum() and word[0].isalnum()):
            text += " "
        starts.append(len(text))
        text += word
        ends.append(len(text))
    return Tweet(text, words, starts, ends, tweet.gaps)
