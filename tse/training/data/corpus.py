"""The posts of one run: found, checked and split."""

import logging
import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from tse.arrays import Ints
from tse.datasets import SAMPLE
from tse.errors import InputError
from tse.files import expanded
from tse.kaggle import download as kaggle
from tse.kaggle.repair import looks_shifted
from tse.tables.examples import Columns, check_spans, read_examples
from tse.tables.formats.table import some_rows
from tse.text.duplicates import dedup_keys, stratified_folds
from tse.text.labels import MAX_LABELS
from tse.text.posts import Posts
from tse.training.config import Data, Source
from tse.training.data.folds import read_folds
from tse.training.data.label_counts import report_labels
from tse.training.data.sources import (
    all_sources,
    head_of,
    head_weights,
    read_source,
    read_texts,
    weighted,
)

log = logging.getLogger("tse")


@dataclass(frozen=True)
class Corpus:
    """Three tables with the columns of `read_examples`. Only `train` is never empty.

    `train` also has each row's `head`, `shifted` and `repeats`. The other two tables, like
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
    excluded: dict[str, list[str]]  # the posts of each file in `data.exclude`
    held_out: frozenset[str]  # the `dedup_key` of each post that nothing may be taught
    seen_in_test: int = 0  # how many test posts were left out for being trained on

    @property
    def name(self) -> str:
        return "sample" if self.source == SAMPLE else str(self.source)

    @cached_property
    def fingerprint(self) -> dict[str, str]:
        """Digests that are equal for runs on the same tweets, and for runs on the same split."""
        halves = [kaggle.digest(self.train.text), kaggle.digest(self.validation.text)]
        tweets = (text for text in (*self.train.text, *self.validation.text) if text.strip())
        return {"data": kaggle.digest(tweets), "split": kaggle.digest(halves)}


def load_corpus(data: Data | None = None) -> Corpus:
    """Read and split the posts that the `data.*` settings name."""
    data = data or Data()
    sources = all_sources(data)
    first, *others = sources or [Source(name="")]
    own_file = first.path or data.train
    path = Path(own_file) if own_file else _competition_file(data.dir)
    reader = _Reader(data, first)
    examples = reader.read(path, "train")
    further = [read_source(each, data) for each in others]
    labels = _labels(examples, further, path)
    report_labels(examples, "the sample" if path == SAMPLE else path)
    for source, rows in zip(others, further, strict=True):
        report_labels(rows, source.path)

    # A test file that merely lies beside Kaggle's may lack labels.
    test_path, test = Path(data.test or path.with_name("test.csv")), examples[:0]
    if data.test or (not own_file and test_path.is_file()):
        test = reader.read(test_path, "test", labelled=bool(data.test))
        _check_labels(test, labels, test_path)
    is_public = path == SAMPLE or kaggle.is_public(examples.text)
    test_is_public = is_public and (test.empty or kaggle.is_public(test.text))
    if data.resplit:
        examples, test = _resplit(examples, test, data)
        is_public = test_is_public

    if data.val:
        training, validation = examples, reader.read(Path(data.val), "validation")
        _check_labels(validation, labels, data.val)
        is_public = False
    else:
        in_fold = _in_fold(examples, data)
        # Validation keeps its empty rows: the competition scores them too.
        training, validation = examples[~in_fold], examples[in_fold]
    training = _with_text(training, path)

    validation_keys = frozenset(_keys(validation))
    excluded = {name: read_texts(name) for name in data.exclude}
    excluded_keys = (dedup_keys(Posts.cut(texts)) for texts in excluded.values())
    held_out = validation_keys.union(_keys(test), *excluded_keys)
    if data.exclude or data.val:
        training = _without(training, held_out if data.exclude else validation_keys, path)
    if training.empty:
        raise InputError(f"{path} has no posts to train on, beyond those that are held out.")
    # The competition's own test file is scored whole, as everyone else scores it.
    unseen = test if test_is_public else _unseen(test, training, test_path)
    if (shifted := data.shifted) is None:
        shifted = not own_file and looks_shifted(training.text, training.selected_text)
    tables = [training.assign(shifted=shifted)]
    tables += [
        _without(rows, held_out, each.path).assign(shifted=False)
        for each, rows in zip(others, further, strict=True)
    ]

    heads = list(dict.fromkeys(map(head_of, sources)))
    numbers = [heads.index(head_of(source)) for source in sources] or [0]
    return Corpus(
        train=pd.concat(map(weighted, [first, *others], tables, numbers)),
        validation=validation,
        test=unseen,
        labels=labels,
        source=path,
        public=is_public,
        shifted=shifted,
        heads=heads,
        default_head=head_weights(data.default_head, heads),
        language=data.language,
        excluded=excluded,
        held_out=held_out,
        seen_in_test=len(test) - len(unseen),
    )


class _Reader:
    """Reads the first source, and the validation and test files that go with it."""

    def __init__(self, data: Data, source: Source) -> None:
        self.data, self.sheet = data, source.sheet or data.sheet
        self.columns = Columns(
            source.text_column or data.text_column,
            source.label_column or data.label_column,
            source.span_column or data.span_column,
            data.id_column,
        )

    def read(self, path: Path, split: str, *, labelled: bool = True) -> pd.DataFrame:
        has_use_for_spans = split != "test"
        examples = read_examples(
            path,
            self.columns if has_use_for_spans else replace(self.columns, span=None),
            self.data.encoding,
            labelled=labelled,
            split=split,
            sheet=self.sheet if split == "train" else None,
            skip_bad_rows=self.data.skip_bad_rows,
        )
        if labelled and examples.empty:
            raise InputError(f"{path} has no labelled posts.")
        if has_use_for_spans:
            check_spans(examples, path)
        return examples


def _labels(examples: pd.DataFrame, further: list[pd.DataFrame], path: Path) -> list[str]:
    for rows in further:
        if set(examples.sentiment).isdisjoint(rows.sentiment):
            theirs = ", ".join(sorted(set(rows.sentiment))[:5])
            raise InputError(f"A source's labels ({theirs}) have none in common with {path}'s.")
    labels = sorted(set(examples.sentiment).union(*(each.sentiment for each in further)))
    if not 2 <= len(labels) <= MAX_LABELS:
        raise InputError(
            f"{path} has {len(labels):,} different labels, and training needs 2 to {MAX_LABELS}. "
            "Is data.label_column right?"
        )
    return labels


def _check_labels(examples: pd.DataFrame, labels: list[str], path: object) -> None:
    if len(stray := examples[~examples.sentiment.isin(labels)]):
        raise InputError(
            f"{path} has a label that training lacks, such as {stray.sentiment.iloc[0]!r}, in "
            f"{some_rows(stray.index)}. Training has {', '.join(labels)}."
        )


def _resplit(
    examples: pd.DataFrame, test: pd.DataFrame, data: Data
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if data.folds:
        raise InputError("data.resplit makes its own split, so it can't use data.folds.")
    # The test file's lines are numbered on from the training file's.
    pooled = pd.concat([examples, test.set_axis(test.index + examples.index.max())])
    for_test = _drawn_folds(pooled, data) == 0
    return pooled[~for_test], pooled[for_test]


def _in_fold(examples: pd.DataFrame, data: Data) -> np.ndarray:
    """Which rows are validated on."""
    if data.fold == "all":
        return np.zeros(len(examples), bool)
    folds = read_folds(Path(data.folds), examples) if data.folds else _drawn_folds(examples, data)
    if data.fold not in folds:
        raise InputError(f"data.fold={data.fold} has no rows. The folds are {np.unique(folds)}.")
    return np.equal(folds, data.fold)


def _drawn_folds(examples: pd.DataFrame, data: Data) -> Ints:
    return stratified_folds(examples.text, examples.sentiment.to_numpy(), data.n_folds, data.seed)


def _with_text(examples: pd.DataFrame, path: Path) -> pd.DataFrame:
    if (empty := examples.text.str.strip() == "").any():
        log.info(f"Skipped {some_rows(examples.index[empty])} of {path} with no text.")
    return examples[~empty]


def _keys(examples: pd.DataFrame) -> "pd.Series[str]":
    return pd.Series(dedup_keys(Posts.cut(list(examples.text))), examples.index, object)


def _without(examples: pd.DataFrame, held_out: frozenset[str], path: object) -> pd.DataFrame:
    if (is_held_out := _keys(examples).isin(held_out)).any():
        log.info(f"Skipped {is_held_out.sum():,} rows of {path} that are held out.")
    return examples[~is_held_out]


def _unseen(test: pd.DataFrame, training: pd.DataFrame, path: Path) -> pd.DataFrame:
    if test.empty or not (seen := _keys(test).isin(_keys(training))).any():
        return test
    log.warning(
        f"{seen.sum():,} of the {len(test):,} posts in {path} are trained on, so the test score "
        "leaves them out."
    )
    return test[~seen]


def _competition_file(asked: str | None) -> Path:
    asked = asked or os.environ.get("TSE_DATA_DIR")
    path = expanded(Path(asked or "data")) / "train.csv"
    if asked or path.is_file():
        return path
    downloaded = kaggle.download()
    return downloaded / "train.csv" if downloaded else SAMPLE
