"""Words as entries of a lexicon. A hashtag or an unknown word is split into several."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from tse.arrays import Ints, Ragged, lengths_of, offsets_of, ranges, where
from tse.inputs.base import Featuriser
from tse.text.identities import STAND_INS
from tse.text.lexicon import UNKNOWN, Lexicon
from tse.text.normalise import SHAPES, shapes, spellings
from tse.text.posts import Posts
from tse.text.spelling import SpelledWords

# A token's traits: its word's shape, its role in that word, and whether it opens or closes a post.
_WHOLE_WORD, _IN_WORD, _IN_HASHTAG = 0, 1, 3  # one more if it continues what the last one began
TRAITS = (SHAPES, 5, 4)
_MOST_TOKENS_IN_WORD = 8


@dataclass(frozen=True)
class TokenInputs:
    tokens: Ragged
    traits: Ragged
    first_tokens: Ragged  # each word's, counted from its post's first

    @property
    def lengths(self) -> Ints:
        return self.tokens.lengths

    def batch(self, rows: Ints) -> dict[str, Ints]:
        return {
            "tokens": self.tokens.padded(rows),
            "traits": self.traits.padded(rows),
            "token_lengths": self.tokens.lengths[rows],
            "first_tokens": self.first_tokens.padded(rows),
            "lengths": self.first_tokens.lengths[rows],
        }


class TokenFeaturiser(Featuriser):
    reads: ClassVar[str] = "tokens"

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._read_as = np.arange(len(lexicon.words) + 1)
        names, stand_ins = (
            lexicon.find(Ragged.of_strings(list(each))) for each in (STAND_INS, STAND_INS.values())
        )
        self._read_as[names[names != UNKNOWN]] = stand_ins[names != UNKNOWN]

    def __call__(self, posts: Posts) -> TokenInputs:
        by_word, roles = self._tokenise(posts.vocabulary)
        words = posts.words.values
        counts = by_word.lengths[words]
        taken = ranges(by_word.offsets[words], counts)
        tokens = Ragged.split(by_word.values[taken], posts.words.with_values(counts).sums())

        traits = (shapes(posts).values.repeat(counts) * TRAITS[1] + roles[taken]) * TRAITS[2]
        traits[tokens.offsets] += 1
        traits[tokens.offsets + tokens.lengths - 1] += 2
        firsts = offsets_of(counts) - tokens.offsets.repeat(posts.lengths)
        return TokenInputs(tokens, tokens.with_values(traits), posts.words.with_values(firsts))

    def _tokenise(self, words: Sequence[str]) -> tuple[Ragged, Ints]:
        """Each word's tokens, and each of those tokens' role."""
        forms, is_hashtag, is_shortened = SpelledWords.of(words)
        numbers = self.lexicon.find(forms)
        shortened = where((numbers == UNKNOWN) & is_shortened & ~is_hashtag).tolist()
        if stretched := [place for place in shortened if words[place].isalpha()]:
            numbers[stretched] = self._commonest([spellings(words[place]) for place in stretched])

        tokens = Ragged.split(numbers, np.ones(len(words), np.int64))
        roles = np.where(is_hashtag, _IN_HASHTAG, _WHOLE_WORD)
        if len(unlisted := where(numbers == UNKNOWN)):
            parts = self.lexicon.split(forms.take(unlisted))
            parts = parts.take(np.arange(len(unlisted)), _MOST_TOKENS_IN_WORD)
            tokens = tokens.replaced(unlisted, parts)
            roles[unlisted] = np.where(is_hashtag[unlisted], _IN_HASHTAG, _IN_WORD)
            roles = roles.repeat(tokens.lengths) + 1
            roles[tokens.offsets] -= 1
        return tokens.with_values(self._read_as[tokens.values]), roles

    def _commonest(self, choices: list[list[str]]) -> Ints:
        """The number of the commonest word in each list, or `UNKNOWN`."""
        numbers = self.lexicon.find(Ragged.of_strings([word for each in choices for word in each]))
        beyond, sizes = len(self._read_as), lengths_of(choices)
        ranks = np.where(numbers == UNKNOWN, beyond, numbers)
        return np.minimum.reduceat(ranks, offsets_of(sizes)) % beyond

    def save(self, folder: Path) -> None:
        self.lexicon.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Lexicon.load(folder))
