"""The tweets of one run: found, checked and split."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tse.datasets import SAMPLE
from tse.errors import InputError
from tse.files import expanded
from tse.kaggle import download as kaggle
from tse.kaggle.repair import looks_shifted
from tse.tables.examples import Columns, check_spans, read_examples, some_rows
from tse.text.duplicates import dedup_key
from tse.text.labels import MAX_LABELS, label_numbers
from tse.training.data.folds import read_folds, stratified_folds
from tse.training.data.sources import Source, head_weights, parse_sources, read_texts

log = logging.getLogger("tse")


@dataclass(frozen=True)
class Corpus:
    """Three tables with the columns of `read_examples`. `test` may be empty.

    `train` also has each row's `head`, and its `repeats` in an epoch. The other two tables, like
    `source` and `shifted`, are of the first source alone.
    """

    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame
    labels: list[str]
    source: Path
    public: bool  # whether its tweets may leave the machine unasked
    shifted: bool  # whether its spans are displaced as the competition's are
    heads: list[str]  # the sources' names, if there are any
    default_head: dict[str, float]
    language: str | None
    held_out: frozenset[str]  # the `dedup_key` of each post that nothing may be taught

    @property
    def name(self) -> str:
        return "sample" if self.source == SAMPLE else str(self.source)

    @cached_property
    def fingerprint(self) -> dict[str, str]:
        """Digests that are equal for runs on the same tweets, and for runs on the same split."""
        halves = [kaggle.digest(self.train.text), kaggle.digest(self.validation.text)]
        tweets = (text for text in (*self.train.text, *self.validation.text) if text.strip())
        return {"data": kaggle.digest(tweets), "split": kaggle.digest(halves)}


def load_corpus(
    *,
    dir: str | None = None,
    train: str | None = None,
    test: str | None = None,
    text_column: str | None = None,
    label_column: str | None = None,
    span_column: str | None = None,
    id_column: str | None = None,
    encoding: str | None = None,
    folds: str | None = None,
    fold: int = 0,
    n_folds: int = 5,
    seed: int = 0,
    shifted: bool | None = None,
    resplit: bool = False,
    sources: Sequence[Mapping[str, Any]] = (),
    default_head: str | Mapping[str, float] | None = None,
    exclude: Sequence[str] = (),
    language: str | None = None,
    root: str | None = None,
) -> Corpus:
    """The arguments are the `data.*` keys, which conf/data/default.yaml explains."""
    if language not in (None, "en"):
        raise InputError("data.language must be en or null, as only English can be recognised.")
    named = parse_sources(sources, "train" if train else "kaggle" if dir else None)
    first, *others = named or [Source("")]
    train = first.path or train
    source = Path(train) if train else _competition_file(dir)
    chosen = text_column, label_column, span_column, id_column
    columns = Columns(*(name if name is None else str(name) for name in chosen))  # or positions
    columns = first.columns(columns)
    examples = read_examples(source, columns, encoding)
    check_spans(examples, source)
    further = [each.read(encoding) for each in others]
    labels = sorted(set(examples.sentiment).union(*(each.sentiment for each in further)))
    if not 2 <= len(labels) <= MAX_LABELS:
        raise InputError(
            f"{source} has {len(labels):,} different labels, and training needs 2 to {MAX_LABELS}. "
            "Is data.label_column right?"
        )

    # A test file has no use for spans, and one that merely lies beside the data may lack labels.
    columns = replace(columns, span=None)
    beside = source.with_name("test.csv")
    if test or (not train and beside.is_file()):
        test_examples = read_examples(Path(test or beside), columns, encoding, labelled=bool(test))
        label_numbers(test_examples.sentiment, labels)
    else:
        test_examples = examples[:0]

    public = source == SAMPLE or kaggle.is_public(examples.text)

    if n_folds < 2:
        raise InputError("data.n_folds must be at least 2.")
    if resplit:
        if folds:
            raise InputError("data.resplit makes its own split, so it can't use data.folds.")
        public = public and (test_examples.empty or kaggle.is_public(test_examples.text))
        # The test file's lines are numbered on from the training file's.
        later = test_examples.set_axis(test_examples.index + examples.index.max())
        pooled = pd.concat([examples, later])
        for_test = stratified_folds(pooled, n_folds, seed) == 0
        examples, test_examples = pooled[~for_test], pooled[for_test]
    numbers = (
        read_folds(Path(folds), examples) if folds else stratified_folds(examples, n_folds, seed)
    )
    if fold not in numbers:
        raise InputError(f"data.fold={fold} has no rows. The folds are {np.unique(numbers)}.")
    # Validation keeps its empty rows: the competition scores them too.
    training = examples[numbers != fold]
    if len(empty := training.index[training.text.str.strip() == ""]):
        log.info(f"Skipped {some_rows(empty)} of {source} with no text.")
    if len(empty) == len(training):
        raise InputError(f"{source} has no tweets to train on outside fold {fold}.")
    training = training.drop(empty)

    scored = [*examples.text[numbers == fold], *test_examples.text, *read_texts(exclude)]
    held_out = frozenset(map(dedup_key, scored))
    tables = [_without(training, held_out, source) if exclude else training]
    tables += [
        _without(rows, held_out, each.path) for each, rows in zip(others, further, strict=True)
    ]
    weighted = map(Source.weighted, [first, *others], tables, range(len(tables)))
    heads = [each.name for each in named]

    return Corpus(
        train=pd.concat(weighted),
        heads=heads,
        default_head=head_weights(default_head, heads),
        language=language,
        held_out=held_out,
        validation=examples[numbers == fold],
        test=test_examples,
        labels=labels,
        source=source,
        public=public,
        shifted=(not train and looks_shifted(training.text, training.selected_text))
        if shifted is None
        else shifted,
    )


def _without(examples: pd.DataFrame, held_out: frozenset[str], source: object) -> pd.DataFrame:
    is_held_out = examples.text.map(dedup_key).isin(held_out)
    if is_held_out.any():
        log.info(f"Skipped {is_held_out.sum():,} rows of {source} that are held out.")
    return examples[~is_held_out]


def _competition_file(asked: str | None) -> Path:
    asked = asked or os.environ.get("TSE_DATA_DIR")
    path = expanded(Path(asked or "data")) / "train.csv"
    if asked or path.is_file():
        return path
    downloaded = kaggle.download()
    return downloaded / "train.csv" if downloaded else SAMPLE
