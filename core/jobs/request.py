"""A request to train, checked and resolved before anything is written."""

import platform
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version

from ..data.dataset import Dataset
from ..data.splits import Protocol
from ..errors import ChronopathError
from ..models.registry import find_model
from ..runs.config import RunConfig
from ..tasks.registry import TASKS


def default_model(dataset: Dataset) -> str:
    if dataset.clock is None:
        return "tmapath"
    return "pathsum" if dataset.protocol == "forecast" else "walker"


def configure(
    dataset: Dataset,
    model: str | None = None,
    *,
    protocol: Protocol | None = None,
    preset: str = "default",
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    split_seed: int = 0,
    device: str = "auto",
) -> tuple[RunConfig, Dataset]:
    """Returns it resolved, and the data split as it asks."""
    if protocol not in (None, "completion", "forecast"):
        raise ChronopathError(f"There is no protocol {protocol!r}. Choose completion or forecast.")
    if not all(0 <= number < 2**32 for number in (seed, split_seed)):
        raise ChronopathError("A seed must be a whole number from 0 to 4,294,967,295.")
    if dataset.clock is None and protocol == "forecast":
        raise ChronopathError(f"{dataset.name} has no dates, so there is nothing to forecast. Leave the protocol out.")
    dataset = dataset.under(protocol, split_seed)
    if split_seed and len(dataset.negatives):
        dataset = replace(dataset, negatives=dataset.negatives[:0])  # they belong to the published test pairs
    entry = find_model(model or default_model(dataset))
    if not entry.suits(dataset):
        needs = "a static graph" if dataset.clock else "dated facts"
        raise ChronopathError(f"{entry.name} needs {needs}. For {dataset.name}, try {default_model(dataset)}.")
    resolved = entry.settings.resolve(preset, settings or {}, {"window": dataset.window})
    if not entry.installed:
        raise ChronopathError(f"{entry.name} needs an extra. Install it with: pip install {entry.extra}")
    TASKS[entry.task].check(dataset, resolved)
    if device not in ("auto", "cpu"):
        from ..models.device import resolve_device  # loads torch, which the other two names can do without

        resolve_device(device)
    config = RunConfig(
        data=dataset.name,
        data_hash=dataset.fingerprint(),
        protocol=dataset.protocol,
        split_seed=split_seed,
        model=entry.name,
        preset=preset,
        settings=resolved.model_dump(mode="json"),
        seed=seed,
        device=device,
        created=datetime.now(UTC),
        versions={"python": platform.python_version()} | {n: version(n) for n in ("torch", "numpy", "numba")},
    )
    return config, dataset
