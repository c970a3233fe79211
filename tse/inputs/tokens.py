"""Words as entries of a lexicon. A hashtag or an unknown word is split into several."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from tse.arrays import Ints, Ragged, lengths_of, ranges
from tse.inputs.base import Featuriser
from tse.text.identities import STAND_INS
from tse.text.lexicon import UNKNOWN, Lexicon
from tse.text.normalise import SHAPES, shapes, spelled_out, spellings
from tse.text.posts import Posts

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
        names, stand_ins = lexicon.find(list(STAND_INS)), lexicon.find(list(STAND_INS.values()))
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
        firsts = counts.cumsum() - counts - tokens.offsets.repeat(posts.lengths)
        return TokenInputs(tokens, tokens.with_values(traits), posts.words.with_values(firsts))

    def _tokenise(self, words: Sequence[str]) -> tuple[Ragged, Ints]:
        """Each word's tokens, and each of those tokens' role."""
        numbers = self.lexicon.find(list(map(str.lower, words)))
        others = np.flatnonzero(numbers == UNKNOWN)
        written = [words[place] for place in others.tolist()]
        forms = self._forms(written)
        numbers[others] = self.lexicon.find(forms)
        unlisted = np.flatnonzero(numbers[others] == UNKNOWN)
        parts = self.lexicon.split([forms[place] for place in unlisted.tolist()])

        counts, roles = np.ones_like(numbers), np.full_like(numbers, _WHOLE_WORD)
        split = others[unlisted]
        counts[split], roles[split] = parts.lengths.clip(max=_MOST_TOKENS_IN_WORD), _IN_WORD
        roles[others[np.array([word[0] == "#" for word in written], bool)]] = _IN_HASHTAG
        tokens = Ragged.split(numbers.repeat(counts), counts)
        kept = parts.values[ranges(parts.offsets, counts[split])]
        tokens.values[ranges(tokens.offsets[split], counts[split])] = kept
        roles = roles.repeat(counts) + 1
        roles[tokens.offsets] -= 1
        return tokens.with_values(self._read_as[tokens.values]), roles

    def _forms(self, words: Sequence[str]) -> list[str]:
        """The words spelled out, and those that were stretched in their commonest spelling."""
        forms, known = spelled_out(words), self.lexicon.numbers
        for place in np.flatnonzero(lengths_of(forms) < lengths_of(words)).tolist():
            if words[place].isalpha() and forms[place] not in known:
                options = filter(known.get, spellings(words[place]))
                forms[place] = min(options, key=known.__getitem__, default=forms[place])
        return forms

    def save(self, folder: Path) -> None:
        self.lexicon.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Lexicon.load(folder))
