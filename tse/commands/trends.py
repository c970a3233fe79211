"""`tse report trends`."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

from tse.analysis.groups import read_groups
from tse.analysis.labelling import label_posts
from tse.analysis.periods import read_times
from tse.analysis.trends import Trends
from tse.errors import InputError
from tse.loading import load
from tse.reports.shared.output import check_target, write_page
from tse.reports.trends.headline import headline
from tse.reports.trends.page import trends_report
from tse.tables.columns import TEXT_COLUMNS, find_column
from tse.tables.examples import Columns
from tse.tables.frames import read_table


def run(*, kind: str, target: Path, **options: Any) -> None:
    check_target(target, options.values())
    write_page(_trends(**options), target)
    print(f"Wrote {target}.")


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
    posts = label_posts(
        table,
        text,
        Columns(label=label_column, span=span_column),
        source,
        cache(lambda: load(*models, device=device)),
        _model_name(models),
    )
    trends = Trends(posts, times, groups)
    findings = headline(trends)
    for warning in trends.warnings:
        _warn(_printable(warning))
    for finding in findings:
        print(_printable(f"{finding.question}: {finding.answer}"))
        print(_printable(f"  {finding.detail}"))
    print(_printable(" ".join(trends.notes)))
    return trends_report(source.name, trends, findings)


def _model_name(models: list[str]) -> str:
    """Without the whole path, as reports get passed on."""
    names = " + ".join("/".join(Path(model).absolute().parts[1:][-2:]) for model in models)
    return f"the model {names}" if models else "the bundled model"


def _printable(text: str) -> str:
    """A file's text must not steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def _warn(message: str) -> None:
    print(message, file=sys.stderr)
