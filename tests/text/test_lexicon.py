import math
import random
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tse.arrays import Ragged
from tse.text.lexicon import UNKNOWN, Lexicon

WORDS = st.lists(st.text("abé", min_size=1, max_size=4), max_size=12, unique=True)


@given(WORDS, st.lists(st.text("abéz ", max_size=20), max_size=5))
def test_a_split_is_the_cheapest_of_all(words, strings):
    costs = {word: math.log(rank + 20) + 2 for rank, word in enumerate(words, 1)}

    @cache
    def cheapest(text):
        options = [
            cost + cheapest(text[len(w) :]) for w, cost in costs.items() if text.startswith(w)
        ]
        return min([*options, 18 + cheapest(text[1:])]) if text else 0

    splits = Lexicon(words).split(Ragged.of_strings(strings))
    for text, numbers in zip(strings, splits.rows_of(splits.values.tolist()), strict=True):
        parts = ["?" if number == UNKNOWN else words[number - 1] for number in numbers]
        spelled = zip("".join(parts), text.replace(" ", ""), strict=True)
        assert all(found in (character, "?") for found, character in spelled)
        least = sum(costs.get(each) or cheapest(each) for each in text.split())
        assert sum(costs.get(part, 18) for part in parts) == pytest.approx(least, rel=1e-4)


def test_every_word_of_a_large_lexicon_is_found():
    words = [f"w{number:x}" for number in range(40_000)]
    assert Lexicon(words).split(Ragged.of_strings(words)).values.tolist() == list(range(1, 40_001))


def test_many_strings_are_split_as_each_is_alone():
    lexicon, rng = Lexicon(["a", "ab", "bab", "bb", "abba"]), random.Random(0)
    strings = ["".join(rng.choices("abc", k=rng.randint(1, 12))) for _ in range(2500)]
    splits = lexicon.split(Ragged.of_strings(strings))
    together = list(splits.rows_of(splits.values.tolist()))[::25]
    alone = [lexicon.split(Ragged.of_strings([each])).values.tolist() for each in strings[::25]]
    assert together == alone
