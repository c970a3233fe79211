"""Long posts made of short ones, as labelled files have few.

Without them, a model's answer drifts as a post grows: enough plain sentences add up to a feeling.
"""

import random
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tse.errors import InputError
from tse.text.align import locate
from tse.text.labels import NEUTRAL
from tse.text.posts import Posts

SIGN_OFFS = ["Thanks", "Thanks!", "Thank you.", "Cheers", "Regards", "Thanks, have a nice day."]
# Filler stops at this length, about a window, so that each holds the text that gave the label.
_FULL_CHARACTERS = 450


def among_neutral(text: str, neutral: Sequence[str], rng: random.Random) -> tuple[str, int]:
    """The text among some of the `neutral` ones, perhaps signed off, and where it starts there."""
    filler = [_closed(each) for each in rng.choices(neutral, k=rng.randint(1, 6))]
    parts = rng.choices(filler, k=rng.randint(1, 12))
    while parts and len(text) + sum(map(len, parts)) > _FULL_CHARACTERS:
        parts.pop()
    place = rng.randint(0, len(parts))
    before = "".join(f"{part} " for part in parts[:place])
    sign_off = [rng.choice(SIGN_OFFS)] if rng.random() < 0.3 else []
    return before + " ".join([_closed(text), *parts[place:], *sign_off]), len(before)


def with_long_posts(examples: pd.DataFrame, count: int, source: str) -> pd.DataFrame:
    """The examples, and then `count` of them again, each among the neutral ones.

    Each added row keeps its label. Half are neutral, and the others keep their span too.
    """
    if not count:
        return examples
    is_neutral = examples.sentiment == NEUTRAL
    if not is_neutral.any():
        raise InputError(f"The source {source} has no {NEUTRAL} rows to make long_posts with.")
    weights = 1 / is_neutral.map(is_neutral.value_counts())
    drawn = examples.sample(count, replace=True, weights=weights, random_state=0)
    neutral, rng = list(examples.text[is_neutral]), random.Random(0)
    texts, starts = zip(*(among_neutral(each, neutral, rng) for each in drawn.text), strict=True)

    # A shifted span is repaired from the spaces before it, which the filler has changed.
    spans = drawn.selected_text.where((drawn.sentiment != NEUTRAL) & ~drawn.shifted, "")
    located = map(locate, Posts.cut(drawn.text), spans)
    found = np.array([each[0] if each else -1 for each in located])
    given = drawn.span_start.to_numpy() if "span_start" in drawn else found
    within = np.where(given >= 0, given, found)
    span_starts = np.where(within >= 0, within + starts, -1)
    made = drawn.assign(text=texts, selected_text=spans, span_start=span_starts)
    return pd.concat([examples, made])


def _closed(text: str) -> str:
    return text if text.rstrip().endswith((".", "!", "?")) else f"{text}."
