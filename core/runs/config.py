"""What a run was asked to do, resolved and stored as config.json."""

import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel

from ..data.dataset import Dataset
from ..data.splits import Protocol
from ..errors import ChronopathError
from ..models.registry import Entry, find_model
from ..models.settings import Settings

FORMAT_VERSION = 1


class RunConfig(BaseModel):
    format: int = FORMAT_VERSION
    data: str
    data_hash: str
    protocol: Protocol
    split_seed: int
    model: str
    preset: str
    settings: dict[str, Any]
    seed: int
    device: str
    created: datetime
    versions: dict[str, str]

    @property
    def entry(self) -> Entry:
        return find_model(self.model)

    def typed_settings(self) -> Settings:
        return self.entry.settings(**self.settings)


def default_model(dataset: Dataset) -> str:
    return "pathsum" if dataset.protocol == "forecast" else "walker"


def configure(
    dataset: Dataset,
    model: str | None = None,
    *,
    protocol: Protocol | None = None,
    preset: str = "default",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    split_seed: int = 0,
    device: str = "auto",
) -> tuple[RunConfig, Dataset]:
    """Check a request before anything is written. Returns it resolved, and the data split as it asks."""
    if protocol not in (None, "completion", "forecast"):
        raise ChronopathError(f"There is no protocol {protocol!r}. Choose completion or forecast.")
    if not all(0 <= number < 2**32 for number in (seed, split_seed)):
        raise ChronopathError("A seed must be a whole number from 0 to 4,294,967,295.")
    dataset = dataset.under(protocol, split_seed)
    entry = find_model(model or default_model(dataset))
    if entry.static != (dataset.clock is None):
        needs = "a static graph" if entry.static else "dated facts"
        raise ChronopathError(f"{entry.name} needs {needs}. For {dataset.name}, try {default_model(dataset)}.")
    resolved = entry.settings.resolve(preset, settings or {}, {"window": dataset.window})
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
