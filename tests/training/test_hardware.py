import pytest
import torch

from tse.errors import InputError
from tse.training.devices.hardware import Hardware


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
