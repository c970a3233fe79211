import pytest
import torch

from tests.helpers import SMALL, metrics_of
from tse.errors import InputError
from tse.training.hardware import Hardware
from tse.training.trainer import make_trainer

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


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


@needs_gpu
@pytest.mark.parametrize("precision", ["auto", "16-mixed"])
@pytest.mark.parametrize("model", ["bilstm_crf", "bilstm_classifier", "roberta_span"])
def test_trains_on_a_gpu_and_scores_alike_on_the_cpu(train, backbone, model, precision):
    sizes = [f"model.backbone={backbone}"] if model == "roberta_span" else SMALL
    folder = train(f"model={model}", *sizes, "trainer.gpus=1", f"trainer.precision={precision}")
    on_gpu = metrics_of(folder)
    on_cpu = metrics_of(train(f"model={model}", f"init={folder}", "trainer.max_epochs=0"))
    assert on_gpu["device"] == torch.cuda.get_device_name()
    assert on_gpu["precision"].endswith("16-mixed")
    assert on_gpu["val/accuracy"] == pytest.approx(on_cpu["val/accuracy"], abs=0.02)


def test_slurm_must_start_a_task_per_device(monkeypatch):
    monkeypatch.setenv("SLURM_NTASKS", "1")
    options = {"enable_progress_bar": False, "strategy": "auto", "num_nodes": 1}
    with pytest.raises(InputError, match="tasks_per_node to 4"):
        make_trainer(options, Hardware("cpu", 4, "32-true"), [], None)
