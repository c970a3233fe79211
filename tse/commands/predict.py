"""`tse predict`: sentiments and spans for posts on the command line, in files or in a pipe."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack

from tse.commands.answering import (
    Answered,
    Asked,
    announce,
    answered,
    refuse_overwriting,
    with_progress,
    with_sentiments,
)
from tse.errors import InputError, printable
from tse.inference.answers import skip_counts
from tse.inference.columns import answer_columns, column_types
from tse.inference.workers import collect_garbage_rarely
from tse.loading import load
from tse.tables.formats import LATE_KEYS, output_form, write_batches
from tse.tables.formats.streams import PIPE
from tse.tables.formats.table import BadRows, Batch, Column, Table, as_text, counted, note
from tse.tables.own import free_name
from tse.tables.posts import PostReader, ReadOptions
from tse.tables.sources import input_files


def run(
    *,
    posts: list[str],
    models: list[str],
    device: str,
    head: str | None,
    any_language: bool,
    sources: list[Path],
    target: Path | None,
    output_format: str | None,
    text_column: list[str],
    sentiment_column: str | None,
    probabilities: bool,
    raw: bool,
    **reading: Unpack[ReadOptions],
) -> None:
    if (posts and sources) or (not posts and not sources and sys.stdin.isatty()):
        raise InputError("Give either some posts, or files with -i, or pipe posts in.")
    if posts and (text_column or any(reading.values())):
        raise InputError("Options for reading a file can't be used with posts on the command line.")
    target = target or PIPE
    on_screen = target == PIPE and sys.stdout.isatty()
    for_reading = target == PIPE and not output_format and (on_screen or bool(posts))
    form = output_format or output_form(target)
    if on_screen and form in ("parquet", "xlsx"):
        raise InputError(f"A terminal can't show {form}. Name a file with -o.")
    files = [] if posts else input_files(sources or [PIPE], any_suffix=bool(reading.get("form")))
    refuse_overwriting(files, target)

    # Before any reading, so that a live feed's first post needn't wait for it.
    predictor = load(*models, device=device, head=head, any_language=any_language)
    collect_garbage_rarely()
    live = target == PIPE or (target.exists() and not target.is_file())
    reader = _typed(posts) if posts else PostReader.open(files, text_column, live=live, **reading)
    asked: Iterable[Asked] = ((batch, None) for batch in reader.batches())
    if sentiment_column:
        batches = reader.batches()
        asked = with_sentiments(batches, sentiment_column, predictor.labels, reader.bad_rows)
    tally = _Tally()
    parts = tally.counting(answered(asked, predictor, predictor.stream))

    output = _Output(reader, predictor.labels, probabilities)
    if for_reading:
        output.show(parts)
    else:
        rows = map(output.rows, parts if on_screen else with_progress(parts))
        columns = output.columns(form)
        if on_screen:
            columns, rows = [Column(printable(c.name)) for c in columns], map(_printable, rows)
        text = printable(reader.text) if on_screen else reader.text
        write_batches(target, columns, rows, form=form, text=text, raw=raw)
    reader.bad_rows.summarise()
    tally.summarise()
    announce(tally.rows, target)


def _typed(posts: list[str]) -> PostReader:
    batch = Batch(range(1, len(posts) + 1), ["text"], [posts])
    table = Table("The command line", ["text"], [batch].__iter__, unit="post")
    return PostReader([table], None, "--text-column", BadRows())


class _Tally:
    """How many rows were answered, and how many got no label for each reason."""

    def __init__(self) -> None:
        self.rows = 0
        self._skipped: Counter[str] = Counter()

    def counting(self, parts: Iterable[Answered]) -> Iterator[Answered]:
        for part in parts:
            self.rows += len(part.posts.rows)
            self._skipped.update(skip_counts(part.answers.skipped))
            yield part

    def summarise(self) -> None:
        if self._skipped:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self._skipped.items())
            advice = " --any-language labels those too." if "English" in reasons else ""
            total = counted(self.rows, "post")
            note(f"No label for {self._skipped.total():,} of {total}: {reasons}.{advice}")


class _Output:
    """The input's columns, and then the answers under names that the input doesn't have."""

    def __init__(self, reader: PostReader, labels: list[str], probabilities: bool) -> None:
        self._reader, self._labels, self._probabilities = reader, labels, probabilities
        self._added: list[Column] = []
        for name, kind in column_types(labels, probabilities=probabilities).items():
            taken = (column.name for column in (*reader.columns, *self._added))
            self._added.append(Column(free_name(name, taken), None if kind == "string" else kind))

    def columns(self, form: str) -> list[Column]:
        may_widen = any(file.table.may_widen for file in self._reader.files)
        spare = [Column(LATE_KEYS)] if may_widen and not form.startswith("json") else []
        return [*self._reader.columns, *self._added, *spare]

    def rows(self, part: Answered) -> Batch:
        rows, added = part.posts.rows, [column.name for column in self._added]
        # A key that comes late in a pipe may have a name that the answers have taken.
        names = [f"{name}_" if name in added else name for name in rows.names]
        answers = self._answers(part).values()
        return Batch(rows.lines, [*names, *added], [*rows.columns, *answers])

    def show(self, parts: Iterable[Answered]) -> None:
        """A line for each post, with its span highlighted."""
        opening, closing = ("\x1b[1;7m", "\x1b[0m") if sys.stdout.isatty() else ("[", "]")
        width = max(map(len, self._labels))
        for part in parts:
            columns = self._answers(part)
            for text, *cells in zip(part.posts.texts, *columns.values(), strict=True):
                text, (label, confidence, span, start, end, *others) = printable(text), cells
                if span:
                    text = f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"
                extra = zip(list(columns)[5:], others, strict=True)
                figures = "".join(f"{name}={n:.2f}  " for name, n in extra if n is not None)
                print(f"{label:<{width}}  {confidence:.2f}  {figures}{text}" if label else "")
            sys.stdout.flush()

    def _answers(self, part: Answered) -> dict[str, list[object]]:
        texts, labels = part.posts.texts, self._labels
        return answer_columns(texts, part.answers, labels, probabilities=self._probabilities)


def _printable(batch: Batch) -> Batch:
    """With every cell that could steer a terminal as text that can't."""

    def cell(value: object) -> object:
        return value if (text := printable(as_text(value))) == as_text(value) else text

    columns = [list(map(cell, cells)) for cells in batch.columns]
    return Batch(batch.lines, list(map(printable, batch.names)), columns)
