"""The arguments of the commands that measure models and runs."""

from pathlib import Path

from tse.cli import options
from tse.cli.options import Commands, command


def add_commands(commands: Commands) -> None:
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
