"""How a tweet feels, and which words show it."""

from typing import TYPE_CHECKING

from tse import errors

if TYPE_CHECKING:
    from tse.loading import load

__all__ = ["__version__", "errors", "load"]
__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    # On demand, so that `tse --help` imports nothing heavy.
    if name == "load":
        from tse.loading import load

        return load
    raise AttributeError(f"module 'tse' has no attribute {name!r}")
