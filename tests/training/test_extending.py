"""Classes named by `_target_`, from a module of the user's."""

import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch

import tse
from tests.helpers import SMALL, metrics_of, read_csv, write_obvious
from tse import cli
from tse.training.config import Loss
from tse.training.label_loss import LabelLoss

SPY = ["+callbacks.spy._target_=mine.Spy", "+callbacks.spy.path=spy.txt"]
QUICK = ["+model._target_=mine.Bag", "optimizer.lr=0.05", "optimizer.batch_size=16"]
LABELS = ["negative", "neutral", "positive"]


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    shutil.copy(Path(__file__).with_name("user_code.py"), tmp_path / "mine.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("mine", None)


def spied():
    return Path("spy.txt").read_text().splitlines()


def labels_by(model):
    posts = [f"I {word} the 99 bus" for word in ("hate", "take", "love")]
    return [each.label for each in tse.load(model).predict(posts)]


@pytest.mark.parametrize(
    ("scheduler", "rates"),
    [
        (["StepLR", "+scheduler.step_size=1", "+scheduler.gamma=0.5"], [0.1, 0.1, 0.05, 0.05]),
        (
            ["ExponentialLR", "scheduler.gamma=0.5", "scheduler.interval=step"],
            [0.1, 0.05, 0.025, 0.0125],
        ),
        (["CosineAnnealingLR"], [0.1, 0.1, 0.05, 0.05]),
        (["ReduceLROnPlateau"], [0.1] * 4),
    ],
)
def test_an_optimiser_and_a_scheduler_take_effect(train, scheduler, rates):
    name, *options = scheduler
    options += [f"+scheduler._target_=torch.optim.lr_scheduler.{name}", "optimizer.lr=0.1"]
    options += ["+optimizer._target_=torch.optim.SGD", "+optimizer.momentum=0.5"]
    train(*SMALL, *SPY, *options, "optimizer.batch_size=300", "trainer.max_epochs=2")
    assert spied() == [f"SGD 0.5 {rate:.4f}" for rate in rates]


def test_a_network_of_ones_own_predicts_and_exports_without_its_code(train):
    run = train(*QUICK, write_obvious("a.csv"), "+model.size=4", "trainer.max_epochs=3")
    again = train(*QUICK, "data.train=a.csv", f"init={run}", "trainer.max_epochs=0")
    assert read_csv(again / "predictions.csv").equals(read_csv(run / "predictions.csv"))
    del sys.modules["mine"]
    cli.main(["export", str(run), "-o", "exported"])
    assert labels_by(run) == labels_by("exported") == LABELS
    assert json.loads(Path("exported/model.json").read_text())["settings"]["size"] == 4
    with pytest.raises(tse.errors.InputError, match=r"no model named 'mine\.Bag'"):
        tse.load(run / "network")
    assert "mine" not in sys.modules


def test_a_networks_settings_may_be_in_the_users_own_file(train):
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/bag.yaml").write_text(
        "# @package _global_\ndefaults: [/recipe: default]\nmodel: {name: bag, _target_: mine.Bag}"
    )
    assert metrics_of(train("--config-dir", "conf", "model=bag"))["model"] == "bag"


def test_a_label_loss_takes_effect(train):
    run = train(
        *QUICK, write_obvious("a.csv"), "+loss._target_=mine.Contrary", "callbacks.keep=last"
    )
    assert labels_by(run) == ["neutral", "positive", "negative"]


def test_class_weights_take_effect(train):
    weights = "+loss.class_weights={negative:0,Neutral:0}"
    assert set(labels_by(train(*QUICK, write_obvious("a.csv"), weights))) == {"positive"}


