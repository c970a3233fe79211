"""Each post's label and the span that gives its reason, from the file or else from a model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from tse.analysis.polarity import Scale, polarity
from tse.analysis.spans import are_shifted, locate_spans
from tse.arrays import Ints
from tse.errors import InputError
from tse.inference.answers import Answers, Skip, skip_counts
from tse.inference.predictor import Predictor
from tse.tables.columns import ID_COLUMNS
from tse.tables.examples import Columns, labels_and_spans
from tse.tables.formats.table import some_rows
from tse.tables.frames import Posts
from tse.tables.own import own_columns
from tse.text.labels import MAX_LABELS
from tse.text.mentions import find_mentions


class LabelledPosts(NamedTuple):
    """`posts` has those with a label, indexed as the file's table is.

    Its columns are `text`, `label`, a model's `confidence` or NaN, the span's `start` and `end`,
    and `id` if the file has one. With `about`, a post comes once for each name that it mentions.
    """

    posts: pd.DataFrame
    scale: Scale
    notes: list[str]  # where labels and spans came from
    warnings: list[str]
    left_out: dict[str, int]  # how many posts have no label, by reason
    digest: str | None = None  # of the model, if one was used


class Labeller:
    """Labels a file's posts. `load` is called only if the file lacks something."""

    def __init__(
        self, file: Posts, load: Callable[[], Predictor], model_name: str, negative: Sequence[str]
    ) -> None:
        """`negative` names the labels to follow, where their names don't say."""
        self._file, self._load, self._model_name, self._negative = file, load, model_name, negative
        self._posts = pd.DataFrame({"text": file.table[file.text]})
        if name := next(filter(file.has, ID_COLUMNS), None):
            self._posts["id"] = file.field(name)

    def label(self, columns: Columns) -> LabelledPosts:
        """With the file's own labels and spans, as far as it has them."""
        found = labels_and_spans(self._file, columns)
        if "sentiment" not in found or (found.sentiment == "").all():
            if columns.label or columns.span:
                missing = (
                    f"no labels in {columns.label!r}" if columns.label else "spans but no labels"
                )
                raise InputError(f"{self._file.source} has {missing}. Is --label-column right?")
            return self.predict()
        check_label_count(found.sentiment, self._file.source)
        posts = self._posts.assign(label=found.sentiment, confidence=np.nan)
        if found.attrs["predicted"] and (own := own_columns(self._file.table.columns)):
            posts["confidence"] = pd.to_numeric(self._file.table[own["confidence"]], "coerce")
            if found.attrs["span"] == own["span"]:
                found["span_start"] = pd.to_numeric(self._file.table[own["start"]], "coerce")
        unlabelled = posts.index[posts.label == ""]
        posts = posts.drop(unlabelled)
        scale = Scale.of(posts.label.value_counts().index.tolist(), self._negative)
        note = f"Labels are from the file's column “{found.attrs['label'].strip()}”"
        # `--rows` writes people's labels in tse's columns too, but with no confidence.
        note += ", predicted by a model." if posts.confidence.notna().any() else "."
        labelled = LabelledPosts(posts, scale, [note], warnings=[], left_out={})
        if len(unlabelled):
            labelled.warnings.append(f"Left out {some_rows(unlabelled, 'row')} with no label.")
            labelled.left_out["with no label"] = len(unlabelled)
        if "selected_text" in found and found.selected_text.str.strip().ne("").any():
            return _with_own_spans(labelled, found)
        return self._with_model_spans(labelled)

    def predict(self) -> LabelledPosts:
        """With the model's labels and spans."""
        answers = self._load().answer(self._posts.text.tolist())
        labelled = self._from_model(
            self._answered(self._posts, answers), skip_counts(answers.skipped), "Labels"
        )
        labelled.warnings.extend(
            f"To use the file's own labels, give --label-column {name!r}."
            for name, cells in self._file.table.items()
            if "sentiment" in str(name).lower() and 2 <= cells.nunique() <= MAX_LABELS
        )
        return labelled

    def about(self, names: Sequence[str]) -> LabelledPosts:
        """With the model's label towards each of these names, in each post that mentions it."""
        parts, unmentioned = [], []
        texts = self._posts.text.tolist()
        reasons = pd.Series(int(Skip.NOT_MENTIONED), self._posts.index)
        for name in names:
            own = self._posts[[bool(find_mentions(text, name)) for text in texts]]
            if own.empty:
                unmentioned.append(name)
            answers = self._load().answer(own.text.tolist(), about=[name] * len(own))
            parts.append(self._answered(own, answers).assign(about=name))
            reasons[own.index] = np.minimum(reasons[own.index], answers.skipped)
        posts = pd.concat(parts).sort_index(kind="stable")
        left_out = skip_counts(np.asarray(reasons, np.int64))
        labelled = self._from_model(posts, left_out, "Labels towards each name")
        labelled.warnings.extend(f"No post mentions {name}." for name in unmentioned)
        return labelled

    def _with_model_spans(self, labelled: LabelledPosts) -> LabelledPosts:
        predictor = self._load()
        starts, ends = _explained(labelled.posts, predictor).T
        labelled.notes.append(self._span_note())
        unknown = [each for each in labelled.scale.labels if not _model_label(each, predictor)]
        if unknown and predictor.finds_spans:
            labelled.warnings.append(
                f"The model has no label like {', '.join(unknown)}, so those posts' reasons "
                "are for the sentiment that it sees in them."
            )
        posts = labelled.posts.assign(start=starts, end=ends)
        return labelled._replace(posts=posts, digest=predictor.digest)

    def _answered(self, posts: pd.DataFrame, answers: Answers) -> pd.DataFrame:
        predictor = self._load()
        starts, ends = answers.spans.T if predictor.finds_spans else (0, posts.text.str.len())
        return posts.assign(
            label=np.array(predictor.labels, object)[answers.labels],
            confidence=answers.probabilities[np.arange(len(posts)), answers.labels].astype(float),
            start=starts,
            end=ends,
        )[answers.labels >= 0]

    def _from_model(
        self, posts: pd.DataFrame, left_out: dict[str, int], what: str
    ) -> LabelledPosts:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in left_out.items())
        if posts.empty:
            raise InputError(f"No post in {self._file.source} got a label: {reasons}.")
        predictor, counts = self._load(), posts.label.value_counts()
        labels = sorted(predictor.labels, key=lambda label: -counts.get(label, 0))
        if predictor.finds_spans:
            notes = [f"{what} and reasons were predicted by {self._model}."]
        else:
            notes = [f"{what} were predicted by {self._model}.", self._span_note()]
        missing = self._posts.index.difference(posts.index)
        warnings = [f"Left out {some_rows(missing, 'row')}: {reasons}."] if len(missing) else []
        scale = Scale.of(labels, self._negative)
        return LabelledPosts(posts, scale, notes, warnings, left_out, predictor.digest)

    @property
    def _model(self) -> str:
        return f"{self._model_name} ({self._load().digest})"

    def _span_note(self) -> str:
        if self._load().finds_spans:
            return f"Reasons were picked out by {self._model}."
        return f"Phrases are from whole posts, as {self._model_name} finds no spans."


