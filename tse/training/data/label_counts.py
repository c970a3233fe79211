"""Telling the user which labels training found, and which of them look like mistakes."""

import difflib
import logging

import pandas as pd

from tse.tables.formats.table import some_rows

_RARER_BY = 5
_FEWEST_ROWS = 3
_LIKENESS = 0.8

log = logging.getLogger("tse")


def report_labels(examples: pd.DataFrame, source: object) -> None:
    """Print each label's count, and name one that is nearly another, or that hardly any row has."""
    counts = examples.sentiment.value_counts().sort_index()
    log.info(f"Labels in {source}: {', '.join(f'{name} {n:,}' for name, n in counts.items())}.")
    for label, count in counts.items():
        commoner = list(counts.index[counts >= _RARER_BY * count])
        if alike := difflib.get_close_matches(str(label), commoner, 1, _LIKENESS):
            doubt = f"may be a misspelling of {alike[0]!r}"
        elif commoner and count < _FEWEST_ROWS:
            doubt = "is too rare to learn"
        else:
            continue
        rows = some_rows(examples.index[examples.sentiment == label])
        log.warning(f"The label {label!r}, in {rows}, {doubt}. It becomes a class of its own.")
