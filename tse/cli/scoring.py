"""The arguments of the commands that measure models and runs, and adapt a model."""

from pathlib import Path

from tse.cli import options
from tse.cli.options import Commands, command


def add_commands(commands: Commands) -> None:
    evaluate = command(
        commands,
        "evaluate",
        "Score a model on a labelled file.",
        options.models(),
        options.labelling(),
        options.reading(),
        options.as_json(),
    )
    evaluate.add_argument("source", type=Path, metavar="FILE")
    for column in ("text", "label", "span"):
        evaluate.add_argument(f"--{column}-column", metavar="NAME")
    evaluate.add_argument("--by", metavar="COLUMN", help="also score each value of this column")
    evaluate.add_argument(
        "--rename-labels",
        dest="renames",
        metavar="OLD=NEW,...",
        help="the model's names for the file's labels, such as 0=negative,4=positive",
    )
    evaluate.add_argument("--folds", type=Path, metavar="FILE", help="a table of textID and fold")
    evaluate.add_argument("--fold", type=int, metavar="N", help="the one of those folds to score")
    evaluate.add_argument(
        "-o", "--output", dest="target", type=Path, metavar="FILE", help="write an HTML report"
    )

    adapt = command(
        commands,
        "adapt",
        "Make a model for your own labelled posts, in seconds.",
        options.models(),
        options.head(),
        options.reading(),
    )
    adapt.add_argument("source", type=Path, metavar="FILE")
    adapt.add_argument(
        "-o",
        "--output",
        dest="target",
        type=Path,
        metavar="DIR",
        required=True,
        help="a new folder",
    )
    for column in ("text", "label"):
        adapt.add_argument(f"--{column}-column", metavar="NAME")

    cv = command(
        commands, "cv", "Pool folds, with intervals and paired differences.", options.as_json()
    )
    cv.add_argument("paths", type=Path, nargs="+", metavar="RUN", help="or a sweep's folder")
    cv.add_argument(
        "-o", "--output", dest="target", type=Path, metavar="FILE", help="write the pooled rows"
    )

    dashboard = command(commands, "dashboard", "Save a W&B workspace laid out for tse's runs.")
    dashboard.add_argument("entity", metavar="ENTITY", help="your W&B user or team")
    dashboard.add_argument("--project", default="tse", metavar="NAME", help="(default: tse)")
