"""Every job of a sweep trains on the same data and vectors."""

import os

import pytest

from tests.helpers import TRAIN, metrics_of, run, sample
from tests.services import Hub, Kaggle, zipped
from tse.inputs.vectors import VectorsUnavailable, load_vectors
from tse.kaggle import download


def test_five_parallel_folds_on_a_cold_cache_make_one_download_each(tmp_path):
    files = {"train.csv": sample()[:200].to_csv(index=False)}
    vectors = zipped({"glove.6B.50d.txt": "love 1 0\nhate -1 0\n"})
    with Kaggle(files) as kaggle, Hub(vectors) as hub:
        kaggle.faults, hub.faults = [429], [429]
        caches = dict.fromkeys(["KAGGLEHUB_CACHE", "TSE_CACHE_DIR", "HF_HOME"], str(tmp_path))
        services = kaggle.environment | {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0"}
        options = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=5", "hydra.sweep.dir=sweep"]
        run(
            [*TRAIN, "sweep=folds", "logger=none", "trainer.max_epochs=0", *options],
            cwd=tmp_path,
            env=os.environ | caches | services,
        )
    assert (len(kaggle.requests), hub.downloads) == (2, 1)  # Kaggle throttled the first
    for results in (metrics_of(tmp_path / "sweep" / fold) for fold in "01234"):
        assert results["data"].endswith(f"{download.COMPETITION}/train.csv")
        assert results["vectors"] == "glove.6B.50d"


def test_vectors_that_turn_up_during_a_sweep_are_not_used(train, tmp_path, monkeypatch):
    def absent_at_first(name):
        monkeypatch.setattr("tse.training.job.load_vectors", lambda name: load_vectors(str(file)))
        raise VectorsUnavailable

    (file := tmp_path / "vectors.txt").write_text("love 1 0\n")
    monkeypatch.setattr("tse.training.job.load_vectors", absent_at_first)
    sweep = train("-m", "data.fold=0,1", "trainer.max_epochs=0")
    assert [metrics_of(sweep / job)["vectors"] for job in "01"] == [None, None]


def test_a_job_that_finds_other_data_than_its_sweep_fails(train, tmp_path, monkeypatch):
    sample()[:200].to_csv(tmp_path / "train.csv", index=False)
    monkeypatch.setattr(download, "download", iter([tmp_path, None]).__next__)
    with pytest.raises(SystemExit, match="Only some jobs of this sweep found Kaggle's data"):
        train("-m", "model=naive_bayes", "data.fold=0,1")
