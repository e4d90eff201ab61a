"""From a sweep file to run folders."""

import hashlib
import shutil
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...data.dataset import Dataset
from ...data.library import is_known, open_dataset
from ...data.splits import Protocol
from ...errors import ChronopathError
from ...runs.config import RunConfig
from ...runs.library import create_run
from ...runs.run import Run
from ...storage import move, safe_name, user_path
from ..request import configure


class Grid(BaseModel):
    """Every combination of its lists. A setting may be one value or a list of them."""

    model_config = ConfigDict(extra="forbid")

    data: list[str] = Field(min_length=1)
    models: list[str] = Field(min_length=1)
    seeds: list[int] = Field([0], min_length=1)
    protocol: Protocol | None = None
    preset: str = "default"
    settings: dict[str, object] = {}

    def variants(self) -> Iterator[dict[str, object]]:
        choices = (value if isinstance(value, list) else [value] for value in self.settings.values())
        return (dict(zip(self.settings, chosen, strict=True)) for chosen in product(*choices))


class SweepFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    grid: list[Grid] = Field(min_length=1)


@dataclass(frozen=True)
class Job:
    label: str  # the model and whatever was changed in it
    config: RunConfig
    dataset: Dataset
    run: Run

    def prepare(self) -> None:
        """Make the run's folder, whole or not at all, unless an earlier sweep has."""
        if not self.run.folder.exists():
            draft = self.run.folder.parent / ".drafts" / self.run.name
            shutil.rmtree(draft, ignore_errors=True)
            move(create_run(self.config, self.dataset, draft).folder, self.run.folder)


def plan(path: Path, folder: Path, most_seeds: int | None = None, device: str = "auto") -> list[Job]:
    """Check the whole file before anything is written.

    A run is named after all that decides its result, so sweeps share runs and never take a stale one.
    """

    @cache
    def opened(data: str, protocol: Protocol | None) -> Dataset:
        return open_dataset(data if is_known(data) else path.parent / user_path(data)).under(protocol)

    jobs: dict[Path, Job] = {}
    for grid in _read(path).grid:
        for data, model, changes, seed in product(grid.data, grid.models, grid.variants(), grid.seeds[:most_seeds]):
            config, dataset = configure(
                opened(data, grid.protocol), model, preset=grid.preset, settings=changes, seed=seed
            )
            config.device = device  # checked by the worker, which may be on another machine
            label = recipe_words(model + f" {grid.preset}" * (grid.preset != "default"), changes)
            run = Run(folder / name_in_sweep(config))
            jobs.setdefault(run.folder, Job(label, config, dataset, run))
    return list(jobs.values())


def recipe_words(model: str, settings: dict[str, object]) -> str:
    """As --set would take them."""
    values = (str(value).lower() if isinstance(value, bool) else value for value in settings.values())
    return " ".join([model, *map("{}={}".format, settings, values)])


def name_in_sweep(config: RunConfig) -> str:
    deciding = config.model_dump_json(include={"data_hash", "protocol", "model", "settings"})
    data = safe_name(config.data)
    return f"{data}-{config.model}-{hashlib.sha256(deciding.encode()).hexdigest()[:8]}-seed{config.seed}"


def _read(path: Path) -> SweepFile:
    try:
        return SweepFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        problem = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"])
        raise ChronopathError(f"{path}: {place}: {problem['msg']}.") from None
    except ValueError as error:
        raise ChronopathError(f"{path} is not a TOML file: {error}.") from None
