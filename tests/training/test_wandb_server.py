"""The real W&B client, against a server that refuses, fails, stalls and hangs up."""

import json
import shlex
import sys

import pytest
import wandb

from tests.helpers import SMALL, metrics_of, run
from tests.services import HANG_UP, STALL, Wandb
from tse.training.tracking import wandb_run

ONLINE = [*SMALL, "logger=wandb", "trainer.log_every_n_steps=5"]


@pytest.fixture
def server(monkeypatch, tmp_path):
    wandb.teardown()  # the client reads the environment once
    with Wandb() as server:
        for name, value in (server.environment | {"WANDB_DATA_DIR": str(tmp_path)}).items():
            monkeypatch.setenv(name, value)
        yield server
        wandb.teardown()


@pytest.fixture
def _impatient(monkeypatch):
    for name in ("START_SECONDS", "REPLY_SECONDS", "FINISH_SECONDS"):
        monkeypatch.setattr(wandb_run, name, 1)


def sync(server, printed):
    """Mend the server, and run the commands that the jobs printed."""
    server.outage = server.once_started = server.stream_fault = None
    server.history.clear()
    lines = [line for line in printed.splitlines() if line.startswith("Upload")]
    run([sys.executable, "-m", "wandb", "sync", *(p for x in lines for p in shlex.split(x)[3:])])


def assert_has_everything(server, folders):
    for folder, history in zip(folders, map(server.history.get, server.runs), strict=True):
        scores = [row["val/jaccard"] for row in history if "val/jaccard" in row]
        assert scores[-1] == pytest.approx(metrics_of(folder)["val/jaccard"])
        assert any("train/loss" in row for row in history)
        assert history[-1]["val/confusion_matrix_table"]["path"] in server.files
        assert history[-1]["val/predictions"]["path"] in server.files


def test_a_working_server_gets_the_run_and_no_more(train, server, capsys):
    folder = train(*ONLINE, "logger.tags=[2024]", f"run.group={'g' * 200}")
    assert_has_everything(server, [folder])
    (settings,) = server.runs.values()
    assert (settings["tags"], settings["groupName"]) == (["2024"], "g" * 128)
    axes = json.loads(settings["config"])["_wandb"]["value"]["m"]
    assert "trainer/global_step" in str(axes)
    assert "requirements.txt" not in server.files
    assert "wandb sync" not in capsys.readouterr().out


def test_the_git_remote_stays_private(train, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(["git", "init"])
    run(["git", "remote", "add", "origin", "https://example.com/hushhush.git"])
    train(*ONLINE)
    assert not any(b"hushhush" in body for _, _, body in server.requests)


@pytest.mark.usefixtures("_impatient")
@pytest.mark.parametrize(
    ("when", "fault"),
    [
        *(("outage", fault) for fault in (401, 503, STALL)),
        *(("once_started", fault) for fault in (401, STALL, HANG_UP)),
        ("stream_fault", 401),
    ],
)
def test_an_outage_hides_no_score_and_loses_no_metric(train, server, capsys, when, fault):
    server.retry_after = 1
    setattr(server, when, fault)
    folder = train(*ONLINE)
    printed = capsys.readouterr().out
    assert "Scores" in printed
    sync(server, printed)
    assert_has_everything(server, [folder])


@pytest.mark.usefixtures("_impatient")
def test_a_sweep_outlasts_the_server(train, server, capsys):
    server.once_started, server.retry_after = 503, 1
    sweep = train("-m", *ONLINE, "data.fold=0,1")
    printed = capsys.readouterr().out
    assert printed.count("Scores") == 2
    sync(server, printed)
    assert_has_everything(server, [sweep / "0", sweep / "1"])


@pytest.mark.parametrize("setting", [f"tags=[{'x' * 65}]", "project=a/b"])
def test_a_setting_that_wandb_refuses_gets_a_short_error(train, server, setting):
    with pytest.raises(SystemExit, match="W&B refuses"):
        train(*ONLINE, f"logger.{setting}")
