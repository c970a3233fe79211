"""Posts as a transformer's tokens, with the tokens at which each word starts and ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from tokenizers import Tokenizer

from tse.arrays import Ints, Ragged, lengths_of, offsets_of
from tse.inputs.base import Featuriser
from tse.text.identities import STAND_INS
from tse.text.lexicon import UNKNOWN, Lexicon
from tse.text.normalise import normalise, shapes
from tse.text.posts import Posts
from tse.text.spelling import spelled_out

_FILE = "tokenizer.json"
_SHORTEST_MEAN_WORD = 2.5  # a hashtag that splits finer than this is more likely a name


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


class SubwordFeaturiser(Featuriser):
    """With a lexicon, hashtags are split into its words and other words are `spelled_out`."""

    reads: ClassVar[str] = "subwords"

    def __init__(self, tokenizer: Tokenizer, lexicon: Lexicon | None = None) -> None:
        tokenizer.no_padding()
        # A literal "</s>" in a post is text. The tokenizer's file doesn't keep this setting.
        tokenizer.encode_special_tokens = True
        self.tokenizer, self.lexicon = tokenizer, lexicon
        self.uses_every_core = True

    def __reduce__(self) -> tuple[type[Self], tuple[Tokenizer, Lexicon | None], dict[str, bool]]:
        # Through the constructor, so that a copy is given those settings too.
        return type(self), (self.tokenizer, self.lexicon), {"uses_every_core": self.uses_every_core}

    def __call__(self, posts: Posts) -> SubwordInputs:
        texts, starts, ends = _rewritten(posts, self._forms(posts.vocabulary))
        if self.uses_every_core:
            encodings = self.tokenizer.encode_batch(texts)
        else:
            encodings = list(map(self.tokenizer.encode, texts))
        tokens = Ragged.of([encoding.ids for encoding in encodings])
        offsets = chain.from_iterable(chain.from_iterable(each.offsets for each in encodings))
        token_ends = np.fromiter(offsets, np.int64)[1::2]
        is_ordinary = Ragged.of([each.special_tokens_mask for each in encodings]).values == 0
        # A tokenizer may drop every character of a post; its first marker then stands in.
        counts = tokens.with_values(is_ordinary.astype(np.int64)).sums()
        is_ordinary[tokens.offsets[counts == 0]] = True
        ordinary = Ragged.split(np.flatnonzero(is_ordinary), counts.clip(1))

        # With the texts laid end to end, one search finds the tokens of every word.
        sizes = lengths_of(texts) + 1
        origins = offsets_of(sizes)
        token_ends = (token_ends + origins.repeat(tokens.lengths))[ordinary.values]
        owners = np.arange(len(posts)).repeat(posts.lengths)
        final = (ordinary.offsets + ordinary.lengths - 1)[owners]

        def token_reaching(characters: Ints) -> Ragged:
            found = np.minimum(token_ends.searchsorted(origins[owners] + characters), final)
            return posts.words.with_values(ordinary.values[found] - tokens.offsets[owners])

        return SubwordInputs(
            tokens, token_reaching(starts + 1), token_reaching(ends), shapes(posts)
        )

    def use_one_core(self) -> None:
        self.uses_every_core = False

    def _forms(self, words: Sequence[str]) -> list[str]:
        if self.lexicon is None:
            return list(map(normalise, words))
        forms = spelled_out(words)
        hashtags = [place for place, word in enumerate(words) if word[0] == "#" and word[1:]]
        splits = self.lexicon.split(Ragged.of_strings([forms[place] for place in hashtags]))
        for place, numbers in zip(hashtags, splits.rows_of(splits.values.tolist()), strict=True):
            parts = [self.lexicon.words[number - 1] for number in numbers]
            if UNKNOWN in numbers or len(forms[place]) < _SHORTEST_MEAN_WORD * len(parts):
                parts = forms[place].split()
            forms[place] = " ".join(["#", *(STAND_INS.get(part, part) for part in parts)])
        return forms

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / _FILE))
        if self.lexicon:
            self.lexicon.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        lexicon = Lexicon.load(folder) if Lexicon.is_in(folder) else None
        return cls(Tokenizer.from_file(str(folder / _FILE)), lexicon)


def _rewritten(posts: Posts, forms: list[str]) -> tuple[list[str], Ints, Ints]:
    """The posts in these forms of their distinct words, and where each word starts and ends."""
    words = posts.words.values
    opens_with_letter = np.array([form[0].isalnum() for form in forms], bool)[words]
    ends_with_letter = np.array([form[-1].isalnum() for form in forms], bool)[words]
    # Single spaces where there were any. An emoji's name must not run into the word beside it.
    spaced = (posts.gaps > 0) | (opens_with_letter & np.roll(ends_with_letter, 1))
    choices = np.array([*forms, *(f" {form}" for form in forms)], object)
    parts = choices[words + len(forms) * spaced].tolist()
    texts = list(map("".join, posts.words.rows_of(parts)))
    sizes = lengths_of(forms)[words]
    ends = (sizes + spaced).cumsum()
    ends -= (ends - sizes - spaced)[posts.words.offsets].repeat(posts.lengths)
    return texts, ends - sizes, ends
