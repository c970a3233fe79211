"""Training on several labelled files, each with a label head of its own."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from tse.errors import InputError
from tse.tables.examples import Columns, check_spans, read_examples
from tse.tables.formats import hub
from tse.tables.loaded import LoadedPosts
from tse.tables.posts import PostReader
from tse.training.config import Data, Source
from tse.training.data.long_posts import with_long_posts

log = logging.getLogger("tse")


def all_sources(data: Data) -> list[Source]:
    """`data.sources`, after one for `data.train` or `data.dir` if no entry stands for that."""
    sources = list(data.sources)
    if sources and sources[0].path and (data.train or data.dir):
        sources.insert(0, Source(name="train" if data.train else "kaggle"))
    names = [source.name for source in sources]
    if len(set(names)) < len(names):
        raise InputError(f"data.sources needs a different name for each, not {names}.")
    if lacking := [source.name for source in sources[1:] if not source.path]:
        raise InputError(f"The source {lacking[0]} needs a path. Only the first may go without.")
    return sources


def head_of(source: Source) -> str:
    return source.head or source.name


def read_source(source: Source, data: Data) -> pd.DataFrame:
    """A further source's examples that have text, as `read_examples` gives them."""
    columns = Columns(source.text_column, source.label_column, source.span_column)
    examples = read_examples(
        str(source.path),
        columns,
        data.encoding,
        sheet=source.sheet,
        skip_bad_rows=data.skip_bad_rows,
    )
    check_spans(examples, source.path)
    if (empty := examples.text.str.strip() == "").any():
        log.info(f"Skipped {empty.sum():,} rows of {source.path} with no text.")
    if empty.all():
        raise InputError(f"{source.path} has no labelled posts.")
    return examples[~empty]


def weighted(source: Source, examples: pd.DataFrame, head: int) -> pd.DataFrame:
    """The source's examples and long posts, with their `head` and their `repeats` in an epoch."""
    examples = with_long_posts(examples, source.long_posts, source.name)
    counts = examples.sentiment.value_counts()
    evenness = examples.sentiment.map(counts.mean() / counts) if source.balance else 1.0
    return examples.assign(head=head, repeats=source.weight * evenness)


def head_weights(
    choice: str | Mapping[str, float] | None, heads: Sequence[str]
) -> dict[str, float]:
    """The weight of each head in the default one, from a name, some weights, or None: the first."""
    if choice is None:
        return dict.fromkeys(heads[:1], 1.0)
    weights = {choice: 1.0} if isinstance(choice, str) else dict(choice)
    if not weights or not set(weights) <= set(heads):
        raise InputError(
            f"data.default_head must name, or give weights to, some of data.sources: "
            f"{', '.join(heads) or 'there are none'}."
        )
    return weights


def read_texts(paths: str | Iterable[str] | None) -> list[str]:
    """The posts of these files, labelled or not, without the empty ones."""
    names = [paths] if isinstance(paths, str) else paths or []
    files = (LoadedPosts.of(PostReader.open(hub.named(Path(name)))) for name in names)
    return [text for posts in files for text in posts.texts if text.strip()]
