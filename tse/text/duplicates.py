"""What counts as two copies of one post."""

from tse.text.words import split_words


def dedup_key(text: str) -> str:
    """Equal for copies of a post, whatever their case, mentions, links and "RT @name:"."""
    return " ".join(split_words(text)).lower().removeprefix("rt : ")
