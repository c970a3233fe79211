"""Training on several labelled files, each with a label head of its own."""

import glob
import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tse.errors import InputError
from tse.files import expanded
from tse.tables.examples import Columns, check_spans, read_examples, read_rows

log = logging.getLogger("tse")


@dataclass(frozen=True)
class Source:
    """One entry of `data.sources`."""

    name: str  # of its head
    path: str | None = None  # a file or a glob. None: data.train, or else Kaggle's file
    weight: float = 1.0  # how many times an epoch shows each row, on average
    balance: bool = False  # whether each label is shown equally often
    text_column: str | None = None
    label_column: str | None = None
    span_column: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.weight, int | float) or not 0 < self.weight <= 1000:
            raise InputError(f"The weight of the source {self.name} must be from above 0 to 1,000.")

    def columns(self, usual: Columns) -> Columns:
        own = self.text_column, self.label_column, self.span_column
        pairs = zip(own, (usual.text, usual.label, usual.span), strict=True)
        text, label, span = (other if name is None else str(name) for name, other in pairs)
        return Columns(text, label, span, usual.id)

    def read(self, encoding: str | None) -> pd.DataFrame:
        """Its examples that have text, as `read_examples` gives them."""
        pattern = str(expanded(Path(str(self.path))))
        parts = []
        for path in map(Path, sorted(glob.glob(pattern)) or [pattern]):  # noqa: PTH207
            parts.append(read_examples(path, self.columns(Columns()), encoding))
            check_spans(parts[-1], path)
        examples = pd.concat(parts)
        if (empty := examples.text.str.strip() == "").any():
            log.info(f"Skipped {empty.sum():,} rows of {self.path} with no text.")
        if empty.all():
            raise InputError(f"{self.path} has no labelled posts.")
        return examples[~empty]

    def weighted(self, examples: pd.DataFrame, head: int) -> pd.DataFrame:
        """The examples with their `head`, and their `repeats` in an epoch."""
        counts = examples.sentiment.value_counts()
        evenness = examples.sentiment.map(counts.mean() / counts) if self.balance else 1.0
        return examples.assign(head=head, repeats=self.weight * evenness)


def parse_sources(entries: Iterable[Mapping[str, Any]], main_name: str | None) -> list[Source]:
    """The sources, of which the first is split and validated on.

    `main_name` is the head of a file that another key names, which comes first if no entry
    stands for it.
    """
    try:
        sources = [Source(**entry) for entry in entries]
    except TypeError as error:
        keys = ", ".join(Source.__dataclass_fields__)
        raise InputError(
            f"Each of data.sources needs a name, and may have {keys}: {error}"
        ) from None
    if main_name and sources and sources[0].path:
        sources.insert(0, Source(main_name))
    names = [source.name for source in sources]
    if len(set(names)) < len(names):
        raise InputError(f"data.sources needs a different name for each, not {names}.")
    if lacking := [source.name for source in sources[1:] if not source.path]:
        raise InputError(f"The source {lacking[0]} needs a path. Only the first may go without.")
    return sources


def head_weights(
    choice: str | Mapping[str, float] | None, heads: Sequence[str]
) -> dict[str, float]:
    """The weight of each head in the default one, from a name, some weights, or None: the first."""
    if choice is None:
        return dict.fromkeys(heads[:1], 1.0)
    weights = {choice: 1.0} if isinstance(choice, str) else dict(choice)
    if not weights or not set(weights) <= set(heads) or min(weights.values()) <= 0:
        raise InputError(
            f"data.default_head must name, or give positive weights to, some of data.sources: "
            f"{', '.join(heads) or 'there are none'}."
        )
    return weights


def read_texts(paths: str | Iterable[str] | None) -> list[str]:
    """The posts of these files, labelled or not, without the empty ones."""
    names = [paths] if isinstance(paths, str) else paths or []
    tables = (read_rows(Path(name), Columns(), labelled=False) for name in names)
    return [text for table in tables for text in table.text if text.strip()]
