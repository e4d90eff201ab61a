"""A request to train, checked and resolved before anything is written."""

import platform
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version

from ..data.dataset import Dataset
from ..data.splits import Protocol
from ..errors import ChronopathError
from ..models.registry import Entry, find_model, models_for
from ..runs.config import RunConfig
from ..tasks.registry import TASKS


def default_model(dataset: Dataset) -> str:
    return "walker" if dataset.clock and dataset.protocol == "completion" else "pathsum"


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
    entry = find_model(model or default_model(dataset), bool(dataset.clock))
    if not entry.suits(dataset):
        needs = "a graph without dates" if dataset.clock else "dated facts"
        raise ChronopathError(f"{entry.name} needs {needs}. For {dataset.name}, try {default_model(dataset)}.")
    if not entry.dated and entry.task == "ranking":
        _refuse_a_finders_settings(entry, dataset, preset, settings or {})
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
        dated=entry.dated,
        preset=preset,
        settings=resolved.model_dump(mode="json"),
        seed=seed,
        device=device,
        created=datetime.now(UTC),
        versions={"python": platform.python_version()} | {n: version(n) for n in ("torch", "numpy", "numba")},
    )
    return config, dataset


def _refuse_a_finders_settings(entry: Entry, dataset: Dataset, preset: str, changes: Mapping[str, object]) -> None:
    """A path finder used to be the default for data without dates, so a script may give its settings alone."""

    def offered(model: Entry) -> set[str]:
        typed = model.settings
        return {*(f"preset {name!r}" for name in typed.presets), *(f"setting {key!r}" for key in typed.model_fields)}

    lacking = {f"preset {preset!r}", *(f"setting {key!r}" for key in changes)} - offered(entry)
    for finder in models_for(dataset):
        if theirs := lacking & offered(finder):
            raise ChronopathError(
                f"{entry.name}, the default for data without dates, has no {min(theirs)}. "
                f"That is a path finder's: add --model {finder.name}."
            )
