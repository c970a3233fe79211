import json
import sys

import pandas as pd
import pytest
from wandb_workspaces.reports.v2 import LinePlot

from tests.helpers import SMALL, metrics_of, run, sample
from tse.commands.dashboard import workspace
from tse.training.tracking.wandb_run import highlighted


def offline_run(folder):
    (found,) = (folder / "wandb").glob("offline-run-*")
    return found


@pytest.fixture
def everything_logged(tmp_path, monkeypatch):
    """All the bytes that `wandb sync` would send for a run: its folder and its staged media."""
    monkeypatch.setenv("WANDB_DATA_DIR", str(tmp_path / "staged"))

    def everything_logged(folder):
        paths = [*offline_run(folder).rglob("*"), *(tmp_path / "staged").rglob("*")]
        return b"".join(path.read_bytes() for path in paths if path.is_file())

    return everything_logged


def test_a_multirun_leaves_a_folder_and_a_wandb_run_per_job(train, everything_logged):
    sweep = train("-m", *SMALL, "data.fold=0,1", "logger=wandb", "trainer.log_every_n_steps=5")
    assert offline_run(sweep / "0").name[-12:] != offline_run(sweep / "1").name[-12:]
    for job in (0, 1):
        folder = sweep / str(job)
        summary = run([sys.executable, "-m", "wandb", "leet", "summary", offline_run(folder)])
        summary = json.loads(summary)
        summary = summary.get("summary", summary)
        assert summary["val/jaccard"] == pytest.approx(metrics_of(folder)["val/jaccard"])
        assert {"train/lr", "train/tweets_per_second", "val/jaccard_neutral"} <= set(summary)
        for expected in (f"fold={job}", sweep.name, "confusion_matrix", "<mark>"):
            assert expected.encode() in everything_logged(folder)


@pytest.mark.parametrize("asked", [False, True])
def test_own_tweets_are_logged_only_on_request(train, tmp_path, everything_logged, asked):
    sample().assign(text="hushhush " + sample().text).to_csv(tmp_path / "train.csv", index=False)
    folder = train(*SMALL, f"data.dir={tmp_path}", "logger=wandb", f"logger.upload_tweets={asked}")
    assert (b"hushhush" in everything_logged(folder)) == asked


def test_no_key_is_written_anywhere(train, monkeypatch):
    monkeypatch.setenv("WANDB_API_KEY", key := "f00d" * 10)
    folder = train(*SMALL, "logger=wandb", "logger.mode=offline")
    assert not [
        path for path in folder.rglob("*") if path.is_file() and key.encode() in path.read_bytes()
    ]


def test_the_csv_logger_has_the_scores(train):
    folder = train(*SMALL, "logger=csv")
    logged = pd.read_csv(folder / "logs" / "version_0" / "metrics.csv")
    assert logged["val/jaccard"].iloc[-1] == pytest.approx(metrics_of(folder)["val/jaccard"])


def test_highlighting_escapes_the_tweet():
    page = highlighted(pd.Series({"text": "<b> & <script>", "start": 6, "end": 14}))
    assert "&lt;b&gt; &amp; <mark>&lt;script&gt;</mark>" in page


def test_the_dashboard_plots_only_what_runs_log(train, everything_logged):
    logged = everything_logged(train(*SMALL, "logger=wandb", "trainer.log_every_n_steps=5"))
    panels = [panel for section in workspace("team", "tse").sections for panel in section.panels]
    names = [
        name for panel in panels if isinstance(panel, LinePlot) for name in (panel.x, *panel.y)
    ]
    assert len(names) == 18
    assert [name for name in names if name.encode() not in logged] == []
