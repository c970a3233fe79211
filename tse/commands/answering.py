"""What `predict` and `submit` share: answering a reader's posts as they come."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tse.arrays import Ints
from tse.errors import InputError
from tse.files import expanded
from tse.inference.answers import Answers
from tse.inference.predictor import Predictor, Question
from tse.tables.annotations import annotations_in
from tse.tables.formats.streams import PIPE
from tse.tables.formats.table import BadRows, as_texts, counted
from tse.tables.posts import PostBatch

Stream = Callable[[Iterable[Question]], Iterator[Answers]]


class Asked(NamedTuple):
    posts: PostBatch
    given: Ints | None = None  # the label numbers to explain
    about: Sequence[str] | None = None  # a name for each post, to give the sentiment towards


class Answered(NamedTuple):
    posts: PostBatch
    answers: Answers


def refuse_overwriting(sources: Sequence[Path], target: Path) -> None:
    if target == PIPE or not expanded(target).exists():
        return
    for source in sources:
        if source == PIPE or source.exists():
            given = os.fstat(sys.stdin.fileno()) if source == PIPE else source.stat()
            if os.path.samestat(given, expanded(target).stat()):
                raise InputError(f"{target} is the input file. Choose another name for the output.")


def with_sentiments(
    batches: Iterable[PostBatch], column: str, labels: list[str], bad_rows: BadRows
) -> Iterator[Asked]:
    """Each batch, with the number in `labels` of each row's sentiment."""

    @lru_cache(maxsize=1 << 12)
    def number_of(cell: str) -> int:
        with suppress(ValueError):
            (label,) = {each.label for each in annotations_in(cell, "")}
            return labels.index(label)
        return -1

    for posts in batches:
        names = as_texts(posts.values(column, "--sentiment-column"))
        given = np.fromiter(map(number_of, names), np.int64, len(names))
        # Any sentiment will do for a row with no text, as it gets no answer.
        unknown = [row for row in np.flatnonzero(given < 0).tolist() if posts.texts[row].strip()]
        for row in unknown:
            bad_rows.reject(
                f"{posts.place(row)}: the sentiment {names[row][:60]!r} is not one of the "
                f"model's: {', '.join(labels)}."
            )
        yield Asked(posts.without(set(unknown)), np.delete(given, unknown).clip(0))


def with_names(asked: Iterable[Asked], column: str) -> Iterator[Asked]:
    for each in asked:
        yield each._replace(about=as_texts(each.posts.values(column, "--about-column")))


def answered(asked: Iterable[Asked], predictor: Predictor, stream: Stream) -> Iterator[Answered]:
    """In order. A stream reads ahead, so wherever a live feed pauses one ends, and all is out."""
    waiting: deque[tuple[PostBatch, int]] = deque()

    def questions(burst: Iterable[Asked]) -> Iterator[Question]:
        for number, (posts, given, about) in enumerate(burst):
            # Whole batches are quicker, and past the first there are enough to go round.
            spread = number == 0 or not predictor.is_light
            parts = predictor.questions(posts.texts, given, about, spread=spread)
            waiting.append((posts, len(parts)))
            yield from parts

    for has_rows, burst in groupby(asked, lambda each: bool(each.posts.rows)):
        answers = stream(questions(burst)) if has_rows else iter([])
        for first in answers:
            posts, count = waiting.popleft()
            yield Answered(posts, Answers.joined([first, *islice(answers, count - 1)]))


def with_progress(parts: Iterable[Answered]) -> Iterator[Answered]:
    if not sys.stderr.isatty():
        yield from parts
        return
    from tqdm import tqdm

    with tqdm(unit=" posts", unit_scale=True, leave=False, delay=0.5) as bar:
        for part in parts:
            yield part
            bar.update(len(part.posts.rows))


def announce(count: int, target: Path) -> None:
    """Unless the rows went to standard output, where this would join them."""
    if target != PIPE:
        print(f"Wrote {counted(count, 'row')} to {target}.")
