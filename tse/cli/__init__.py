"""Every command but training, which is Hydra's. Hydra's override grammar would mangle tweets."""

import argparse
import importlib
import io
import signal
import sys
from collections.abc import Sequence

from tse.cli import models, predicting, reporting, scoring, serving
from tse.errors import short_errors
from tse.extras import naming_extras
from tse.version import __version__


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tse",
        description="How a tweet feels, and which words show it.",
        epilog="To train a model: python -m tse.train model=bilstm_crf",
    )
    parser.add_argument("--version", action="version", version=f"tse {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for group in (predicting, serving, reporting, scoring, models):
        group.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    options = vars(_parser().parse_args(arguments))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console may have no emoji
    # As an exception, so that a half-written file is removed.
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) == signal.SIG_DFL:  # but nohup's choice stands
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    with short_errors(), naming_extras():
        importlib.import_module(f"tse.commands.{options.pop('command')}").run(**options)
