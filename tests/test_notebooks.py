"""The notebooks, in a real kernel. Their `pip` cells are skipped: tse is installed already."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tests.helpers import ROOT, SMALL, metrics_of, read_csv, sample
from tse.kaggle.download import COMPETITION


def execute(name, folder, **parameters):
    """Run the notebook in a new folder, and return its outputs as text."""
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    cell.source += "".join(f"\n{name} = {str(value)!r}" for name, value in parameters.items())
    folder.mkdir(parents=True)
    NotebookClient(notebook, skip_cells_with_tag="pip").execute(cwd=str(folder))
    return str([cell.get("outputs") for cell in notebook.cells])


def test_one_notebook_trains_and_reports_and_the_other_submits(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("KAGGLE_CACHE_MOUNT_FOLDER", str(mount := tmp_path / "input"))
    (data := mount / "competitions" / COMPETITION).mkdir(parents=True)
    sample()[:600].to_csv(data / "train.csv", index=False)
    (test := sample()[600:].drop(columns="selected_text")).to_csv(data / "test.csv", index=False)

    trained = mount / "notebooks" / "someone" / "train"
    shown = execute("train.ipynb", trained, SETTINGS=" ".join([*SMALL, "trainer.max_epochs=1"]))
    assert metrics_of(trained / "outputs" / "run")["data"] == str(data / "train.csv")
    assert "<iframe" in shown

    execute("submit.ipynb", tmp_path / "working", INPUT=mount)
    submission = read_csv(tmp_path / "working" / "submission.csv")
    assert list(submission.textID) == list(test.textID)
    assert all(map(str.__contains__, test.text, submission.selected_text))
