"""`tse report trends`: how people feel over time and by group, and why."""

import json
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Unpack

from tse.analysis.checks import match_checks, read_checks
from tse.analysis.groups import Groups, read_groups
from tse.analysis.keywords import read_keywords
from tse.analysis.labelling import Labeller
from tse.analysis.periods import read_times
from tse.analysis.trends import Trends
from tse.errors import InputError, printable
from tse.loading import load
from tse.reports.shared.output import check_not_input, check_target, write_page
from tse.reports.trends.headline import Finding, headline, spike_findings
from tse.reports.trends.page import trends_report
from tse.reports.trends.rows import added_columns, write_rows
from tse.reports.trends.summary import summary
from tse.tables.examples import Columns
from tse.tables.formats import output_form
from tse.tables.formats.streams import PIPE
from tse.tables.frames import Posts
from tse.tables.posts import PostReader, ReadOptions
from tse.text.labels import clean_label

SPIKE_STATUS = 3  # 1 is for bad input, and 2 for bad arguments


def run(
    *,
    kind: str,
    source: Path,
    target: Path,
    time: str | None,
    date_order: str | None,
    by: str | None,
    about: list[str],
    negative: list[str],
    topics: Path | None,
    checked: Path | None,
    rows: Path | None,
    raw: bool,
    with_posts: bool,
    as_json: bool,
    fail_on_spike: bool,
    text_column: str | None,
    label_column: str | None,
    span_column: str | None,
    models: list[str],
    device: str,
    head: str | None,
    any_language: bool,
    **reading: Unpack[ReadOptions],
) -> None:
    if time is None and (date_order or fail_on_spike):
        raise InputError(
            f"{'--date-order' if date_order else '--fail-on-spike'} needs --time COLUMN."
        )
    if about and (checked or label_column or span_column):
        raise InputError(
            "--about needs the model's label towards each name, so it can't go with --checked, "
            "--label-column or --span-column, which are for whole posts."
        )
    if rows == PIPE:
        raise InputError("--rows needs a file's name, as the headline takes standard output.")
    if raw and not rows:
        raise InputError("--raw needs --rows FILE.")
    check_target(target, [source, topics, checked])
    if rows:
        check_not_input(rows, [source, topics, checked])
        output_form(rows)

    # All that can be wrong with the files comes first, so that it doesn't wait for the model.
    keywords = read_keywords(topics) if topics else None
    unmatched = read_checks(checked) if checked else None
    reader = PostReader.open(source, text_column, **reading)
    batches = list(reader.batches()) if rows else None
    file = Posts.of(reader, batches).as_in_spreadsheet()
    if file.table.empty:
        raise InputError(f"{file.source} has a header but no rows.")
    times = None if time is None else read_times(file, time, date_order)
    groups = None if by is None else read_groups(file, by)
    if about := _distinct(about):
        groups = Groups(f"name and {groups.by}", groups.members) if groups else Groups("name", None)

    model = cache(lambda: load(*models, device=device, head=head, any_language=any_language))
    labeller = Labeller(file, model, _model_name(models), _distinct(map(clean_label, negative)))
    columns = Columns(label=label_column, span=span_column)
    labelled = labeller.about(about) if about else labeller.label(columns)
    if labelled.digest is None and (models or head):
        labelled.warnings.append("No model was used, as the file has its own labels and spans.")
    checks = None
    if checked and unmatched is not None:
        checks = match_checks(unmatched, labelled, checked)
    trends = Trends(labelled, times, groups, keywords, checks)

    spikes, findings = spike_findings(trends), headline(trends)
    write_page(trends_report(source.name, trends, spikes, findings, with_posts=with_posts), target)
    if rows and batches is not None:
        whole = labeller.predict() if about else labelled
        added = added_columns(whole.posts, trends.posts, about).reindex(file.table.index)
        write_rows(rows, reader, batches, added, raw=raw)

    for warning in trends.warnings:
        print(printable(warning), file=sys.stderr)
    if as_json:
        print(json.dumps(summary(trends, labelled, times), indent=2))
    else:
        _show(trends, spikes + findings)
    print(f"Wrote {target}{f' and {rows}' if rows else ''}.", file=sys.stderr if as_json else None)
    if fail_on_spike and trends.spikes:
        sys.exit(SPIKE_STATUS)


def _distinct(names: Iterable[str]) -> list[str]:
    """Each name once, as it was first spelled. Names are matched in any case."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(name.casefold(), name)
    return list(first.values())


def _model_name(models: list[str]) -> str:
    """What the report calls the model. Paths are cut short, as reports get passed on."""
    names = ("/".join(Path(model).parts[-2:]).lstrip("/") for model in models)
    return f"the model {' + '.join(names)}" if models else "the bundled model"


def _show(trends: Trends, findings: list[Finding]) -> None:
    if trends.timeline and not trends.spikes:
        print("No spike was found.")
    for finding in findings:
        print(printable(f"{finding.question}: {finding.answer}"))
        print(printable(f"  {finding.detail}"))
    print(printable(" ".join(trends.notes)))
