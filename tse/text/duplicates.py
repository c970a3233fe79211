"""What counts as two copies of one post."""

from tse.text.posts import Posts
from tse.text.words import split_words


def dedup_key(text: str) -> str:
    """Equal for copies of a post, whatever their case, mentions, links and "RT @name:"."""
    return _key(split_words(text))


def dedup_keys(posts: Posts) -> list[str]:
    """Each post's `dedup_key`."""
    return [_key(words) for words in posts.word_lists()]


def _key(words: list[str]) -> str:
    return " ".join(words).lower().removeprefix("rt : ")
