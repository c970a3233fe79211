"""`tse evaluate`: any model's scores on any labelled file."""

import json
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from tse.analysis.labelling import check_label_count
from tse.analysis.spans import are_shifted
from tse.errors import InputError, printable
from tse.inference.answers import skip_counts
from tse.inference.predictor import Predictor
from tse.inference.provenance import count_seen
from tse.loading import load
from tse.reports.shared.output import check_target, write_page
from tse.runs.evaluation import Evaluation, evaluate, has_spans
from tse.runs.scoring import all_labels, confusion, metric_intervals, metrics
from tse.tables.examples import Columns, rows_of
from tse.tables.formats.table import counted, note, some_rows
from tse.tables.frames import Posts, read_posts
from tse.tables.posts import ReadOptions
from tse.text.labels import clean_label
from tse.training.data.folds import read_folds
from tse.version import __version__

_MOST_GROUPS = 200
_TITLES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "macro_recall": "Macro recall",
    "jaccard": "Jaccard",
}


def run(
    *,
    source: Path,
    models: list[str],
    device: str,
    head: str | None,
    any_language: bool,
    text_column: str | None,
    label_column: str | None,
    span_column: str | None,
    by: str | None,
    renames: str | None,
    folds: Path | None,
    fold: int | None,
    as_json: bool,
    target: Path | None,
    **reading: Unpack[ReadOptions],
) -> None:
    if (folds is None) != (fold is None):
        raise InputError("--folds FILE and --fold N go together.")
    if target:
        check_target(target, [source, folds])
    columns = Columns(text_column, label_column, span_column)
    posts = read_posts(source, text_column, **reading).as_in_spreadsheet()
    examples, notices = _read(posts, columns, by, renames)
    check_label_count(examples.sentiment, source)
    shifted = are_shifted(examples)  # judged on the whole file, so that its folds agree
    if folds:
        examples = examples[read_folds(folds, examples) == fold]
        if examples.empty:
            raise InputError(f"{folds} puts no row of {source} in fold {fold}.")

    predictor = load(*models, device=device, head=head, any_language=any_language)
    notices += _check_labels(examples, predictor, source)
    evaluation = evaluate(predictor, examples, shifted=shifted)
    notices += _caveats(evaluation, predictor)
    for notice in notices:
        note(notice)
    if as_json:
        print(json.dumps(_summary(evaluation, predictor)))
    else:
        _show(evaluation.table, predictor.labels, by)
    if target:
        from tse.reports.evaluation.page import evaluation_report  # which needs Jinja

        page = evaluation_report(
            evaluation.table,
            predictor.labels,
            shifted=shifted,
            source=source.name,
            model=_model_name(models, head, predictor),
            notices=notices,
            by=by,
        )
        write_page(page, target)
        note(f"Wrote {target}.")


