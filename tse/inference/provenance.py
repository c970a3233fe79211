"""Which labelled posts a model learned from. Its card holds a short hash of each."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from itertools import compress

from tse.inference.card import ModelCard
from tse.text.duplicates import dedup_keys
from tse.text.posts import Posts

_KEY, _LETTERS = "tweets", 8
# Any two sets of posts share a few, and more of the short ones, such as "good morning".
_SHARE_BY_CHANCE, _SHARE_WITH_SHORT_POSTS, _COUNT_BY_CHANCE = 0.01, 0.2, 2
_SHORT_WORDS = 4


def post_hashes(texts: Iterable[str]) -> list[str]:
    """Equal for copies of a post."""
    digests = (hashlib.sha256(key.encode()).digest() for key in dedup_keys(Posts.cut(texts)))
    return [base64.b64encode(digest).decode()[:_LETTERS] for digest in digests]


def training_hashes(*cards: ModelCard) -> set[str]:
    joined = "".join(card.trained_on.get(_KEY, "") for card in cards)
    return {joined[at : at + _LETTERS] for at in range(0, len(joined), _LETTERS)}


def training_record(texts: Iterable[str], ancestors: Iterable[ModelCard] = ()) -> dict[str, str]:
    """The part of `trained_on` for a model that learned from these texts and these models."""
    return {_KEY: "".join(sorted(training_hashes(*ancestors).union(post_hashes(texts))))}


def count_seen(texts: Sequence[str], *cards: ModelCard, besides: Iterable[str] = ()) -> int:
    """How many of the texts these models learned from, or 0 if as few would match by chance.

    Copies of the texts in `besides` aren't counted.
    """
    known = training_hashes(*cards).difference(post_hashes(besides))
    seen = list(compress(texts, map(known.__contains__, post_hashes(texts)))) if known else []
    longer = [text for text in seen if len(text.split()) > _SHORT_WORDS]
    tests = (longer, _SHARE_BY_CHANCE), (seen, _SHARE_WITH_SHORT_POSTS)
    beyond_chance = (len(some) > max(share * len(texts), _COUNT_BY_CHANCE) for some, share in tests)
    return len(seen) if any(beyond_chance) else 0
