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

    push = command(commands, "push", "Upload a model to the Hugging Face Hub, privately.")
    push.add_argument("model", metavar="MODEL", help="a run, an export or an adapted model")
    push.add_argument("repository", metavar="ORG/NAME[@TAG]")
    push.add_argument("--public", action="store_true", help="let anyone download it")