def check_label_count(labels: "pd.Series[str]", source: object) -> None:
    """Refuse a column with too many different values to be one of labels."""
    if (count := labels[labels != ""].nunique()) > MAX_LABELS:
        raise InputError(
            f"{source} has {count:,} different labels, and the limit is {MAX_LABELS}. "
            "Is --label-column right?"
        )


def _with_own_spans(labelled: LabelledPosts, found: pd.DataFrame) -> LabelledPosts:
    """With the spans that `labels_and_spans` found in the file."""
    rows = labelled.posts[["text"]].join(found.drop(columns="sentiment"))
    posts = labelled.posts.join(locate_spans(rows, shifted=are_shifted(rows))[["start", "end"]])
    labelled.notes.append(f"Reasons are from its column “{found.attrs['span'].strip()}”.")
    has_reason = posts.label.isin([each for side in labelled.scale.sides.values() for each in side])
    if len(lacking := posts.index[has_reason & (posts.end == 0)]):
        labelled.warnings.append(
            f"The span is blank or not in the post in {some_rows(lacking, 'row')}."
        )
    return labelled._replace(posts=posts)


def _model_label(label: str, predictor: Predictor) -> str | None:
    """The model's label of this name, or else its first of the same sentiment, or None."""
    if label in predictor.labels:
        return label
    kind = polarity(label)
    return next((each for each in predictor.labels if kind and polarity(each) == kind), None)


def _explained(posts: pd.DataFrame, predictor: Predictor) -> Ints:
    """The spans for the posts' own labels, or the whole posts if the model finds none."""
    spans = np.zeros((len(posts), 2), np.int64)
    if not predictor.finds_spans:
        spans[:, 1] = posts.text.str.len()
        return spans
    names = {label: _model_label(label, predictor) for label in posts.label.unique()}
    numbers = pd.Index(predictor.labels).get_indexer(pd.Index(posts.label.map(names)))
    for part, given in ((numbers >= 0, numbers[numbers >= 0]), (numbers < 0, None)):
        if part.any():
            spans[part] = predictor.answer(posts.text[part].tolist(), given).spans
    return spans
