"""Every command but training, which is Hydra's. Hydra's override grammar would mangle tweets."""

import argparse
import importlib
import io
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from tse.errors import short_errors


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tse",
        description="How a tweet feels, and which words show it.",
        epilog="To train a model: python -m tse.train model=bilstm_crf",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=parents)

    models = argparse.ArgumentParser(add_help=False)
    models.add_argument(
        "-m",
        "--model",
        dest="models",
        metavar="MODEL",
        action="append",
        default=[],
        help="a run or an export; repeat it for an ensemble (default: the bundled model)",
    )
    models.add_argument("--device", default="cpu", help="such as cuda (default: cpu)")
    files = argparse.ArgumentParser(add_help=False)
    files.add_argument("--encoding", help="of input files (default: UTF-8, UTF-16 or Windows-1252)")
    columns = argparse.ArgumentParser(add_help=False)
    columns.add_argument("--text-column", metavar="NAME", help="or its position, from 1")
    columns.add_argument("--sentiment-column", metavar="NAME", help="the sentiments to explain")
    as_json = argparse.ArgumentParser(add_help=False)
    as_json.add_argument("--json", dest="as_json", action="store_true", help="print JSON")

    predict = command(
        "predict", "Give each tweet's sentiment and its span.", models, columns, files
    )
    predict.add_argument("tweets", nargs="*", metavar="TWEET")
    for flags, name in ((("-i", "--input"), "source"), (("-o", "--output"), "target")):
        predict.add_argument(*flags, dest=name, type=Path, metavar="FILE", help="default: a pipe")
    formats = ["csv", "tsv", "jsonl", "parquet", "xlsx"]
    predict.add_argument("--input-format", choices=[*formats, "lines"], help="default: by suffix")
    predict.add_argument("--output-format", choices=formats, help="default: by suffix, or csv")
    predict.add_argument("--raw", action="store_true", help="don't neutralise spreadsheet formulas")

    submit = command("submit", "Write a Kaggle submission.", models, columns, files)
    submit.add_argument("-i", "--input", dest="source", type=Path, metavar="FILE", required=True)
    submit.add_argument(
        "-o", "--output", dest="target", type=Path, metavar="FILE", default=Path("submission.csv")
    )
    submit.add_argument("--offsets", action="store_true", help="write textID,start,end instead")

    score = command("score", "Score predictions against labels.", as_json, files)
    score.add_argument("gold", type=Path, metavar="GOLD")
    score.add_argument("predictions", type=Path, metavar="PREDICTIONS")

    export = command("export", "Convert a network for ONNX Runtime, which needs no torch.")
    export.add_argument("folder", type=Path, metavar="RUN")
    export.add_argument("-o", "--output", dest="target", type=Path, metavar="DIR", required=True)
    export.add_argument(
        "--precision",
        choices=["auto", "int8", "fp32"],
        default="auto",
        help="auto: int8 if it holds the run's validation scores",
    )

    cv = command("cv", "Pool folds, with intervals and paired differences.", as_json)
    cv.add_argument("paths", type=Path, nargs="+", metavar="RUN", help="or a sweep's folder")
    cv.add_argument(
        "-o", "--output", dest="target", type=Path, metavar="FILE", help="write the pooled rows"
    )

    page = argparse.ArgumentParser(add_help=False)
    page.add_argument(
        "-o",
        "--output",
        dest="target",
        type=Path,
        metavar="FILE",
        default=Path("report.html"),
        help="default: report.html",
    )
    reports = command("report", "Write an HTML report on data, on runs or on trends.")
    kinds = reports.add_subparsers(dest="kind", required=True, metavar="KIND")

    def report(name: str, summary: str, *more: argparse.ArgumentParser) -> argparse.ArgumentParser:
        return kinds.add_parser(name, help=summary, description=summary, parents=[page, *more])

    data = report("data", "Labels, lengths, common words and flaws of a file of tweets.", files)
    data.add_argument("source", type=Path, metavar="FILE")
    for column in ("text", "label", "span"):
        data.add_argument(f"--{column}-column", metavar="NAME")
    data.add_argument(
        "--mask", type=Path, metavar="IMAGE", help="word clouds fill what isn't white or clear"
    )
    run = report("run", "A run's scores, and a browser for its errors.")
    run.add_argument("folder", type=Path, metavar="RUN")
    compare = report("compare", "Runs ranked, and the score against each swept setting.")
    compare.add_argument("paths", type=Path, nargs="+", metavar="RUN", help="or a sweep's folder")

    trends = report("trends", "How people feel over time and by group, and why.", models, files)
    trends.add_argument("source", type=Path, metavar="FILE")
    trends.add_argument("--time", metavar="COLUMN", help="when each tweet was written")
    trends.add_argument("--by", metavar="COLUMN", help="a column to split by, or hashtag")
    trends.add_argument(
        "--date-order", choices=["day-first", "month-first"], help="how to read 03/04/2020"
    )
    for column in ("text", "label", "span"):
        trends.add_argument(f"--{column}-column", metavar="NAME")

    dashboard = command("dashboard", "Save a W&B workspace laid out for tse's runs.")
    dashboard.add_argument("entity", metavar="ENTITY", help="your W&B user or team")
    dashboard.add_argument("--project", default="tse", metavar="NAME", help="(default: tse)")
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    options = vars(_parser().parse_args(arguments))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may have no emoji
    # As an exception, so that a half-written file is removed.
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) == signal.SIG_DFL:  # but nohup's choice stands
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    with short_errors():
        importlib.import_module(f"tse.commands.{options.pop('command')}").run(**options)
