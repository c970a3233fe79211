"""`tse adapt`: a model for the user's own labelled posts, made in seconds from another."""

from collections import Counter
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from tse.adapting.fitting import Adaptation, Examples
from tse.adapting.validation import Comparison, cross_validate
from tse.arrays import Bools
from tse.errors import InputError, printable
from tse.files import expanded
from tse.inference.adapted import KIND, AdaptedModel
from tse.inference.answers import Skip, skip_counts
from tse.inference.batch import skip_reasons
from tse.inference.ensemble import Ensemble
from tse.inference.provenance import count_seen, training_record
from tse.loading import BUNDLED, find_model, open_model
from tse.tables.columns import LABEL_COLUMNS, missing_column
from tse.tables.formats.table import as_texts, counted, note, some_rows
from tse.tables.labelled import Columns, find_labels
from tse.tables.loaded import LoadedPosts
from tse.tables.posts import PostReader, ReadOptions
from tse.text.labels import MAX_LABELS, label_numbers
from tse.text.posts import Posts

_RANDOM_COLUMN = "random"  # as in the download from a trends report
_ENOUGH_TO_DROP_A_LABEL = 100
_MOST_IN_OTHER_LANGUAGES = 0.1
_FEWEST_RANDOM_TO_SCORE = 20


class Rows(NamedTuple):
    texts: list[str]
    labels: list[str]
    is_handpicked: Bools


def run(
    *,
    source: Path,
    target: Path,
    models: list[str],
    device: str,
    head: str | None,
    text_column: str | None,
    label_column: str | None,
    **reading: Unpack[ReadOptions],
) -> None:
    target = expanded(target)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} already exists. Choose a new folder.")
    if len(models) > 1:
        raise InputError("Adapt one model at a time. The adapted ones can make an ensemble.")
    folder = find_model(models[0]) if models else BUNDLED
    model = open_model(folder, device)
    base = Ensemble([model], head)
    rows = _read(LoadedPosts.of(PostReader.open(source, text_column, **reading)), label_column)
    labels = _label_set(rows, base.labels)
    counts = ", ".join(f"{count:,} {name}" for name, count in sorted(Counter(rows.labels).items()))
    print(printable(f"Adapting on {counted(len(rows.texts), 'post')}: {counts}."), flush=True)

    adaptation = Adaptation(base, labels)
    numbers = label_numbers(rows.labels, labels)
    examples = Examples.read(base, rows.texts, numbers, rows.is_handpicked)
    _show(cross_validate(adaptation, examples, rows.texts, _scored(rows)))
    if seen := count_seen(rows.texts, model.card):
        note(f"The model had already learned from {seen:,} of these posts, so both scores flatter.")

    card = replace(
        model.card,
        kind=KIND,
        labels=labels,
        trained_on=training_record(rows.texts, [model.card]),
        settings={"base_checksums": model.card.checksums},
        heads=[],
        default_head={},
        language=_language(rows.texts, model.card.language),
    )
    AdaptedModel(card, model, adaptation.fit(examples)).save(target, folder)
    print(f"Wrote {target}.")


def _read(posts: LoadedPosts, label_column: str | None) -> Rows:
    """The rows that have words and a label. Spans are not read, as the model keeps its own."""
    found = find_labels(posts, Columns(label=label_column), "--{}-column", own_first=False)
    if found.labels is None:
        raise missing_column(posts.rows.names, LABEL_COLUMNS, "--label-column", posts.source)
    if found.is_predicted:
        note(
            f"tse wrote the column {found.label_column!r}, so only the labels that you changed "
            "are new to it. --label-column names another."
        )
    has_label = np.array(list(map(bool, found.labels)), bool)
    if unlabelled := list(compress(posts.rows.lines, ~has_label)):
        note(f"Left out {some_rows(unlabelled, posts.unit)} with no label.")
    skipped = skip_reasons(Posts.cut(posts.texts), [Skip.PLACEHOLDER])
    for reason, count in skip_counts(skipped[has_label]).items():
        note(f"Left out {counted(count, 'post')} {reason}.")
    if not (kept := has_label & (skipped == Skip.NONE)).any():
        raise InputError(f"{posts.source} has no labelled posts.")
    texts, labels = (list(compress(each, kept)) for each in (posts.texts, found.labels))
    return Rows(texts, labels, _are_handpicked(posts)[kept])


def _are_handpicked(posts: LoadedPosts) -> Bools:
    cells = as_texts(posts.values(_RANDOM_COLUMN, None)[1]) if posts.has(_RANDOM_COLUMN) else []
    return np.array(
        [cell.strip().lower() in ("false", "0") for cell in cells or [""] * len(posts.texts)]
    )


def _label_set(rows: Rows, known: list[str]) -> list[str]:
    """The file's labels, or all of the model's if the file may lack some by chance."""
    counts = Counter(rows.labels)
    if len(counts) > MAX_LABELS:
        raise InputError(
            f"There are {len(counts):,} different labels, and the limit is {MAX_LABELS}. "
            "Check --label-column."
        )
    if lone := [name for name, count in counts.items() if count == 1 and name not in known]:
        raise InputError(f"Only one post has the label {lone[0]!r}. Correct it, or label more.")
    missing = ", ".join(name for name in known if name not in counts)
    is_small = np.count_nonzero(~rows.is_handpicked) < _ENOUGH_TO_DROP_A_LABEL
    if counts.keys() <= set(known) and (is_small or not missing):
        if missing:
            note(f"No post is labelled {missing}. With so few posts, the model keeps its labels.")
        return known
    if len(counts) < 2:
        raise InputError(f"Every post is labelled {rows.labels[0]!r}. A model needs two labels.")
    return sorted(counts)


def _scored(rows: Rows) -> Bools:
    """The rows that say how the model will do on other posts."""
    if not rows.is_handpicked.any():
        return ~rows.is_handpicked
    if (count := np.count_nonzero(~rows.is_handpicked)) >= _FEWEST_RANDOM_TO_SCORE:
        note(f"Scoring only the {count:,} posts that were drawn at random.")
        return ~rows.is_handpicked
    note("Few of these posts were drawn at random, so the scores say little about other posts.")
    return np.ones_like(rows.is_handpicked)


def _language(texts: list[str], language: str | None) -> str | None:
    """The base model's, unless it learns many posts that it would refuse to label."""
    skipped = skip_reasons(Posts.cut(texts), [Skip.OTHER_LANGUAGE])
    if language and (share := np.mean(skipped == Skip.OTHER_LANGUAGE)) > _MOST_IN_OTHER_LANGUAGES:
        note(f"{share:.0%} of the posts aren't in English, so the model will label any language.")
        return None
    return language


def _show(comparison: Comparison | None) -> None:
    if comparison is None:
        print("There is only one distinct post, so no gain can be measured.")
        return
    before, after, (gain, low, high) = comparison
    print("Cross-validated  Accuracy  Macro-F1")
    for name, scores in (("Before", before), ("After", after)):
        print(f"{name:<15}  {scores.accuracy:>8.1%}  {scores.macro_f1:>8.3f}")
    interval = f"95% interval {100 * low:+.1f} to {100 * high:+.1f}"
    change = f"{100 * gain:+.1f} points of accuracy ({interval})"
    if low > 0:
        print(f"A gain of {change}.")
    elif gain > 0:
        print(f"No gain beyond chance: {change}. More labelled posts would tell.")
    else:
        print(f"No gain: {change}. Keep the model that you started from, or label more posts.")
