"""Choosing where tensors live."""

import warnings
from typing import NamedTuple

import torch

from ..errors import ChronopathError


class Choice(NamedTuple):
    device: torch.device
    note: str = ""  # why a GPU was passed over


def resolve_device(name: str) -> Choice:
    """`auto` takes the first GPU that works. A named device that does not is an error, never a silent fallback."""
    gpus = [f"cuda:{number}" for number in range(torch.cuda.device_count())] if name != "cpu" else []
    if name == "auto":
        for gpu in gpus:
            if not fault_of(gpu):
                return Choice(torch.device(gpu))
        return Choice(torch.device("cpu"), f"Training on the CPU. {fault_of(gpus[0])}" if gpus else "")
    if (exact := "cuda:0" if name == "cuda" else name) not in ("cpu", *gpus):
        raise ChronopathError(f"There is no device {name!r} here. Choose from: {', '.join(['auto', 'cpu', *gpus])}.")
    if gpus and (fault := fault_of(exact)):
        raise ChronopathError(f"{fault} Use --device cpu, or install a torch that suits this GPU and its driver.")
    return Choice(torch.device(exact))


def fault_of(gpu: str) -> str | None:
    """torch also counts GPUs that it cannot use, as with an old driver or an old card. One operation tells."""
    try:
        with warnings.catch_warnings(action="ignore"):
            (torch.ones(1, device=gpu) + 1).item()
    except (RuntimeError, AssertionError) as error:
        return f"This torch cannot use the GPU {gpu}: {str(error).strip().partition(chr(10))[0].rstrip('.')}."
    return None
