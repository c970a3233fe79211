import pytest
import torch

from tse.errors import InputError
from tse.training.devices.graphs import uses_graphs
from tse.training.devices.hardware import Hardware
from tse.training.trainer import make_trainer


@pytest.mark.parametrize(
    ("present", "bf16", "asked", "expected"),
    [
        (0, False, 1, Hardware("cpu", 1, "32-true")),
        (4, True, 0, Hardware("cpu", 1, "32-true")),
        (4, True, 2, Hardware("cuda", 2, "bf16-mixed")),
        (1, False, 8, Hardware("cuda", 1, "16-mixed")),
    ],
)
def test_choice(monkeypatch, present, bf16, asked, expected):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: present)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: bf16)
    options = {"accelerator": "auto", "devices": None, "precision": "auto", "cpu_bf16": False}
    assert Hardware.choose(gpus=asked, **options) == expected


def test_insisting_on_a_missing_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    with pytest.raises(InputError, match="finds no GPU"):
        Hardware.choose(gpus=1, accelerator="gpu", devices=None, precision="auto", cpu_bf16=False)


def test_graphs_need_one_gpu_and_no_loss_scaling():
    options = {"cuda_graphs": True, "num_nodes": 1}
    assert uses_graphs(options, Hardware("cuda", 1, "bf16-mixed"))
    assert not uses_graphs(options, Hardware("cpu", 2, "32-true"))
    for hardware in (Hardware("cuda", 2, "bf16-mixed"), Hardware("cuda", 1, "16-mixed")):
        with pytest.raises(InputError, match="needs a single GPU"):
            uses_graphs(options, hardware)


def test_slurm_must_start_a_task_per_device(monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "1")
    options = {"enable_progress_bar": False, "strategy": "auto", "num_nodes": 1}
    with pytest.raises(InputError, match="tasks_per_node to 4"):
        make_trainer(options, Hardware("cpu", 4, "32-true"), [], None)
