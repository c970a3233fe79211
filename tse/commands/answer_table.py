"""`tse predict`'s answers as rows for a file, or as lines for a person."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

from tse.commands.answering import Answered
from tse.errors import printable
from tse.inference.columns import answer_columns, column_types
from tse.inference.predictor import Predictor
from tse.tables.formats import LATE_KEYS
from tse.tables.formats.table import Batch, Column, as_text, as_texts
from tse.tables.own import free_name
from tse.tables.posts import PostReader


class AnswerTable:
    """The input's columns, and then the answers under names that the input doesn't have."""

    def __init__(
        self, reader: PostReader, predictor: Predictor, *, probabilities: bool, opinions: bool
    ) -> None:
        self._reader, self._predictor = reader, predictor
        self._probabilities, self._opinions = probabilities, opinions
        self._types = column_types(predictor.labels, probabilities=probabilities)
        self._names: list[str] = []
        for name in [*self._types, *["opinions"] * opinions]:
            taken = [*(column.name for column in reader.columns), *self._names]
            self._names.append(free_name(name, taken))

    def columns(self, form: str) -> list[Column]:
        types: list[object] = [None if kind == "string" else kind for kind in self._types.values()]
        if self._opinions:
            types.append(_opinions_type() if form == "parquet" else None)
        may_widen = any(file.table.may_widen for file in self._reader.files)
        spare = [Column(LATE_KEYS)] if may_widen and form not in ("json", "jsonl") else []
        return [*self._reader.columns, *map(Column, self._names, types), *spare]

    def rows(self, part: Answered) -> Batch:
        rows, texts = part.posts.rows, part.posts.texts
        # A key that comes late in a pipe may hold the whole text, or have an answer's name.
        has_late_keys = len(rows.names) > len(self._reader.columns)
        if has_late_keys and list(as_texts(rows.column(self._reader.text))) != list(texts):
            rows = rows.plus({free_name("text", rows.names): texts})
        names = [f"{name}_" if name in self._names else name for name in rows.names]
        answers = self._answers(part).values()
        return Batch(rows.lines, [*names, *self._names], [*rows.columns, *answers])

    def show(self, parts: Iterable[Answered]) -> None:
        """A line for each post with its span highlighted, and one under it for each opinion."""
        width = max(map(len, self._predictor.labels))
        for part in parts:
            columns = self._answers(part)
            for text, *cells in zip(part.posts.texts, *columns.values(), strict=True):
                answer = dict(zip(columns, cells, strict=True))
                print(_line(answer, text, width) if answer["label"] else "")
                for each in answer.get("opinions", []):
                    span = printable(each["span"])
                    print(f"  {each['label']:<{width}}  {each['confidence']:.2f}  {span}")
            sys.stdout.flush()

    def _answers(self, part: Answered) -> dict[str, list[Any]]:
        texts, labels = part.posts.texts, self._predictor.labels
        columns = answer_columns(texts, part.answers, labels, probabilities=self._probabilities)
        if self._opinions:
            columns["opinions"] = [
                [each._asdict() | {"confidence": round(each.confidence, 6)} for each in opinions]
                for opinions in self._predictor.opinions(texts)
            ]
        return columns


def printable_batch(batch: Batch) -> Batch:
    """With every cell that could steer a terminal as text that can't."""

    def cell(value: object) -> object:
        return value if (text := printable(as_text(value))) == as_text(value) else text

    columns: Sequence[list[object]] = [list(map(cell, cells)) for cells in batch.columns]
    return Batch(batch.lines, list(map(printable, batch.names)), columns)


def _line(answer: dict[str, Any], text: str, width: int) -> str:
    opening, closing = ("\x1b[1;7m", "\x1b[0m") if sys.stdout.isatty() else ("[", "]")
    text, start, end = printable(text), answer["start"], answer["end"]
    if answer["span"]:
        text = f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"
    figures = [
        f"{name}={value:.2f}"
        for name, value in answer.items()
        if name.startswith(("p_", "score")) and value is not None
    ]
    return "  ".join([f"{answer['label']:<{width}}", f"{answer['confidence']:.2f}", *figures, text])


def _opinions_type() -> object:
    import pyarrow as pa

    fields = column_types([]).items()
    return pa.list_(pa.struct([(name, pa.type_for_alias(kind)) for name, kind in fields]))
