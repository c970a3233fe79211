"""How a tweet feels, and which words show it."""

from importlib import import_module
from typing import TYPE_CHECKING

from tse import errors
from tse.version import __version__

if TYPE_CHECKING:
    from tse import spark as spark
    from tse.fitting import fit
    from tse.loading import load

__all__ = ["__version__", "errors", "fit", "load"]


def __getattr__(name: str) -> object:
    # On demand, so that `tse --help` imports nothing heavy.
    if name == "load":
        from tse.loading import load

        return load
    if name == "fit":
        from tse.extras import naming_extras

        with naming_extras():
            from tse.fitting import fit

        return fit
    if name == "spark":
        return import_module("tse.spark")
    raise AttributeError(f"module 'tse' has no attribute {name!r}")
