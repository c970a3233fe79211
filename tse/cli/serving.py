"""The arguments of `tse serve`."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable

from tse.cli import options
from tse.cli.options import Commands, command
from tse.server.settings import Limits


def add_commands(commands: Commands) -> None:
    serve = command(
        commands, "serve", "Answer posts over HTTP.", options.models(), options.labelling()
    )
    default = "(default: %(default)s)"
    serve.add_argument("--host", default="127.0.0.1", help=f"any other needs a token {default}")
    serve.add_argument("--port", type=_number(int, 0, 65535), default=8000, help=default)
    serve.add_argument(
        "--workers", type=_number(int, 1), default=1, metavar="N", help=f"processes {default}"
    )
    access = serve.add_mutually_exclusive_group()
    access.add_argument("--token", help="for clients to send; $TSE_TOKEN keeps it out of ps")
    access.add_argument("--no-token", action="store_true", help="let anyone in, on any address")

    limits = serve.add_argument_group("limits")
    limits.set_defaults(**vars(Limits()))
    for name, kind, unit, meaning in [
        ("body", _number(int, 1), "BYTES", "in a request"),
        ("batch", _number(int, 1), "TEXTS", "in a request"),
        ("queue", _number(int, 1), "POSTS", "waiting in each worker"),
        ("wait", _number(float, 0.01, 3600), "SECONDS", "for a body, and then for its turn"),
    ]:
        limits.add_argument(f"--max-{name}", type=kind, metavar=unit, help=f"{meaning} {default}")


def _number(kind: type[float], least: float, most: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            bounds = f"at least {least}" if most == math.inf else f"from {least} to {most}"
            raise ArgumentTypeError(f"must be {bounds}")
        return value

    return number
