"""`tse report`: one self-contained HTML page on a data file, its trends, a run or several."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from tse.errors import InputError
from tse.files import atomic_write
from tse.loading import load
from tse.reports.clouds import read_mask, speech_bubble
from tse.reports.compare_report import compare_report
from tse.reports.data_report import data_report
from tse.reports.groups import read_groups
from tse.reports.headline import headline
from tse.reports.opinions import check_label_count, read_opinions
from tse.reports.page import decimal, duration
from tse.reports.periods import read_times
from tse.reports.run_report import run_report
from tse.reports.trends import Trends
from tse.reports.trends_report import trends_report
from tse.runs.intervals import Interval
from tse.runs.ranking import Ranking
from tse.runs.run import find_runs
from tse.tables.columns import TEXT_COLUMNS, find_column
from tse.tables.examples import Columns, read_rows
from tse.tables.frames import read_table


def run(*, kind: str, target: Path, **options: Any) -> None:
    inputs = [each for each in options.values() if isinstance(each, Path) and each.exists()]
    if target.exists() and any(map(target.samefile, inputs)):
        raise InputError(f"{target} is an input. Choose another name for the output.")
    # Which also keeps a report from replacing one of a run's own files.
    if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
        raise InputError(f"Can't write {target}: -o needs a file name that ends in .html.")
    page = _PAGES[kind](**options)
    with atomic_write(target) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    print(f"Wrote {target}.")


def _data(
    source: Path,
    text_column: str | None,
    label_column: str | None,
    span_column: str | None,
    encoding: str | None,
    mask: Path | None,
) -> str:
    shape = read_mask(mask) if mask else speech_bubble()
    columns = Columns(text_column, label_column, span_column)
    rows = read_rows(source, columns, encoding, labelled=False, option="--{}-column")
    if rows.empty:
        raise InputError(f"{source} has a header but no rows.")
    if "sentiment" not in rows:
        _warn(f"{source} has no label column. If it has another name, give --label-column.")
    else:
        check_label_count(rows.sentiment, source)
    return data_report(source.name, rows, shape)


def _run(folder: Path) -> str:
    runs, _ = find_runs([folder])
    if len(runs) > 1:
        raise InputError(
            f"{folder} holds {len(runs)} runs. Name one, such as {runs[0].folder}, "
            "or use `tse report compare`."
        )
    return run_report(runs[0])


def _compare(paths: list[Path]) -> str:
    runs, unfinished = find_runs(paths)
    ranking = Ranking(runs)
    _show(ranking)
    warnings = ranking.warnings() + [
        f"Left out {each}, which is unfinished." for each in unfinished
    ]
    for warning in warnings:
        _warn(warning)
    return compare_report(ranking, warnings)


def _trends(
    source: Path,
    time: str | None,
    by: str | None,
    date_order: str | None,
    text_column: str | None,
    label_column: str | None,
    span_column: str | None,
    models: list[str],
    device: str,
    encoding: str | None,
) -> str:
    if date_order and time is None:
        raise InputError("--date-order needs --time COLUMN.")
    table = read_table(source, expect=[text_column or "text", *TEXT_COLUMNS], encoding=encoding)
    if table.empty:
        raise InputError(f"{source} has a header but no rows.")
    text = find_column(
        table, TEXT_COLUMNS, chosen=text_column, option="--text-column", source=source
    )
    # Columns first, so that a slip in their names doesn't wait for the model.
    times = None if time is None else read_times(table, time, date_order, source)
    groups = None if by is None else read_groups(table, by, text, source)
    opinions = read_opinions(
        table,
        text,
        Columns(label=label_column, span=span_column),
        source,
        cache(lambda: load(*models, device=device)),
        _model_name(models),
    )
    trends = Trends(opinions, times, groups)
    findings = headline(trends)
    for warning in trends.warnings:
        _warn(_printable(warning))
    for finding in findings:
        print(_printable(f"{finding.question}: {finding.answer}"))
        print(_printable(f"  {finding.detail}"))
    print(_printable(" ".join(trends.notes)))
    return trends_report(source.name, trends, findings)


_PAGES: dict[str, Callable[..., str]] = {
    "data": _data,
    "run": _run,
    "compare": _compare,
    "trends": _trends,
}


def _model_name(models: list[str]) -> str:
    """Without the whole path, as reports get passed on."""
    names = " + ".join("/".join(Path(model).absolute().parts[1:][-2:]) for model in models)
    return f"the model {names}" if models else "the bundled model"


def _printable(text: str) -> str:
    """A file's text must not steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def _show(ranking: Ranking) -> None:
    rows = [
        {
            "#": str(rank),
            "Recipe": each.name,
            "Val Jaccard": _with_interval(each.intervals.get("jaccard")),
            "Val accuracy": _with_interval(each.intervals["accuracy"]),
            "Test": decimal(test, 4) if (test := each.mean("test/accuracy")) is not None else "",
            "Time": duration(each.mean("train_seconds") or 0),
            "Folds": str(len(each.runs)) if len(each.runs) > 1 else "",
            "Split": str(ranking.split_number(each)) if len(ranking.splits) > 1 else "",
            "Vectors": each.used("vectors"),
        }
        for rank, each in enumerate(ranking.recipes, 1)
    ]
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    columns = (Column(name, overflow="fold") for name in names)
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(row[name] for name in names))
    # A file or a pipe gets one line per recipe, however long.
    Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 10_000).print(table)
    print(f"Ranked by validation {ranking.title}, with 95% intervals. Test is accuracy.")


def _with_interval(score: Interval | None) -> str:
    return f"{score.mean:.4f} ±{(score.high - score.low) / 2:.4f}" if score else ""


def _warn(message: str) -> None:
    print(message, file=sys.stderr)
