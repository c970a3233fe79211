"""Choosing devices and precision."""

import re
from dataclasses import dataclass
from typing import Self

import torch

from tse.errors import InputError

_PRECISIONS = {None: "32-true", torch.bfloat16: "bf16-mixed", torch.float16: "16-mixed"}


@dataclass(frozen=True)
class Hardware:
    accelerator: str  # "cpu" or "cuda"
    devices: int  # on each node
    precision: str

    @classmethod
    def choose(
        cls, *, gpus: int, accelerator: str, devices: int | None, precision: str, cpu_bf16: bool
    ) -> Self:
        """The arguments are the `trainer.*` keys, and whether the network gains from CPU bf16."""
        if accelerator not in ("auto", "cpu", "gpu", "cuda"):
            raise InputError(f"trainer.accelerator={accelerator} must be auto, cpu or gpu.")
        if not isinstance(gpus, int) or gpus < 0 or not isinstance(devices, int | None):
            raise InputError("trainer.gpus and trainer.devices are counts, such as 2.")
        insists, present = accelerator in ("gpu", "cuda"), usable_gpus()
        if insists and not present:
            raise InputError(f"trainer.accelerator={accelerator}, but {no_gpu_reason()}.")
        on_gpu = insists or (accelerator == "auto" and gpus > 0 and present > 0)
        kind, count = ("cuda", min(max(gpus, 1), present)) if on_gpu else ("cpu", 1)
        if precision == "auto":
            precision = _PRECISIONS[mixed_precision_type(kind, cpu_bf16)]
        return cls(kind, devices or count, str(precision))

    @property
    def device_name(self) -> str:
        name = torch.cuda.get_device_name() if self.accelerator == "cuda" else "cpu"
        return name if self.devices == 1 else f"{self.devices} x {name}"


def usable_gpus() -> int:
    """`torch.cuda.device_count` also counts those that the driver or this torch can't run."""
    return torch.cuda.device_count() if torch.cuda.is_available() and _has_kernels() else 0


def no_gpu_reason() -> str:
    """Why `usable_gpus` is 0, as part of a sentence."""
    if not torch.backends.cuda.is_built():
        return "this build of torch has no CUDA"
    if not torch.cuda.device_count():
        return "torch finds no GPU"
    if not torch.cuda.is_available():
        return f"the GPU's driver can't run this torch's CUDA {torch.version.cuda}"
    return f"this build of torch has no kernels for the {torch.cuda.get_device_name()}"


def _has_kernels() -> bool:
    """Builds of torch drop old GPUs, such as the P100, and still call them available."""
    built_for = [int(each) for each in re.findall(r"sm_(\d+)", str(torch.cuda.get_arch_list()))]
    major, minor = torch.cuda.get_device_capability()
    return 10 * major + minor >= min(built_for, default=0)


def mixed_precision_type(accelerator: str, cpu_bf16: bool) -> torch.dtype | None:
    """The type for matrix products, or None for fp32. Emulated bf16 is slower than either."""
    if accelerator == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    # The public `torch.cpu.get_capabilities` is newer than our lowest torch.
    return torch.bfloat16 if cpu_bf16 and torch.cpu._is_avx512_bf16_supported() else None
