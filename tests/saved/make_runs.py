"""Save a finished run and its stopped twin: `python tests/saved/make_runs.py VERSION`.

Run it with the release that writes that CONFIG_VERSION, and never replace an earlier archive.
"""

import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from tse import train
from tse.training.checkpoints import LastCheckpoint

RECIPE = ["model.hidden_size=2", "model.ngram_size=1", "optimizer.lr=0.05", "trainer.max_epochs=3"]
# Version 1 recorded these and ignored them, and so a resumed run must too.
IGNORED = ["+optimizer._target_=torch.optim.SGD", "+callbacks.x._target_=absent.Callback"]
STOP_AT_STEP = 14


def zero_if_large(weight, mean=0, std=1, **_):
    """Unused rows of the n-gram table then pack into nothing."""
    return weight.data.zero_() if len(weight) > 10_000 else weight.data.normal_(mean, std)


def stopping(self, trainer, *arguments, usual=LastCheckpoint.on_train_batch_end):
    if trainer.global_step == STOP_AT_STEP:
        signal.raise_signal(signal.SIGINT)
    usual(self, trainer, *arguments)


def make(folder, version):
    options = [*RECIPE, *(IGNORED if version == "1" else []), "logger=csv", "trainer.gpus=0"]
    with patch("sys.argv", ["train", *options, f"hydra.run.dir=runs/{folder}"]):
        train.main()


if __name__ == "__main__":
    version = sys.argv[1]
    archive = Path(__file__).resolve().with_name(f"runs-{version}")
    os.environ["HF_HUB_OFFLINE"] = "1"  # so that the runs record their stand-in for GloVe
    with tempfile.TemporaryDirectory() as scratch, patch("torch.nn.init.normal_", zero_if_large):
        os.chdir(scratch)
        make("finished", version)
        with suppress(SystemExit), patch.object(LastCheckpoint, "on_train_batch_end", stopping):
            make("stopped", version)
        shutil.make_archive(archive, "zip", "runs")
