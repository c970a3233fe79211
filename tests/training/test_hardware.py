import pytest
import torch

from tse.errors import InputError
from tse.training.devices.graphs import uses_graphs
from tse.training.devices.hardware import Hardware
from tse.training.trainer import make_trainer


@pytest.fixture
def gpus(monkeypatch):
    """Make torch report these GPUs, as a build for sm_75 and later would."""

    def gpus(count, *, bf16=True, driver=True, capability=(9, 0)):
        facts = {
            "device_count": count,
            "is_available": count and driver,
            "is_bf16_supported": bf16,
            "get_device_capability": capability,
            "get_device_name": "P100",
            "get_arch_list": ["sm_75", "sm_90a", "sm_120", "compute_120"],
        }
        for name, fact in facts.items():
            monkeypatch.setattr(torch.cuda, name, lambda *_, fact=fact, **__: fact)
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)

    return gpus


@pytest.mark.parametrize(
    ("present", "bf16", "asked", "expected"),
    [
        (0, False, 1, Hardware("cpu", 1, "32-true")),
        (4, True, 0, Hardware("cpu", 1, "32-true")),
        (4, True, 2, Hardware("cuda", 2, "bf16-mixed")),
        (1, False, 8, Hardware("cuda", 1, "16-mixed")),
    ],
)
def test_choice(gpus, present, bf16, asked, expected):
    gpus(present, bf16=bf16)
    options = {"accelerator": "auto", "devices": None, "precision": "auto", "cpu_bf16": False}
    assert Hardware.choose(gpus=asked, **options) == expected


@pytest.mark.parametrize(
    ("facts", "reason"),
    [
        ({"count": 0}, "finds no GPU"),
        ({"count": 1, "driver": False}, "driver can't run"),
        ({"count": 1, "capability": (6, 0)}, "no kernels for the P100"),
    ],
)
def test_the_cpu_stands_in_for_an_unusable_gpu_unless_one_is_insisted_on(gpus, facts, reason):
    gpus(**facts)
    options = {"gpus": 1, "devices": None, "precision": "auto", "cpu_bf16": False}
    assert Hardware.choose(accelerator="auto", **options).accelerator == "cpu"
    with pytest.raises(InputError, match=reason):
        Hardware.choose(accelerator="gpu", **options)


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
        make_trainer(options, Hardware("cpu", 4, "32-true"))
