"""From requests to predictions as plain values. Requests are pooled, and a post fails alone."""

import logging
import traceback
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

from tse.errors import InputError
from tse.inference.answers import Skip
from tse.inference.prediction import Prediction
from tse.inference.predictor import Predictor
from tse.server.schema import PredictRequest
from tse.text.labels import clean_label
from tse.text.surrogates import without_surrogates
from tse.text.words import MAX_CHARACTERS

Answer = dict[str, Any]

_CHARACTERS_PER_POST = 280

log = logging.getLogger("tse")


class Options(NamedTuple):
    """What requests must have in common to share a call of the model."""

    predictor: Predictor
    has_sentiments: bool
    has_names: bool
    opinions: bool


class Post(NamedTuple):
    text: str
    sentiment: str | None
    about: str | None


@dataclass(slots=True)
class Query:
    """A checked request. A post that is at fault has no text, and a message in `errors`."""

    options: Options
    posts: list[Post]
    errors: dict[int, str]

    @property
    def size(self) -> int:
        """Its cost in posts, where a long one counts as several."""
        characters = sum(len(post.text) for post in self.posts)
        return max(len(self.posts), 1) + characters // _CHARACTERS_PER_POST


class QueryReader:
    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor
        self._variant = cache(self._new_variant)

    def read(self, request: PredictRequest) -> Query:
        """Raises `InputError` for a fault in the request as a whole."""
        count = len(request.texts)
        sentiments = _one_each(request.sentiments, count, "sentiments")
        names = _one_each(request.about, count, "names in about")
        texts = [without_surrogates(each) if type(each) is str else each for each in request.texts]
        posts = list(map(Post, texts, sentiments, names))
        options = Options(
            self._variant(request.head, request.any_language),
            request.sentiments is not None,
            request.about is not None,
            request.opinions,
        )
        errors = {}
        for row, post in enumerate(posts):
            if error := self._fault(post, options):
                errors[row] = error
            if error or post.text is None:
                posts[row] = Post("", None, None)
        return Query(options, posts, errors)

    def _fault(self, post: Post, options: Options) -> str | None:
        if not isinstance(post.text, str):
            return None if post.text is None else "A text must be a string or null."
        if len(post.text) > MAX_CHARACTERS:
            return f"The text has {len(post.text):,} characters. The limit is {MAX_CHARACTERS:,}."
        labels = self._predictor.labels
        needs_sentiment = options.has_sentiments and post.text.strip()
        if needs_sentiment and clean_label(post.sentiment) not in labels:
            return f"The sentiment is not one of the model's: {', '.join(labels)}."
        return None

    def _new_variant(self, head: str | None, any_language: bool) -> Predictor:
        usual = self._predictor
        skips = usual.skips - {Skip.OTHER_LANGUAGE} if any_language else usual.skips
        variant = usual.variant(skips=skips, head=head)
        variant.workers.may_copy = False  # --workers says how many processes a service has
        return variant


def answer_queries(queries: Sequence[Query]) -> list[list[Answer]]:
    """Each query's answers, from one call of the model for each set of options."""
    pooled: dict[Options, list[Post]] = defaultdict(list)
    for query in queries:
        pooled[query.options] += query.posts
    found = {options: iter(_answer_each(posts, options)) for options, posts in pooled.items()}
    by_query = [list(islice(found[query.options], len(query.posts))) for query in queries]
    for query, answers in zip(queries, by_query, strict=True):
        for row, error in query.errors.items():
            answers[row]["error"] = error
    return by_query


def _answer_each(posts: list[Post], options: Options) -> list[Answer]:
    """If the model fails, halve the posts until the one that it fails on stands alone."""
    try:
        return _answer(posts, options) if posts else []
    except Exception as error:
        if len(posts) == 1:
            # Without the message, which may quote the post.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error(f"The model failed on a post with {type(error).__name__}:\n{frames}")
            blank = Prediction("", {}, "", 0, 0).to_dict()
            return [blank | {"error": "The model failed on this text."}]
    halves = posts[: len(posts) // 2], posts[len(posts) // 2 :]
    return list(chain.from_iterable(_answer_each(half, options) for half in halves))


def _answer(posts: list[Post], options: Options) -> list[Answer]:
    texts, sentiments, names = zip(*posts, strict=True)
    predictions = options.predictor.predict(
        texts,
        sentiments if options.has_sentiments else None,
        about=names if options.has_names else None,
    )
    answers = list(map(Prediction.to_dict, predictions))
    if options.opinions:
        for answer, prediction in zip(answers, predictions, strict=True):
            answer["opinions"] = [opinion._asdict() for opinion in prediction.opinions]
    return answers


def _one_each(given: str | list[str | None] | None, count: int, noun: str) -> list[str | None]:
    if not isinstance(given, list):
        return [given] * count
    if len(given) != count:
        raise InputError(f"There are {count} texts but {len(given)} {noun}.")
    return given
