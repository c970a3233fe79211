"""Every row of a trends report's file, written again with its label, span and topic."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from tse.inference.columns import column_types
from tse.tables.formats import write_batches
from tse.tables.formats.table import Batch, Column
from tse.tables.own import free_name
from tse.tables.posts import PostBatch, PostReader


def added_columns(
    labelled: pd.DataFrame, analysed: pd.DataFrame, about: Sequence[str]
) -> pd.DataFrame:
    """`tse predict`'s columns, `topic`, and the label towards each name in `about`, by row.

    `labelled` is `LabelledPosts.posts` for whole posts, and `analysed` is `Trends.posts`.
    """
    ranges = zip(labelled.text, labelled.start, labelled.end, strict=True)
    added = (
        labelled[["label"]]
        .assign(
            confidence=labelled.confidence.round(6),
            span=[text[start:end] for text, start, end in ranges],
            start=labelled.start,
            end=labelled.end,
        )
        .astype(object)
    )
    added["topic"] = analysed.groupby("row").topic.first()
    if about:
        labels = analysed.pivot(index="row", columns="about", values="label")
        added = added.join(labels.reindex(columns=list(about)).add_prefix("about_"))
    return added


def write_rows(
    target: Path,
    reader: PostReader,
    batches: Sequence[PostBatch],
    added: pd.DataFrame,
    *,
    raw: bool,
) -> None:
    """Write the rows of `batches`, each with its row of `added` on the right."""
    taken = [column.name for column in reader.columns]
    names = {kind: free_name(kind, taken) for kind in added.columns}
    cells = added.astype(object).where(added.notna(), None)

    def extended() -> Iterator[Batch]:
        first = 0
        for batch in batches:
            own = cells[first : first + len(batch.rows)]
            first += len(batch.rows)
            yield batch.rows.plus({name: own[kind].tolist() for kind, name in names.items()})

    columns = [Column(name, column_types([]).get(kind)) for kind, name in names.items()]
    write_batches(target, [*reader.columns, *columns], extended(), text=reader.text, raw=raw)
