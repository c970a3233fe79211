"""Predictions as columns of a Spark DataFrame, batch or streaming."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tse.arrays import lengths_of
from tse.errors import InputError
from tse.extras import naming_extras
from tse.inference.columns import answer_arrays, column_types
from tse.inference.frames import column_values, with_columns
from tse.inference.predictor import Predictor, checked_texts
from tse.loading import load
from tse.tables.own import free_name
from tse.text.words import MAX_CHARACTERS

with naming_extras():
    import pandas as pd
    from pyspark.sql import DataFrame, functions, types

_TYPES = {"string": types.StringType(), "float64": types.DoubleType(), "int64": types.LongType()}
_TOO_LONG = f"The text has over {MAX_CHARACTERS:,} characters."


def predict(
    dataframe: DataFrame,
    column: str = "text",
    model: Predictor | str | None = None,
    *,
    probabilities: bool = False,
) -> DataFrame:
    """The rows, with the columns that `tse predict` adds and then `error`.

    `model` is what `tse.load` returns or takes. A text that is too long fails no job: it gets
    nulls, and a message in `error`.
    """
    texts = dataframe[f"`{column}`" if column in dataframe.columns else column]
    if not isinstance(kind := dataframe.select(texts).schema[0].dataType, types.StringType):
        raise InputError(f"The column {column!r} holds {kind.simpleString()}, not text.")
    if not isinstance(model, Predictor):
        model = load(model) if model else load()
    shipped = _broadcast(dataframe.sparkSession.sparkContext, model)
    added = column_types(model.labels, probabilities=probabilities) | {"error": "string"}
    schema = types.StructType([types.StructField(name, _TYPES[added[name]]) for name in added])

    # As a function of one column, so that no other is copied to Python, and watermarks survive.
    @functions.pandas_udf(schema)  # type: ignore[untyped-decorator]
    def answer(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        usual = shipped.value  # each Python worker unpickles it once
        # Spark runs a task on each core already.
        predictor = Predictor(usual.models, 1, head=usual.ensemble.head, skips=usual.skips)
        for batch in batches:
            yield _answered(predictor, column_values(batch.to_frame("text"), "text"), probabilities)

    answers = answer(texts)
    names: list[str] = []
    for name in added:
        names.append(free_name(name, [*dataframe.columns, *names]))
    return dataframe.withColumns({new: answers[old] for new, old in zip(names, added, strict=True)})


@lru_cache(maxsize=4)
def _broadcast(context: Any, model: Predictor) -> Any:
    """Once for any number of calls, as `foreachBatch` makes one for each batch."""
    return context.broadcast(model)


def _answered(predictor: Predictor, values: Sequence[object], probabilities: bool) -> pd.DataFrame:
    texts = checked_texts(values)
    is_too_long = lengths_of(texts) > MAX_CHARACTERS
    for row in np.flatnonzero(is_too_long).tolist():
        texts[row] = ""
    answers = predictor.answer(texts)
    arrays = answer_arrays(texts, answers, predictor.labels, probabilities=probabilities)
    frame = with_columns(pd.DataFrame(index=range(len(texts))), arrays, answers.skipped > 0)
    return frame.assign(error=np.where(is_too_long, _TOO_LONG, None))  # type: ignore[no-any-return,call-overload]
