"""The arguments of the commands that answer a file of posts."""

from argparse import ArgumentParser
from pathlib import Path

from tse.cli import options
from tse.cli.options import Commands, command

_FORMATS = ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"]


def add_commands(commands: Commands) -> None:
    predict = command(
        commands,
        "predict",
        "Give each post's sentiment and its span.",
        options.models(),
        options.labelling(),
        _inputs(required=False),
        options.reading(),
    )
    predict.add_argument("posts", nargs="*", metavar="POST")
    predict.add_argument(
        "-o", "--output", dest="target", type=Path, metavar="FILE", help="default: a pipe"
    )
    predict.add_argument(
        "--input-format",
        dest="form",
        choices=[*_FORMATS, "conll", "lines"],
        help="default: by suffix",
    )
    predict.add_argument("--output-format", choices=_FORMATS, help="default: by suffix, or csv")
    predict.add_argument(
        "--probabilities", action="store_true", help="add each label's, and a signed score"
    )
    predict.add_argument(
        "--opinions", action="store_true", help="add a label and a span for each opinion in a post"
    )
    predict.add_argument(
        "--about-column", metavar="NAME", help="give the sentiment towards the name in each row"
    )
    predict.add_argument("--raw", action="store_true", help="don't disarm spreadsheet formulas")

    submit = command(
        commands,
        "submit",
        "Write a Kaggle submission.",
        options.models(),
        options.head(),
        _inputs(required=True),
        options.files(),
        options.sheet(),
    )
    submit.add_argument(
        "-o", "--output", dest="target", type=Path, metavar="FILE", default=Path("submission.csv")
    )
    submit.add_argument("--offsets", action="store_true", help="write textID,start,end instead")

    score = command(
        commands, "score", "Score predictions against labels.", options.as_json(), options.files()
    )
    score.add_argument("gold", type=Path, metavar="GOLD")
    score.add_argument("predictions", type=Path, metavar="PREDICTIONS")


def _inputs(*, required: bool) -> ArgumentParser:
    parser = ArgumentParser(add_help=False)
    parser.add_argument(
        "-i",
        "--input",
        dest="sources",
        type=Path,
        metavar="FILE",
        nargs="+",
        action="extend",
        default=[],
        required=required,
        help="files, folders or patterns" + ("" if required else " (default: a pipe)"),
    )
    parser.add_argument(
        "--text-column",
        metavar="NAME",
        action="append",
        default=[],
        help="a name, a position from 1 or a dotted path; several are joined",
    )
    parser.add_argument("--sentiment-column", metavar="NAME", help="the sentiments to explain")
    return parser
