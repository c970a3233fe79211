"""`tse predict`: sentiments and spans for posts on the command line, in files or in a pipe."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack

from tse.commands.answer_table import AnswerTable, printable_batch
from tse.commands.answering import (
    Answered,
    Asked,
    announce,
    answered,
    refuse_overwriting,
    with_names,
    with_progress,
    with_sentiments,
)
from tse.errors import InputError, printable
from tse.inference.answers import skip_counts
from tse.inference.workers import collect_garbage_rarely
from tse.loading import load
from tse.tables.formats import output_form, write_batches
from tse.tables.formats.streams import PIPE
from tse.tables.formats.table import BadRows, Batch, Column, Table, counted, note
from tse.tables.posts import PostReader, ReadOptions
from tse.tables.sources import input_files

# The first posts of each kind load tables and libraries, which takes longer than a feed may wait.
_WARM_UP = ["So <b>good</b> 😀 :) #GreatDay &amp; more", "Qué servicio tan lento, señor"]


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
    about_column: str | None,
    probabilities: bool,
    opinions: bool,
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
    if PIPE in files:
        predictor.answer(_WARM_UP)
    live = target == PIPE or (target.exists() and not target.is_file())
    reader = _typed(posts) if posts else PostReader.open(files, text_column, live=live, **reading)
    asked: Iterable[Asked] = map(Asked, reader.batches())
    if sentiment_column:
        batches = reader.batches()
        asked = with_sentiments(batches, sentiment_column, predictor.labels, reader.bad_rows)
    if about_column:
        asked = with_names(asked, about_column)
    tally = _Tally()
    parts = tally.counting(answered(asked, predictor, predictor.stream))

    output = AnswerTable(reader, predictor, probabilities=probabilities, opinions=opinions)
    if for_reading:
        output.show(parts)
    else:
        rows = map(output.rows, parts if on_screen else with_progress(parts))
        columns = output.columns(form)
        if on_screen:
            columns, rows = [Column(printable(c.name)) for c in columns], map(printable_batch, rows)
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
