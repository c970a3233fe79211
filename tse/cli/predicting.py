"""The arguments of the commands that answer a file of posts."""

import argparse
from pathlib import Path

from tse.cli import options
from tse.cli.options import Commands, command


def add_commands(commands: Commands) -> None:
    columns = argparse.ArgumentParser(add_help=False)
    columns.add_argument("--text-column", metavar="NAME", help="or its position, from 1")
    columns.add_argument("--sentiment-column", metavar="NAME", help="the sentiments to explain")

    predict = command(
        commands,
        "predict",
        "Give each tweet's sentiment and its span.",
        options.models(),
        columns,
        options.files(),
    )
    predict.add_argument("tweets", nargs="*", metavar="TWEET")
    for flags, name in ((("-i", "--input"), "source"), (("-o", "--output"), "target")):
        predict.add_argument(*flags, dest=name, type=Path, metavar="FILE", help="default: a pipe")
    formats = ["csv", "tsv", "jsonl", "parquet", "xlsx"]
    predict.add_argument("--input-format", choices=[*formats, "lines"], help="default: by suffix")
    predict.add_argument("--output-format", choices=formats, help="default: by suffix, or csv")
    predict.add_argument("--raw", action="store_true", help="don't neutralise spreadsheet formulas")

    submit = command(
        commands, "submit", "Write a Kaggle submission.", options.models(), columns, options.files()
    )
    submit.add_argument("-i", "--input", dest="source", type=Path, metavar="FILE", required=True)
    submit.add_argument(
        "-o", "--output", dest="target", type=Path, metavar="FILE", default=Path("submission.csv")
    )
    submit.add_argument("--offsets", action="store_true", help="write textID,start,end instead")

    score = command(
        commands, "score", "Score predictions against labels.", options.as_json(), options.files()
    )
    score.add_argument("gold", type=Path, metavar="GOLD")
    score.add_argument("predictions", type=Path, metavar="PREDICTIONS")
