"""Whole run folders of earlier releases: a finished run, and its twin stopped within an epoch."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import yaml

import tse
from tests.helpers import metrics_of, read_csv
from tests.saved.make_runs import RECIPE
from tse import cli
from tse.runs.run import Run

ARCHIVES = sorted(Path(__file__).parent.glob("runs-*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem, autouse=True)
def runs(request, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param, tmp_path)
    monkeypatch.chdir(tmp_path)


def history_of(run):
    return json.loads(Path(run, "history.json").read_text())


def test_a_finished_run_gives_the_answers_that_it_recorded():
    rows = Run.load(Path("finished")).predictions
    model = tse.load("finished")
    confidences = [each.confidence for each in model.predict(rows.text)]
    assert confidences == pytest.approx(list(rows.confidence), abs=1e-6)
    assert [each.span for each in model.predict(rows.text, rows.sentiment)] == list(rows.span)


def test_a_stopped_run_ends_as_its_twin_did(train):
    checkpoint = torch.load(path := "stopped/checkpoints/last.ckpt", weights_only=True)
    [timer] = (state for state in checkpoint["callbacks"].values() if "seconds" in state)
    timer["seconds"] = 5000.0
    torch.save(checkpoint, path)
    train("resume=stopped")
    for resumed, twin in zip(history_of("stopped"), history_of("finished"), strict=True):
        assert resumed["val/jaccard"] == pytest.approx(twin["val/jaccard"], abs=1e-6)
    assert read_csv("stopped/predictions.csv").span.equals(
        read_csv("finished/predictions.csv").span
    )
    assert metrics_of(Path("stopped"))["train_seconds"] > 5000
    assert "no GloVe" in metrics_of(Path("stopped"))["stand_ins"]


def test_a_finished_run_pools_with_a_new_fold_of_its_recipe(train, capsys):
    new = train(*RECIPE, "data.fold=1")
    capsys.readouterr()
    cli.main(["cv", "finished", str(new), "--json"])
    assert [each["folds"] for each in json.loads(capsys.readouterr().out)] == [[0, 1]]


def test_a_run_of_a_later_release_is_refused(train):
    settings = yaml.safe_load((path := Path("stopped/config.yaml")).read_text())
    path.write_text(yaml.safe_dump(settings | {"run": {"version": 99}}))
    with pytest.raises(SystemExit, match="Upgrade tse"):
        train("resume=stopped")
