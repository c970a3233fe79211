"""`tse report data`, `run` and `compare`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table

from tse.analysis.labelling import check_label_count
from tse.errors import InputError, printable
from tse.reports.compare.page import compare_report
from tse.reports.data.masks import read_mask, speech_bubble
from tse.reports.data.page import data_report
from tse.reports.run.page import run_report
from tse.reports.shared.output import check_target, write_page
from tse.reports.shared.render import decimal, duration
from tse.runs.intervals import Interval
from tse.runs.ranking import Ranking
from tse.runs.recipes import pool_folds
from tse.runs.run import find_runs, find_validated_runs
from tse.tables.examples import Columns, rows_of
from tse.tables.frames import read_posts


def run(*, kind: str, target: Path, **options: Any) -> None:
    check_target(target, options.values())
    pages: dict[str, Callable[..., str]] = {"data": _data, "run": _run, "compare": _compare}
    write_page(pages[kind](**options), target)
    print(f"Wrote {target}.")


def _data(
    source: Path,
    text_column: str | None,
    label_column: str | None,
    span_column: str | None,
    mask: Path | None,
    **reading: Any,
) -> str:
    shape = read_mask(mask) if mask else speech_bubble()
    columns = Columns(text_column, label_column, span_column)
    posts = read_posts(source, text_column, **reading).as_in_spreadsheet()
    rows = rows_of(posts, columns, labelled=False, option="--{}-column").rename_axis(posts.unit)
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
    runs, left_out = find_validated_runs(paths)
    ranking = Ranking(pool_folds(runs))
    _show(ranking)
    warnings = ranking.warnings() + left_out
    for warning in warnings:
        _warn(warning)
    return compare_report(ranking, warnings)


def _show(ranking: Ranking) -> None:
    rows = [
        {
            "#": str(rank),
            "Recipe": each.name,
            "Val Jaccard": _with_interval(each.intervals.get("jaccard")),
            "Val accuracy": _with_interval(each.intervals["accuracy"]),
            "Gap": _with_interval(ranking.gap(each), sign="+"),
            "Test": decimal(test, 4) if (test := each.mean("test/accuracy")) is not None else "",
            "Time": duration(each.mean("train_seconds") or 0),
            "Folds": str(len(each.splits)) if len(each.splits) > 1 else "",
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
    print(
        f"Ranked by validation {ranking.title}, with 95% intervals. Gap is from the first, "
        "paired post by post. Test is accuracy."
    )
    print(ranking.headline())


def _with_interval(score: Interval | None, sign: str = "") -> str:
    return f"{score.mean:{sign}.4f} ±{(score.high - score.low) / 2:.4f}" if score else ""


def _warn(message: str) -> None:
    print(printable(message), file=sys.stderr)
