"""Finding a file's labels and spans, as words or as offsets. It needs no pandas."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, takewhile
from typing import Any, NamedTuple

from tse.errors import InputError
from tse.tables.annotations import annotations_in, example, offsets_in
from tse.tables.columns import LABEL_COLUMNS, SPAN_COLUMNS
from tse.tables.fields import nested
from tse.tables.formats.table import Cells, as_text, as_texts, counted, note, some_rows
from tse.tables.loaded import LoadedPosts
from tse.tables.own import own_columns
from tse.tables.posts import TextColumns
from tse.text.labels import clean_label

# Columns that annotation tools write, which are read only if they hold lists of labels.
_LABEL_LISTS = ("annotations", "labels", "cats")
_SPAN_LISTS = ("spans", "entities", "opinions", "label")


@dataclass(frozen=True)
class Columns:
    """The user's names, positions or dotted paths. None means one of the usual names."""

    text: TextColumns = None
    label: str | None = None
    span: str | None = None
    id: str | None = None


class Labelled(NamedTuple):
    """Each is None if the file has none. A row that has none has "", or the start -1."""

    labels: Sequence[str] | None
    spans: Sequence[str] | None
    starts: Sequence[int] | None  # if the spans were given as offsets
    label_column: str | None
    span_column: str | None
    is_predicted: bool  # whether tse wrote those labels


def find_labels(posts: LoadedPosts, columns: Columns, option: str, *, own_first: bool) -> Labelled:
    """Each post's label and span, from the `columns` named or else from the usual ones.

    If `own_first`, tse's predictions are read before any other labels in the file.
    `option` is how messages spell the setting that names a column, as in "--{}-column".
    """
    own = own_columns(posts.rows.names)
    usual = [own["label"]] if own and own_first else LABEL_COLUMNS
    label, labels = _column(posts, columns.label, usual, _LABEL_LISTS, option.format("label"))
    is_predicted = bool(own) and label == own["label"]
    # Predicted spans explain the predicted labels, and no others.
    usual = [own["span"]] if is_predicted else [n for n in SPAN_COLUMNS if n != own.get("span")]
    lists = [name for name in _SPAN_LISTS if name not in (label, *own.values())]
    span, spans = _column(posts, columns.span, usual, lists, option.format("span"))

    offsets = spans if spans and any(map(_is_offsets, spans, posts.texts)) else None
    if offsets and _holds_word_lists(offsets):
        raise InputError(
            f"{posts.source}: {span!r} holds lists of words, but a span is one string or offsets. "
            f"{option.format('span')} '{span}.0' reads the first of each."
        )
    words = None if offsets or spans is None else as_texts(spans)
    distinct = set(as_texts(labels or []))
    if not offsets and all(nested(cell) is None for cell in distinct):
        cleaned = {cell: clean_label(cell) for cell in distinct}
        names = None if labels is None else [cleaned[cell] for cell in as_texts(labels)]
        return Labelled(names, words, None, label, span, is_predicted)

    names, marked, starts = _annotated(posts, labels, offsets)
    label = label or (span if any(names) else None)
    if words is not None or not any(marked):
        span = None if words is None else span
        return Labelled(names if label else None, words, None, label, span, is_predicted)
    return Labelled(names if label else None, marked, starts, label, span or label, is_predicted)


def _column(
    posts: LoadedPosts, chosen: str | None, usual: Sequence[str], lists: Sequence[str], option: str
) -> tuple[str | None, Cells | None]:
    """The path and cells of `chosen`, a `usual` column or one of `lists`, or else two Nones."""
    if name := chosen or next(filter(posts.has, usual), None):
        return posts.values(name, option)
    for name in filter(posts.has, lists):
        path, cells = posts.values(name, option)
        if _holds_annotations(name, cells):
            return path, cells
    return None, None


def _holds_annotations(name: str, cells: Cells) -> bool:
    """Whether some row of the column `name` has a label or, for one of `_SPAN_LISTS`, a span."""
    # A post's `entities` are an object of its links and hashtags, where doccano's are a list.
    lists = takewhile(lambda each: isinstance(each, list), filter(None, map(nested, cells)))
    try:
        if name in _LABEL_LISTS:
            return any(each.label for items in lists for each in annotations_in(items, ""))
        spans = (each for items in lists for each in offsets_in(items, "") if each.start != -1)
        # Under any other name, offsets with no label may be those of links or mentions.
        return any(each.label or name == "spans" for each in spans)
    except ValueError:
        return False


def _holds_word_lists(cells: Cells) -> bool:
    """Whether the column has lists, and none that holds anything but strings."""
    values = filter(None, map(nested, cells))
    are_words = (isinstance(each, list) and set(map(type, each)) == {str} for each in values)
    return next(are_words, False) and all(are_words)


def _is_offsets(cell: Any, text: str) -> bool:
    """Whether a span is a list or an object, and not words of the text that look like one."""
    return nested(cell) is not None and as_text(cell).strip() not in text


def _annotated(
    posts: LoadedPosts, labels: Cells | None, offsets: Cells | None
) -> tuple[list[str], list[str], list[int]]:
    """Each post's one label, and the words and start of its one span."""
    lines, blank = posts.rows.lines, [None] * len(posts.rows)
    examples = []
    for line, text, label, span in zip(
        lines, posts.texts, labels or blank, offsets or blank, strict=True
    ):
        try:
            examples.append(example(annotations_in(label, text) + offsets_in(span, text), text))
        except ValueError as error:
            raise InputError(f"{posts.source}, {posts.unit} {line}: {error}.") from None
    names, words, starts, dropped, is_mixed = map(list, zip(*examples, strict=True))
    if mixed := list(compress(lines, is_mixed)):
        where = some_rows(mixed, posts.unit)
        note(f"{posts.source}: labels disagree in {where}, so those are read as unlabelled.")
    if crowded := list(compress(lines, dropped)):
        note(
            f"{posts.source}: a post keeps only the longest span of its label, which passes over "
            f"{counted(sum(dropped), 'span')} in {some_rows(crowded, posts.unit)}."
        )
    return names, words, starts
