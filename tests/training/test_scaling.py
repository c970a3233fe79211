"""Several processes, and Hydra's launchers and sweeper."""

import pytest
import yaml

from tests.helpers import SMALL, TRAIN, metrics_of, read_csv, run, sample

QUIET = ["logger=none", "trainer.max_epochs=1", "trainer.gpus=0"]


def test_two_processes_score_a_saved_model_as_one_does(train, crf_run, tmp_path):
    # 1,251 validation rows make three chunks, so one rank also gets an empty one.
    table = sample().sample(2501, replace=True, random_state=0)
    table = table.assign(textID=range(2501), text=table.text + [f" {n}" for n in range(2501)])
    table.to_csv(tmp_path / "mine.csv", index=False)
    scoring = [f"init={crf_run}", f"data.train={tmp_path / 'mine.csv'}", "data.n_folds=2"]
    alone, shared = (
        train(*scoring, "trainer.max_epochs=0", f"trainer.devices={n}") for n in (1, 2)
    )
    assert metrics_of(shared)["device"] == "2 x cpu"
    assert len(read_csv(shared / "predictions.csv")) == 1251
    assert (shared / "predictions.csv").read_bytes() == (alone / "predictions.csv").read_bytes()


def test_two_processes_train_under_multirun(tmp_path):
    run([*TRAIN, "-m", *SMALL, *QUIET, "trainer.devices=2", "data.fold=0,1"], cwd=tmp_path)
    (sweep,) = (tmp_path / "outputs").iterdir()
    assert [metrics_of(sweep / job)["device"] for job in "01"] == ["2 x cpu"] * 2
    assert [len(read_csv(sweep / job / "predictions.csv")) for job in "01"] == [150, 150]


def test_one_failed_job_does_not_lose_the_others(train, tmp_path, capsys):
    with pytest.raises(SystemExit, match=r"data\.fold=9"):
        train("-m", "model=naive_bayes", "data.fold=9,0", folder=tmp_path)
    assert metrics_of(tmp_path / "1")["fold"] == 0
    assert "Job 0 failed" in capsys.readouterr().err


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_launchers(tmp_path, launcher):
    options = [f"hydra/launcher={launcher}", f"hydra.sweep.dir={tmp_path}"]
    run([*TRAIN, "-m", *SMALL, *QUIET, "data.fold=0,1", *options])
    assert [metrics_of(tmp_path / job)["fold"] for job in "01"] == [0, 1]


def test_optuna_maximises_jaccard(train):
    sweep = train("sweep=optuna", "hydra.sweeper.n_trials=2", "model.vectors=null")
    best = yaml.safe_load((sweep / "optimization_results.yaml").read_text())["best_value"]
    assert best == max(metrics_of(sweep / job)["val/jaccard"] for job in "01")
