"""The input of `predict` and `submit`, answered a part at a time."""

import os
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tse.arrays import Ints
from tse.errors import InputError
from tse.files import expanded
from tse.inference.answers import Answers
from tse.inference.predictor import BATCH_CHARACTERS, BATCH_TEXTS, Predictor, Question
from tse.kaggle.submission import submitted_answers
from tse.tables.columns import TEXT_COLUMNS, find_column
from tse.tables.formats import open_table
from tse.tables.formats.lines import PIPE, source_name
from tse.tables.formats.table import Cells, Table, as_text
from tse.text.labels import clean_label, label_numbers
from tse.text.words import check_length


class Entry(NamedTuple):
    line: int
    cells: Cells
    text: str
    sentiment: str


class Answered(NamedTuple):
    entries: list[Entry]
    given: Ints | None
    answers: Answers


class TweetFile:
    def __init__(self, table: Table, name: str, text_column: str | None = None) -> None:
        self.table, self.name = table, name
        self.text = self.column(TEXT_COLUMNS, text_column, "--text-column")

    @classmethod
    def open(
        cls,
        source: Path,
        target: Path,
        text_column: str | None,
        encoding: str | None,
        form: str | None = None,
    ) -> "TweetFile":
        """Refuses a `target` that would overwrite the source."""
        expect = [text_column or "text", *TEXT_COLUMNS]
        table = open_table(source, expect=expect, encoding=encoding, form=form)
        if target != PIPE and expanded(target).exists():
            given = os.fstat(sys.stdin.fileno()) if source == PIPE else expanded(source).stat()
            if os.path.samestat(given, expanded(target).stat()):
                raise InputError(f"{target} is the input file. Choose another name for the output.")
        return cls(table, source_name(source), text_column)

    def column(self, usual: Sequence[str], chosen: str | None, option: str | None) -> int:
        name = find_column(self.table, usual, chosen=chosen, option=option, source=self.name)
        return self.table.columns.index(name)

    def answers(
        self, predictor: Predictor, sentiment: int | None, *, shifted: bool, progress: bool
    ) -> Iterator[Answered]:
        """With spans that explain the `sentiment` column, if there is one."""
        total = None
        if self.table.rereadable:  # a fault in the last row needn't wait for all the others
            total = sum(1 for _ in self._entries(sentiment, predictor.labels))
        asked: deque[tuple[list[Entry], Ints | None]] = deque()

        def questions() -> Iterator[Question]:
            entries = self._entries(sentiment, predictor.labels)
            for part in _in_parts(entries):
                sentiments = (entry.sentiment for entry in part)
                given = None if sentiment is None else label_numbers(sentiments, predictor.labels)
                asked.append((part, given))
                yield [entry.text for entry in part], given

        stream = (
            submitted_answers(predictor, questions()) if shifted else predictor.stream(questions())
        )
        parts = (Answered(*asked.popleft(), answers) for answers in stream)
        return _with_progress(parts, total) if progress and sys.stderr.isatty() else parts

    def _entries(self, column: int | None, labels: list[str]) -> Iterator[Entry]:
        for line, cells in self.table.rows():
            text = as_text(cells[self.text])
            check_length(text, self.name, line)
            sentiment = labels[0]  # any will do for a row with no text, as it gets no answer
            if column is not None and text.strip():
                sentiment = clean_label(as_text(cells[column]))
            if sentiment not in labels:
                raise InputError(
                    f"{self.name}, line {line}: the sentiment {sentiment[:60]!r} is not one of "
                    f"the model's: {', '.join(labels)}."
                )
            yield Entry(line, cells, text, sentiment)


def announce(count: int, target: Path) -> None:
    """Unless the rows went to standard output, where this would join them."""
    if target != PIPE:
        print(f"Wrote {count:,} {'row' if count == 1 else 'rows'} to {target}.")


def _in_parts(entries: Iterator[Entry]) -> Iterator[list[Entry]]:
    part, size = [], 0
    for entry in entries:
        part.append(entry)
        size += _weight(entry)
        if size >= BATCH_CHARACTERS or len(part) == BATCH_TEXTS:
            yield part
            part, size = [], 0
    if part:
        yield part


def _weight(entry: Entry) -> int:
    """Other cells only wait in memory, but in a raw export they dwarf the tweet."""
    return len(entry.text) + (len(str(entry.cells)) // 8 if len(entry.cells) > 1 else 0)


def _with_progress(parts: Iterator[Answered], total: int | None) -> Iterator[Answered]:
    from tqdm import tqdm

    with tqdm(total=total, unit=" tweets", unit_scale=True, leave=False, delay=0.5) as bar:
        for part in parts:
            yield part
            bar.update(len(part.entries))