def _read(
    posts: Posts, columns: Columns, by: str | None, renames: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The labelled rows, with a `group` column if `by` names one, and notices about the others."""
    rows = rows_of(posts, columns, labelled=True, option="--{}-column")
    if rows.attrs["predicted"] and not columns.label:
        raise InputError(
            f"tse wrote the labels in {posts.source}. Name a column of true labels with "
            f"--label-column, or {rows.attrs['label']!r} itself if you have corrected it."
        )
    rows = rows.assign(selected_text=rows.get("selected_text", "")).rename_axis(posts.unit)
    if by:
        rows["group"] = posts.field(by, "--by").str.strip().replace("", "(blank)")
        if (count := rows.group.nunique()) > _MOST_GROUPS:
            raise InputError(f"--by {by} has {count:,} values. The limit is {_MOST_GROUPS}.")
    if renames:
        rows["sentiment"] = rows.sentiment.replace(_renames(renames, set(rows.sentiment)))
    unlabelled = rows.index[rows.sentiment == ""]
    if len(unlabelled) == len(rows):
        raise InputError(f"{posts.source} has no labelled rows.")
    notices = [f"Left out {_some(unlabelled)} with no true label."]
    return rows.drop(unlabelled), notices if len(unlabelled) else []


def _renames(option: str, present: set[str]) -> dict[str, str]:
    renames = {}
    for pair in option.split(","):
        old, _, new = map(clean_label, pair.partition("="))
        if not (old and new):
            raise InputError(f"--rename-labels takes pairs such as 0=negative, not {pair!r}.")
        if old not in present:
            note(f"No row has the label {old!r}, which --rename-labels names.")
        renames[old] = new
    return renames


def _check_labels(examples: pd.DataFrame, predictor: Predictor, source: Path) -> list[str]:
    """Refuse a file that shares no label with the model, and note the labels that it lacks."""
    unknown = examples.sentiment[~examples.sentiment.isin(predictor.labels)]
    if unknown.empty:
        return []
    theirs, ours = ", ".join(sorted(set(unknown))), ", ".join(predictor.labels)
    advice = f"Match them as in --rename-labels '{min(unknown)}={predictor.labels[0]}'."
    if len(unknown) == len(examples):
        raise InputError(
            f"{source} ({theirs}) and the model ({ours}) have no label in common. {advice} "
            "Or make a model for these labels with `tse adapt`."
        )
    rows = _some(unknown.index)
    return [f"The model lacks the label of {rows}, counted as wrong: {theirs}. {advice}"]


def _caveats(evaluation: Evaluation, predictor: Predictor) -> list[str]:
    table, caveats = evaluation.table, []
    if counts := skip_counts(evaluation.skipped):
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
        caveats.append(f"Posts that got no label count as wrong: {reasons}.")
    if seen := count_seen(table.text.tolist(), *(model.card for model in predictor.models)):
        caveats.append(
            f"The model learned from {counted(seen, 'post')} here, so the scores flatter it."
        )
    if has_spans(table) and not predictor.finds_spans:
        caveats.append("The model finds no spans, so there is no Jaccard.")
    if "jaccard" in table:
        if len(unmarked := table.index[table.jaccard.isna()]):
            caveats.append(f"Jaccard leaves out {_some(unmarked)} with no true span.")
        pairs = zip(table.selected_text, table.text, strict=True)
        if len(stray := table.index[[span.strip() not in text for span, text in pairs]]):
            caveats.append(f"The true span is not in the text in {_some(stray)}.")
    return caveats


def _model_name(models: list[str], head: str | None, predictor: Predictor) -> str:
    names = " + ".join(Path(model).name or model for model in models) or "the bundled model"
    details = [f"head {head}"] if head else []
    details += [f"digest {predictor.digest}", f"tse {__version__}"]
    return f"{names} ({', '.join(details)})"


def _some(rows: "pd.Index[int]") -> str:
    return some_rows(rows, str(rows.name))


def _summary(evaluation: Evaluation, predictor: Predictor) -> dict[str, Any]:
    table = evaluation.table
    labels = all_labels(table, predictor.labels)
    summary = {
        "rows": len(table),
        **metrics(table),
        "intervals": {
            name: [low, high] for name, (_, low, high) in metric_intervals(table).items()
        },
        "skipped": skip_counts(evaluation.skipped),
        "labels": labels,
        "confusion": confusion(table, labels).to_numpy().tolist(),
        "model": predictor.digest,
    }
    return summary | ({"by": _by_group(table)} if "group" in table else {})


def _by_group(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    return {
        str(name): {"rows": len(rows), **metrics(rows)} for name, rows in table.groupby("group")
    }


def _show(table: pd.DataFrame, model_labels: list[str], by: str | None) -> None:
    intervals = metric_intervals(table)
    lines = [
        [_TITLES[name], f"{mean:.4f}", f"{low:.4f} to {high:.4f}"]
        for name, (mean, low, high) in intervals.items()
    ]
    _print_table([["Rows", f"{len(table):,}", "95% interval"], *lines])

    labels = all_labels(table, model_labels)
    predicted = [*model_labels, ""] if (table.label == "").any() else model_labels
    counts = confusion(table, [*labels, ""]).loc[labels, predicted]
    lines = [[str(name), *map("{:,}".format, row)] for name, row in counts.iterrows()]
    print()
    _print_table([["True \\ predicted", *(name or "no label" for name in predicted)], *lines])

    if by:
        names = [name for name in ("accuracy", "jaccard") if name in intervals]
        lines = [
            [group, f"{own['rows']:,}", *(f"{own[n]:.4f}" if n in own else "" for n in names)]
            for group, own in _by_group(table).items()
        ]
        print()
        _print_table([[by, "Rows", *map(_TITLES.__getitem__, names)], *lines])


def _print_table(rows: list[list[str]]) -> None:
    """The first column to the left, and the others to the right."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")