@pytest.mark.parametrize("named", [{}, {"_target_": "torch.nn.CrossEntropyLoss"}])
@pytest.mark.parametrize(
    "weights", ["balanced", [0.5, 2, 2], {"negative": 0.5, "NEUTRAL": 2, "positive": 2}]
)
def test_weighted_cross_entropy_equals_torchs_on_each_rows_own_head(named, weights):
    rows = pd.DataFrame({"sentiment": LABELS, "repeats": [4.0, 1.0, 1.0]})
    loss = LabelLoss(Loss(class_weights=weights, **named), rows, LABELS)
    torch.manual_seed(0)
    logits, heads, labels = torch.randn(9, 2, 3), torch.randint(2, (9,)), torch.randint(3, (9,))
    targets = torch.zeros(9, 2, 3).index_put((torch.arange(9), heads, labels), torch.tensor(1.0))
    expected = torch.nn.functional.cross_entropy(
        logits[range(9), heads], labels, torch.tensor([0.5, 2, 2]), reduction="sum"
    )
    torch.testing.assert_close(loss(logits, targets), expected)


@pytest.mark.parametrize("key", ["logger", "logger.diary"])
def test_a_logger_of_ones_own_gets_the_settings_and_scores(train, key):
    train("model=naive_bayes", f"+{key}._target_=mine.Diary", f"+{key}.path=diary.txt")
    name, scores = Path("diary.txt").read_text().splitlines()
    assert (name, scores.split()[0]) == ("naive_bayes", "val/accuracy")


def test_tensorboard_has_the_scores(train):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    run = train(*SMALL, "logger=tensorboard")
    events = EventAccumulator(str(run / "logs" / "version_0")).Reload()
    assert events.Scalars("val/jaccard")[-1].value == pytest.approx(metrics_of(run)["val/jaccard"])


def test_mlflow_has_the_settings_and_scores(train, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/runs.db")
    from mlflow import MlflowClient

    run, client = train(*SMALL, "logger=mlflow", "run.name=first"), MlflowClient()
    [logged] = client.search_runs([client.get_experiment_by_name("tse").experiment_id])
    assert (logged.info.run_name, logged.info.status) == ("first", "FINISHED")
    assert logged.data.params["model/hidden_size"] == "16"
    assert logged.data.metrics["val/jaccard"] == pytest.approx(metrics_of(run)["val/jaccard"])


def test_resuming_imports_only_what_the_user_names_again(train):
    run = train(*QUICK, *SPY, "+optimizer._target_=mine.SignSGD")
    del sys.modules["mine"]
    steps = len(spied())
    for partly in ([], [SPY[0]]):
        with pytest.raises(SystemExit, match="names code to run") as refusal:
            train(f"resume={run}", *partly)
    assert "mine" not in sys.modules
    advice = str(refusal.value).partition("python -m tse.train ")[2].split()
    train(*advice, "trainer.max_epochs=2")
    assert [line.split()[0] for line in spied()] == ["SignSGD"] * 2 * steps


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("+optimizer._target_=mine.Absent", "Can't load optimizer._target_=mine.Absent"),
        ("+optimizer._target_=torch.optim.SGD +optimizer.momentm=1", "mean optimizer.momentum"),
        ("+optimizer._target_=torch.optim.SGD +optimizer.momentum=-1", "Invalid momentum"),
        ("+scheduler._target_=torch.optim.lr_scheduler.StepLR", "step_size"),
        ("+scheduler.gamma=0.5", "needs a scheduler._target_"),
        ("+callbacks.x._target_=mine.Contrary", "not a pytorch_lightning Callback"),
        ("+callbacks.x.path=a", "needs a callbacks.x._target_"),
        ("+loss._target_=torch.nn.NLLLoss", "must take logits and target probabilities"),
        ("+loss._target_=mine.Contrary +loss.class_weights=balanced", "takes no `weight`"),
        ("+loss.class_weights=[1,2]", "fit the labels: negative, neutral, positive"),
        ("+loss.class_weights={happy:2}", "fit the labels"),
        ("+model._target_=mine.Spy", "must be a subclass"),
        ("+model._target_=mine.Bag +model.sise=3", "Did you mean model.size"),
        ("+model._target_=mine.Untraceable", "answers differently"),
        ("model=custom", "model._target_ must be set"),
    ],
)
def test_a_faulty_part_is_named_before_the_run_begins(train, tmp_path, overrides, message):
    with pytest.raises(SystemExit, match=message):
        train(*overrides.split(), folder=tmp_path / "run")
    assert not (tmp_path / "run").exists()
