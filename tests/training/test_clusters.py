"""What schedulers and clusters do to a job: pre-emption, dead processes and several nodes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
import torch

from tests.helpers import SMALL, TRAIN, metrics_of, read_csv, run, sample
from tse.training.checkpoints import LastCheckpoint, Stopped
from tse.training.devices.hardware import Hardware
from tse.training.trainer import make_trainer

RECIPE = [
    *SMALL,
    "optimizer.batch_size=24",
    "trainer.max_epochs=2",
    "trainer.gpus=0",
    "logger=none",
]


def checkpoint(folder):
    return torch.load(folder / "checkpoints" / "last.ckpt", weights_only=True)


def assert_same_weights(*folders):
    weights = [checkpoint(folder)["state_dict"] for folder in folders]
    torch.testing.assert_close(*weights, rtol=0, atol=0)


@pytest.fixture(scope="module")
def uninterrupted(train):
    return train(*RECIPE)


@pytest.fixture
def start():
    """Start a command. It and its children end with the test."""
    processes = []

    def start(command, **options):
        merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        processes.append(psutil.Popen(list(map(str, command)), **merged, **options))
        return processes[-1]

    yield start
    for process in processes:
        if process.poll() is None:
            for each in (*process.children(recursive=True), process):
                each.kill()


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.005)


def test_a_preempted_submitit_job_ends_with_the_same_weights(start, uninterrupted, tmp_path):
    (tmp_path / "pause.py").write_text(PAUSE)
    options = [
        "hydra/launcher=submitit_local",
        "hydra.sweep.dir=sweep",
        "callbacks.checkpoint_seconds=999",
    ]
    sweep = start(
        [*TRAIN, "-m", *RECIPE, *options, "callbacks.pause._target_=pause.Pause"], cwd=tmp_path
    )
    wait_for(tmp_path / "paused", sweep)
    # SLURM's order. submitit ignores the first, and requeues on the second.
    for number in (signal.SIGTERM, signal.SIGUSR2):
        os.kill(int((tmp_path / "paused").read_text()), number)
    (tmp_path / "signalled").touch()

    printed = sweep.communicate(timeout=300)[0]
    assert sweep.returncode == 0, printed
    assert (tmp_path / "starts").read_text().split() == ["0", "12"]  # of 25 steps an epoch
    assert_same_weights(tmp_path / "sweep" / "0", uninterrupted)


PAUSE = """
import os, time
from pathlib import Path
from pytorch_lightning import Callback

class Pause(Callback):
    def on_train_start(self, trainer, module):
        print(trainer.global_step, file=open("starts", "a"), flush=True)

    def on_train_batch_start(self, trainer, *_):
        if trainer.global_step == 10:
            Path("pid").write_text(str(os.getpid()))
            Path("pid").rename("paused")
            while not Path("signalled").exists():
                time.sleep(0.01)
