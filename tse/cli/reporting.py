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
        "data", "Labels, lengths, common words and flaws of a file of posts.", options.reading()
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

    summary = "How people feel over time and by group, and why."
    _add_trends(
        report(
            "trends",
            summary,
            options.models(),
            options.labelling(),
            options.reading(),
            options.as_json(),
        )
    )


def _add_trends(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(command="trends")
    add = parser.add_argument
    add("source", type=Path, metavar="FILE")
    add("--time", metavar="COLUMN", help="when each post was written")
    add(
        "--date-order",
        choices=["day-first", "month-first", "year-first"],
        help="how to read 03/04/05",
    )
    add("--by", metavar="COLUMN", help="a column to split by, or hashtag, or mention")
    for option, metavar, text in [
        ("--about", "NAME,NAME", "how people feel towards each of these names"),
        (
            "--negative",
            "LABEL,LABEL",
            "the labels that count as negative (default: by their names)",
        ),
    ]:
        add(option, type=_names, action="extend", default=[], metavar=metavar, help=text)
    add(
        "--topics", type=Path, metavar="FILE", help="your own topics, as columns topic and keywords"
    )
    add("--checked", type=Path, metavar="FILE", help="correct the shares by the page's download")
    add("--rows", type=Path, metavar="FILE", help="write every row with its label, span and topic")
    add("--raw", action="store_true", help="with --rows, put no apostrophe before a formula")
    add("--no-posts", dest="with_posts", action="store_false", help="keep posts out of the page")
    add("--fail-on-spike", action="store_true", help="exit with status 3 if there is a spike")
    for column in ("text", "label", "span"):
        add(f"--{column}-column", metavar="NAME")


def _names(listed: str) -> list[str]:
    if names := list(filter(None, map(str.strip, listed.split(",")))):
        return names
    raise argparse.ArgumentTypeError("give one or more, with commas between them")
