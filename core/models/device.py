"""Choosing where tensors live."""

import torch

from ..errors import ChronopathError


def resolve_device(name: str) -> torch.device:
    """`auto` takes CUDA when it is there. A device that is absent is an error, never a silent fallback."""
    present = ["cpu", *(f"cuda:{number}" for number in range(torch.cuda.device_count()))]
    if name == "auto":
        return torch.device(present[:2][-1])
    if (exact := "cuda:0" if name == "cuda" else name) not in present:
        raise ChronopathError(f"There is no device {name!r} here. Choose from: auto, {', '.join(present)}.")
    return torch.device(exact)
