"""`tse predict`: sentiments and spans for tweets on the command line, in a file or in a pipe."""

import sys
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

import regex

from tse.commands.tweet_file import Answered, Entry, TweetFile, announce
from tse.errors import InputError
from tse.inference.prediction import Prediction, predictions
from tse.inference.predictor import Predictor
from tse.inference.workers import collect_garbage_rarely
from tse.loading import load
from tse.tables.columns import folded
from tse.tables.formats import output_form, write_rows
from tse.tables.formats.lines import PIPE
from tse.tables.formats.table import Cells, Column, Table, as_text

_ADDED = (
    Column("label"),
    Column("confidence", "float64"),
    Column("span"),
    Column("start", "int64"),
    Column("end", "int64"),
)
_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}]")

Results = Iterable[tuple[Entry, Prediction]]


def run(
    *,
    tweets: list[str],
    models: list[str],
    device: str,
    source: Path | None,
    target: Path | None,
    input_format: str | None,
    output_format: str | None,
    text_column: str | None,
    sentiment_column: str | None,
    encoding: str | None,
    raw: bool,
) -> None:
    if (tweets and source) or (not tweets and not source and sys.stdin.isatty()):
        raise InputError("Give either some tweets, or a file with -i, or pipe tweets in.")
    target = target or PIPE
    on_screen = target == PIPE and sys.stdout.isatty()
    for_reading = target == PIPE and not output_format and (on_screen or bool(tweets))
    form = output_format or output_form(target)
    if on_screen and form in ("parquet", "xlsx"):
        raise InputError(f"A terminal can't show {form}. Name a file with -o.")
    if tweets:
        typed = Table(["text"], lambda: enumerate(([each] for each in tweets), 1), rereadable=True)
        file = TweetFile(typed, "The command line")
    else:
        file = TweetFile.open(source or PIPE, target, text_column, encoding, input_format)
    given = file.column([], sentiment_column, "--sentiment-column") if sentiment_column else None

    predictor = load(*models, device=device)
    collect_garbage_rarely()
    parts = file.answers(predictor, given, shifted=False, progress=not on_screen)
    results = _results(predictor, parts)
    if for_reading:
        _show(results, max(map(len, predictor.labels)))
        return
    count = 0

    def rows() -> Iterator[Cells]:
        nonlocal count
        for entry, prediction in results:
            count += 1
            row = [*entry.cells, *_added_cells(prediction)]
            yield list(map(_printable, row)) if on_screen else row

    columns = _columns(file.table)
    if on_screen:
        columns = [Column(_CONTROL.sub(" ", column.name)) for column in columns]
    write_rows(target, columns, rows(), form=form, raw=raw)
    announce(count, target)


def _results(predictor: Predictor, parts: Iterable[Answered]) -> Results:
    for entries, _, answers in parts:
        texts = [entry.text for entry in entries]
        yield from zip(entries, predictions(texts, answers, predictor.labels), strict=True)


def _columns(table: Table) -> list[Column]:
    columns = [Column(*each) for each in zip_longest(table.columns, table.arrow_types)]
    taken = set(map(folded, table.columns))
    for name, arrow_type in _ADDED:
        while folded(name) in taken:
            name = f"tse_{name}"
        columns.append(Column(name, arrow_type))
    return columns


def _added_cells(each: Prediction) -> Cells:
    if not each.label:
        return [None] * len(_ADDED)
    return each.label, round(each.probabilities[each.label], 6), each.span, each.start, each.end


def _printable(cell: object) -> object:
    return _CONTROL.sub(" ", as_text(cell)) if _CONTROL.search(as_text(cell)) else cell


def _show(results: Results, label_width: int) -> None:
    opening, closing = ("\x1b[1;7m", "\x1b[0m") if sys.stdout.isatty() else ("[", "]")
    for entry, each in results:
        text = _CONTROL.sub(" ", entry.text)
        if each.span:
            span = text[each.start : each.end]
            text = f"{text[: each.start]}{opening}{span}{closing}{text[each.end :]}"
        print(f"{each.label:<{label_width}}  {each.confidence:.2f}  {text}" if each.label else "")
