"""The arguments of the commands that make and share saved models."""

from pathlib import Path

from tse.cli.options import Commands, command


def add_commands(commands: Commands) -> None:
    export = command(
        commands, "export", "Convert a network for ONNX Runtime, which needs no torch."
    )
    export.add_argument("folder", type=Path, metavar="RUN")
    export.add_argument("-o", "--output", dest="target", type=Path, metavar="DIR", required=True)
    export.add_argument(
        "--precision",
        choices=["auto", "int8", "fp32"],
        default="auto",
        help="auto: int8 if it holds the run's validation scores",
    )
