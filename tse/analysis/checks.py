"""The labels that a person gave in a trends page, read back from its download."""

from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
import regex

from tse.analysis.labelling import LabelledPosts
from tse.errors import InputError
from tse.tables.columns import find_column, optional_column
from tse.tables.formats.table import some_rows
from tse.tables.frames import read_table
from tse.text.labels import clean_label
from tse.text.markup import has_markup, without_markup

_LEAST_RANDOM = 30
_SPACE_OR_PUNCTUATION = regex.compile(r"[\s\p{P}]+")
_FLAGS = dict.fromkeys(["true", "1", "yes"], True) | dict.fromkeys(["false", "0", "no", ""], False)


class Checks(NamedTuple):
    rows: pd.DataFrame  # `label`, `predicted_label` and `random`, by the post's place
    is_blind: bool  # nothing suggests that the labels being corrected were learned from these
    notes: list[str]
    warnings: list[str]


def read_checks(path: Path) -> pd.DataFrame:
    """The file's `text`, `label` and `random`, and its `row` and `predicted_label` or blanks."""
    table = read_table(path, expect=["text"])
    checks = pd.DataFrame(index=table.index)
    for name in ("text", "label"):
        checks[name] = table[find_column(table, [name], chosen=None, option=None, source=path)]
    for name in ("random", "row", "predicted_label"):
        column = optional_column(table, [name], chosen=None, option=None, source=path)
        if name == "random" and not column:
            raise InputError(
                f"{path} has no column called 'random', to say which posts were drawn at random. "
                "Only those can correct a share. Label some in the page, and download them."
            )
        checks[name] = table[column] if column else ""
    for name in ("label", "predicted_label", "random"):
        checks[name] = checks[name].map(clean_label)
    if len(odd := checks.random[~checks.random.isin(list(_FLAGS))]):
        raise InputError(
            f"{path}, line {odd.index[0]}: 'random' is {odd.iloc[0][:40]!r}, not true or false."
        )
    return checks.assign(random=checks.random.map(_FLAGS).astype(bool))


def match_checks(checks: pd.DataFrame, labelled: LabelledPosts, path: Path) -> Checks:
    """Find each of `read_checks`' rows among the posts, by its text and, for copies, its row."""
    posts, scale = labelled.posts, labelled.scale
    if odd := sorted(set(checks.label) - {"", *scale.labels}):
        raise InputError(
            f"{path} has the label {odd[0]!r}, but the report's are {', '.join(scale.labels)}."
        )
    checks = checks.assign(place=_places(checks, posts))
    is_blank, is_lost = checks.label == "", checks.place < 0
    is_repeat = checks.place.mask(is_blank).duplicated(keep="last")
    faults = {
        "with no label": is_blank,
        "whose post has no label here, or is not in the file": is_lost & ~is_blank,
        "checked again further down": is_repeat & ~is_lost & ~is_blank,
    }
    warnings = [
        f"Left out of {path.name}: {some_rows(checks.index[rows])} {fault}."
        for fault, rows in faults.items()
        if rows.any()
    ]
    checks = checks[~(is_blank | is_lost | is_repeat)].set_index("place")

    labels = posts.label.iloc[checks.index].to_numpy()
    checks["predicted_label"] = checks.predicted_label.where(checks.predicted_label != "", labels)
    sample = checks[checks.random]
    if len(sample) < _LEAST_RANDOM:
        raise InputError(
            f"{path} has {len(sample)} of this file's posts that were drawn at random, and a "
            f"correction needs {_LEAST_RANDOM} or more. Label more under “Check the labels”."
            + "".join(f" {warning}" for warning in warnings)
        )
    agreement = np.mean(sample.label == labels[checks.random])
    notes = [
        f"Shares are corrected by {len(sample):,} posts checked at random, on {agreement:.0%} of "
        "which the person agreed. Counts, peaks, charts and spikes are as labelled."
    ]
    if len(sample) < len(checks):
        notes.append(f"{len(checks) - len(sample):,} chosen by hand play no part in that.")
    is_blind = agreement <= np.mean(sample.label == sample.predicted_label)
    if not is_blind:
        warnings.append(
            "These labels fit the checked posts better than those that were checked, so the model "
            "may have learned from them. Shares therefore rest on the checked posts alone."
        )
    return Checks(checks[["label", "predicted_label", "random"]], bool(is_blind), notes, warnings)


def _places(checks: pd.DataFrame, posts: pd.DataFrame) -> list[int]:
    """The place among `posts` of each check's post, or -1."""
    keys = list(map(_key, checks.text))
    copies: dict[str, dict[str, int]] = {key: {} for key in keys}
    for place, (text, row) in enumerate(zip(posts.text.tolist(), posts.index, strict=True)):
        if (key := _key(text)) in copies:
            copies[key][str(row)] = place
    by_row = [copies[key].get(row.strip()) for key, row in zip(keys, checks.row, strict=True)]
    # If the file has been sorted since, any copy will do that no other check names.
    named = set(by_row)
    free = {key: filterfalse(named.__contains__, own.values()) for key, own in copies.items()}
    last = {key: max(own.values(), default=-1) for key, own in copies.items()}
    return [
        next(free[key], last[key]) if place is None else place
        for key, place in zip(keys, by_row, strict=True)
    ]


def _key(text: str) -> str:
    """A form of the text that a trip through the page and a spreadsheet doesn't change."""
    plain = without_markup(text)[0] if has_markup(text) else text
    return _SPACE_OR_PUNCTUATION.sub("", normalize("NFKC", plain))
