"""Telling which posts are not in English."""

import numpy as np

from tse.arrays import Bools
from tse.text.posts import Posts


def in_other_language(posts: Posts) -> Bools:
    """True for each post in which most words are in a script other than Latin."""
    foreign = np.array([word.isalpha() and min(word) > "\u036f" for word in posts.vocabulary], int)
    return 2 * posts.words.with_values(foreign[posts.words.values]).sums() > posts.lengths
