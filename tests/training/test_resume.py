import json
import os
import resource
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
import torch

from tests.helpers import SMALL, TRAIN
from tse.training.checkpoints import LastCheckpoint, Stopped

# Short batches make the epochs long enough to be stopped in.
RECIPE = [*SMALL, "optimizer.batch_size=8", "trainer.max_epochs=2", "trainer.gpus=0"]


def weights(folder):
    return torch.load(folder / "checkpoints" / "last.ckpt", weights_only=True)["state_dict"]


@contextmanager
def files_limited_to(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture(scope="module")
def uninterrupted(train):
    return train(*RECIPE)


def stop_after_first_checkpoint(folder, sign, *overrides):
    command = [*TRAIN, *RECIPE, f"hydra.run.dir={folder}", *overrides]
    # With a W&B service of its own, which must die with it.
    env = {name: value for name, value in os.environ.items() if name != "WANDB_SERVICE"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env
    ) as process:
        while process.poll() is None and not (folder / "checkpoints" / "last.ckpt").exists():
            time.sleep(0.005)
        process.send_signal(sign)
        printed = process.communicate(timeout=120)[0].decode()
    assert "Traceback" not in printed
    assert not (folder / "metrics.json").exists()
    return process.returncode, printed


@pytest.mark.parametrize(
    ("sign", "status", "seconds"),
    [(signal.SIGKILL, -9, 0), (signal.SIGTERM, 143, 0), (signal.SIGINT, 130, 999)],
)
def test_a_stopped_run_ends_with_the_same_weights(
    train, uninterrupted, tmp_path, sign, status, seconds
):
    folder = tmp_path / "run"
    ended, printed = stop_after_first_checkpoint(
        folder, sign, f"callbacks.checkpoint_seconds={seconds}"
    )
    assert ended == status
    assert (f"resume={folder}" in printed) == (sign != signal.SIGKILL)
    if not seconds:
        steps = torch.load(folder / "checkpoints" / "last.ckpt", weights_only=True)["global_step"]
        assert 0 < steps < 75  # within the first epoch

    moved = folder.rename(tmp_path / "moved")
    train(f"resume={moved}", "callbacks.checkpoint_seconds=999")
    torch.testing.assert_close(weights(moved), weights(uninterrupted), rtol=0, atol=0)
    assert len(json.loads((moved / "history.json").read_text())) == 2
    # W&B names a folder offline-run-TIME-ID, and adds -1 if two start within a second.
    stretches = (moved / "wandb").glob("offline-run-*")
    assert len({path.name.split("-")[3] for path in stretches}) == 1


def test_resuming_at_an_epochs_end_keeps_the_order(train, uninterrupted, tmp_path, monkeypatch):
    def stop(self, trainer, module):
        save(self, trainer, module)
        raise Stopped(signal.SIGINT)

    save = LastCheckpoint.on_train_epoch_end
    monkeypatch.setattr(LastCheckpoint, "on_train_epoch_end", stop)
    with pytest.raises(Stopped):
        train(*RECIPE, folder=tmp_path)
    monkeypatch.undo()
    train(f"resume={tmp_path}")
    torch.testing.assert_close(weights(tmp_path), weights(uninterrupted), rtol=0, atol=0)


def test_a_damaged_checkpoint_is_named(train):
    folder = train(*SMALL)
    (folder / "checkpoints" / "last.ckpt").write_bytes(b"PK")
    with pytest.raises(SystemExit, match=r"last\.ckpt is damaged"):
        train(f"resume={folder}")


def test_a_full_disk_is_named_and_keeps_the_last_checkpoint(train):
    folder = train(*SMALL)
    before = {path: path.read_bytes() for path in (folder / "checkpoints").iterdir()}
    with files_limited_to(100_000), pytest.raises(SystemExit, match=r"Can't write .*too large"):
        train(f"resume={folder}", "trainer.max_epochs=2")
    assert {path: path.read_bytes() for path in (folder / "checkpoints").iterdir()} == before
    with files_limited_to(100_000), pytest.raises(SystemExit, match=r"Can't write .*model"):
        train(*SMALL, "trainer.max_epochs=0")


def test_a_run_resumes_from_another_folder(train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vectors.txt").write_text("love 1 0\nhate -1 0\n")
    folder = train(*SMALL[1:], "model.vectors=vectors.txt")
    monkeypatch.chdir(folder)
    train(f"resume={folder}", "trainer.max_epochs=2")
    assert len(json.loads((folder / "history.json").read_text())) == 2


def test_the_data_cannot_change(train, uninterrupted):
    with pytest.raises(SystemExit, match=r"data\.fold can't change"):
        train(f"resume={uninterrupted}", "data.fold=1")
