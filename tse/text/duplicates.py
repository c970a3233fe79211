"""What counts as two copies of one post."""

from collections.abc import Iterable

import numpy as np

from tse.arrays import Ints, factorise
from tse.text.posts import Posts
from tse.text.words import split_words


def dedup_key(text: str) -> str:
    """Equal for copies of a post, whatever their case, mentions, links and "RT @name:"."""
    return _key(split_words(text))


def dedup_keys(posts: Posts) -> list[str]:
    """Each post's `dedup_key`."""
    return [_key(words) for words in posts.word_lists()]


def stratified_folds(texts: Iterable[str], labels: np.ndarray, count: int, seed: int) -> Ints:
    """Folds with equal shares of each label. Copies of a post, such as retweets, stay together."""
    groups, _ = factorise(dedup_keys(Posts.cut(texts)))
    group_labels = labels[np.unique(groups, return_index=True)[1]]
    shuffled = np.random.default_rng(seed).permutation(len(group_labels))
    dealt = shuffled[np.argsort(group_labels[shuffled], kind="stable")]
    return (np.argsort(dealt) % count)[groups]


def _key(words: list[str]) -> str:
    return " ".join(words).lower().removeprefix("rt : ")
