"""PyTorch's devices. ROCm's GPUs go by the name cuda too."""
from __future__ import annotations

import os
from typing import Sequence

import torch

import checking


def granted(gpus: int) -> list[torch.device]:
    """Fails unless PyTorch sees exactly so many GPUs. For none, it gives the CPU."""
    # In 2.4 and 2.5, device_count() asks amdsmi, which ignores ROCR_VISIBLE_DEVICES. This asks HIP.
    seen = torch._C._cuda_getDeviceCount() if torch.cuda.is_available() else 0
    checking.require_gpus(f"PyTorch {torch.__version__}", seen, gpus, torch.backends.cuda.is_built())
    return [torch.device("cuda", index) for index in range(gpus)] or [torch.device("cpu")]


def correct_count(gpus: int) -> None:
    """Where device_count() is wrong, makes it right for child processes, with a list that hides nothing."""
    if torch.cuda.device_count() != gpus:
        os.environ["HIP_VISIBLE_DEVICES"] = ",".join(map(str, range(gpus)))


def model_of(device: torch.device) -> str:
    return str(torch.cuda.get_device_name(device)) if device.type == "cuda" else "CPU"


def wait_for(devices: Sequence[torch.device]) -> None:
    for device in devices:
        if device.type == "cuda":
            torch.cuda.synchronize(device)
