"""Options that several commands share, each as a parent parser."""

from argparse import ArgumentParser, _SubParsersAction
from typing import TypeAlias

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"


def command(
    commands: Commands, name: str, summary: str, *parents: ArgumentParser
) -> ArgumentParser:
    """Add a command, which calls `run` in the module of its name under `tse.commands`."""
    return commands.add_parser(name, help=summary, description=summary, parents=parents)


def models() -> ArgumentParser:
    parser = ArgumentParser(add_help=False)
    parser.add_argument(
        "-m",
        "--model",
        dest="models",
        metavar="MODEL",
        action="append",
        default=[],
        help="a folder, or org/name[@revision] on the Hub; repeat it for an ensemble "
        "(default: bundled)",
    )
    parser.add_argument("--device", default="cpu", help="such as cuda (default: cpu)")
    return parser


def labelling() -> ArgumentParser:
    """The other arguments of `tse.load`."""
    parser = ArgumentParser(add_help=False, parents=[head()])
    parser.add_argument(
        "--any-language", action="store_true", help="label posts that aren't in English too"
    )
    return parser


def head() -> ArgumentParser:
    parser = ArgumentParser(add_help=False)
    parser.add_argument(
        "--head", metavar="NAME", help="the source whose convention the labels are to follow"
    )
    return parser


def files() -> ArgumentParser:
    parser = ArgumentParser(add_help=False)
    parser.add_argument(
        "--encoding", help="of input files (default: UTF-8, UTF-16 or Windows-1252)"
    )
    return parser


def sheet() -> ArgumentParser:
    parser = ArgumentParser(add_help=False)
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook, or its position from 1")
    return parser


def reading() -> ArgumentParser:
    """The `ReadOptions` of a command that reads posts."""
    parser = ArgumentParser(add_help=False, parents=[files(), sheet()])
    parser.add_argument(
        "--skip-bad-rows",
        action="store_true",
        help="list and pass over rows that are malformed or too long",
    )
    return parser


def as_json() -> ArgumentParser:
    parser = ArgumentParser(add_help=False)
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    return parser
