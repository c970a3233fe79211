"""The arguments of `tse report`."""

import argparse
from pathlib import Path

from tse.cli import options
from tse.cli.options import Commands, command


def add_commands(commands: Commands) -> None:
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
    reports = command(commands, "report", "Write an HTML report on data, on runs or on trends.")
    kinds = reports.add_subparsers(dest="kind", required=True, metavar="KIND")

    def report(name: str, summary: str, *more: argparse.ArgumentParser) -> argparse.ArgumentParser:
        return kinds.add_parser(name, help=summary, description=summary, parents=[page, *more])

    data = report(
        "data", "Labels, lengths, common words and flaws of a file of tweets.", options.files()
    )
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

    trends = report(
        "trends",
        "How people feel over time and by group, and why.",
        options.models(),
        options.files(),
    )
    trends.set_defaults(command="trends")
    trends.add_argument("source", type=Path, metavar="FILE")
    trends.add_argument("--time", metavar="COLUMN", help="when each tweet was written")
    trends.add_argument("--by", metavar="COLUMN", help="a column to split by, or hashtag")
    trends.add_argument(
        "--date-order", choices=["day-first", "month-first"], help="how to read 03/04/2020"
    )
    for column in ("text", "label", "span"):
        trends.add_argument(f"--{column}-column", metavar="NAME")