"""


@pytest.mark.parametrize("sweep", [[], ["-m", "seed=1,0"]], ids=["run", "sweep"])
def test_a_requeued_batch_script_finds_its_folder(uninterrupted, tmp_path, monkeypatch, sweep):
    from tse.train import main

    def command():
        monkeypatch.setattr(sys, "argv", ["train", *sweep, *RECIPE])
        main()

    def preempt(self, trainer, module, *arguments):
        steps.append(trainer.global_step)
        if module.seed == 0 and trainer.global_step == 35 and not restarts:
            signal.raise_signal(signal.SIGTERM)
        step_ended(self, trainer, module, *arguments)

    steps, step_ended, restarts = [], LastCheckpoint.on_train_batch_end, 0
    monkeypatch.setattr(LastCheckpoint, "on_train_batch_end", preempt)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    with pytest.raises(Stopped):
        command()
    steps.clear()
    monkeypatch.setenv("SLURM_RESTART_COUNT", str(restarts := 1))
    command()
    (folder,) = Path("outputs").iterdir()
    assert steps == list(range(36, 51))
    assert_same_weights(folder / "1" if sweep else folder, uninterrupted)


def test_a_command_repeated_in_an_allocation_is_no_requeue(train, tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    train("model=naive_bayes", folder=tmp_path)
    with pytest.raises(SystemExit, match="already holds a run"):
        train("model=naive_bayes", folder=tmp_path)


@pytest.mark.parametrize(
    "refused",
    [
        ["data.fold=9"],
        ["trainer.strategy=nonsense"],
        ["logger=wandb", "logger.project=a/b"],
        ["-m", "data.fold=8,9"],
        ["-m", "trainer.strategy=no,such"],
    ],
)
def test_a_refused_command_leaves_no_folder(train, tmp_path, refused):
    with pytest.raises(SystemExit, match="Error"):
        train(*refused, *SMALL, folder=tmp_path / "new" / "run")
    assert list(tmp_path.iterdir()) == []


def test_slurm_must_start_a_task_per_device_unless_torchrun_does(train, tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "1")
    with pytest.raises(SystemExit, match="tasks_per_node to 4"):
        train(*SMALL, "trainer.devices=4", folder=tmp_path / "run")
    assert list(tmp_path.iterdir()) == []

    for name, value in {"TORCHELASTIC_RUN_ID": "a", "WORLD_SIZE": "4", "RANK": "0"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("LOCAL_RANK", "0")
    monkeypatch.setenv("GROUP_RANK", "0")
    options = {"enable_progress_bar": False, "strategy": "auto", "num_nodes": 1}
    assert make_trainer(options, Hardware("cpu", 4, "32-true")).world_size == 4


@pytest.mark.parametrize("when", ["starting", "training"])
def test_a_dead_rank_ends_the_job_with_its_reason(start, tmp_path, when):
    options = ["trainer.devices=2", "trainer.max_epochs=999", "callbacks.patience=999"]
    job = start([*TRAIN, *SMALL, "logger=none", *options, f"hydra.run.dir={tmp_path}"])
    wait_for(tmp_path / ("config.yaml" if when == "starting" else "checkpoints/last.ckpt"), job)
    ranks = []
    while len(ranks) < 2:
        ranks = [each for each in job.children() if "spawn_main" in str(each.cmdline())]
    max(ranks, key=lambda each: each.environ()["RANK"]).kill()
    printed = job.communicate(timeout=60)[0]
    assert job.returncode == 1
    assert "Error: The process of rank 1 was killed by SIGKILL" in printed
    assert not any(each.is_running() for each in ranks)


def test_sigterm_stops_every_rank_at_a_checkpoint(start, tmp_path):
    options = ["trainer.devices=2", "trainer.max_epochs=999", "callbacks.patience=999"]
    job = start([*TRAIN, *SMALL, "logger=none", *options, f"hydra.run.dir={tmp_path}"])
    wait_for(tmp_path / "checkpoints" / "last.ckpt", job)
    job.terminate()
    printed = job.communicate(timeout=60)[0]
    assert (job.returncode, printed.count("resume="), "Traceback" in printed) == (143, 1, False)


@pytest.fixture
def nodes():
    """Two network namespaces joined by a cable, as the start of a command for each."""
    names = [f"tse{os.getpid()}-{number}" for number in range(2)]
    with ExitStack() as stack:
        for name in names:
            if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", name]).returncode:
                pytest.skip("network namespaces can't be made")
            stack.callback(run, ["ip", "netns", "delete", name])
        run(f"ip -n {names[0]} link add wire type veth peer wire netns {names[1]}".split())
        for number, name in enumerate(names):
            run(f"ip -n {name} address add 10.0.0.{number + 1}/24 dev wire".split())
            for link in ("lo", "wire"):
                run(f"ip -n {name} link set {link} up".split())
        shared = "MASTER_ADDR=10.0.0.1 MASTER_PORT=29500 GLOO_SOCKET_IFNAME=wire"
        yield [
            f"ip netns exec {name} env {shared} NODE_RANK={n}".split()
            for n, name in enumerate(names)
        ]


def test_two_nodes_train_one_model_and_score_every_row_once(train, nodes, start, tmp_path):
    # Both nodes score rows. Their labels are wrong, so the last epoch isn't the best.
    table = sample().sample(1100, replace=True, random_state=0)
    table = table.assign(textID=range(1100), text=table.text + [f" zz{n}" for n in range(1100)])
    table.assign(sentiment=table.sentiment.map(WRONG)).to_csv(tmp_path / "val.csv", index=False)
    data = [f"data.val={tmp_path / 'val.csv'}"]
    options = [
        "trainer.num_nodes=2",
        "trainer.max_epochs=4",
        "optimizer.lr=0.02",
        "callbacks.monitor=val/accuracy",
    ]
    jobs = [
        start(
            [
                *node,
                *TRAIN,
                *SMALL,
                *data,
                *options,
                "logger=none",
                f"hydra.run.dir={tmp_path / name}",
            ]
        )
        for node, name in zip(nodes, ("first", "second"), strict=True)
    ]
    for job in jobs:
        printed = job.communicate(timeout=300)[0]
        assert job.returncode == 0, printed

    folder = tmp_path / "first"
    assert not (tmp_path / "second").exists()
    assert metrics_of(folder)["steps"] == 4 * 6  # 750 rows, 64 a step on each node
    best = torch.load(folder / "checkpoints" / "best.ckpt", weights_only=True)
    assert best["global_step"] < 4 * 6
    alone = train(f"init={folder}", *data, "trainer.max_epochs=0")
    assert len(read_csv(folder / "predictions.csv")) == 1100
    assert (folder / "predictions.csv").read_bytes() == (alone / "predictions.csv").read_bytes()


WRONG = {"negative": "neutral", "neutral": "positive", "positive": "negative"}
