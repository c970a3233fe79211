"""Keeping the terminal to tse's own messages."""

import logging
import os
import sys
import warnings

from tse.training.devices.ranks import global_rank

# Advice that doesn't apply: data is in memory, metrics are gathered by hand, resuming is exact.
_IRRELEVANT = (
    "does not have many workers",
    "is smaller than the logging interval",
    "exists and is not empty",
    "GPU available but not used",
    "sync_dist=True",
    "There is a wandb run already in progress",
    "LeafSpec",
    "`broadcast_buffers` is deprecated",  # for a name that our lowest torch lacks
)


def quieten(level: str = "INFO") -> None:
    """Call after importing Lightning, which sets its own log levels."""
    log = logging.getLogger("tse")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stdout)], False
    log.setLevel(level if global_rank() == 0 else "ERROR")
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    for message in _IRRELEVANT:
        warnings.filterwarnings("ignore", f".*{message}")
    # Loading an encoder without its old head otherwise prints a table of the weights left out.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.getLogger("transformers").setLevel(logging.ERROR)  # if Lightning has imported it
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
