"""Tests run offline, with no keys, in folders of their own."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.helpers import ROOT, SMALL, tiny_backbone

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150)
settings.load_profile("seeded")

# Set before any library reads them. Tiny models gain nothing from threads.
os.environ |= {"HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("WANDB_", "KAGGLE", "TSE_", "SLURM_", "XDG_", "NETRC")):
                patch.delenv(name)
        patch.setenv("HOME", str(home))
        patch.setenv("HF_HOME", str(home / "hub"))
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        patch.chdir(home)
        yield


@pytest.fixture(scope="session")
def kaggle_folder():
    """The competition's train.csv and test.csv, where $TSE_TEST_DATA names their folder."""
    if not _REAL_DATA:
        pytest.skip("TSE_TEST_DATA is not set")
    return _REAL_DATA


_REAL_DATA = (name := os.environ.get("TSE_TEST_DATA")) and Path(name).resolve()


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return tiny_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(scope="session")
def train(tmp_path_factory, _isolated):
    """Run the training command in this process, and return the run's folder."""
    from tse.train import main

    def train(*overrides, folder=None):
        folder = folder or tmp_path_factory.mktemp("run")
        named = {each.partition("=")[0] for each in overrides}
        quiet = ["logger=none", "trainer.enable_progress_bar=false", "trainer.max_epochs=1"]
        quiet += ["trainer.gpus=0", f"hydra.run.dir={folder}", f"hydra.sweep.dir={folder}"]
        defaults = [each for each in quiet if each.partition("=")[0] not in named]
        with pytest.MonkeyPatch.context() as patch:
            arguments = overrides if "resume" in named else [*overrides, *defaults]
            patch.setattr(sys, "argv", ["train", *arguments])
            main()
        return folder

    return train


@pytest.fixture(scope="session")
def crf_run(train):
    return train(*SMALL, "trainer.max_epochs=6", "optimizer.lr=0.02")


@pytest.fixture(scope="session")
def roberta_run(train, backbone):
    return train("model=roberta_span", f"model.backbone={backbone}", "trainer.precision=32-true")
