"""What can be asked of a finished run: to learn new facts, or to fill the older cells of its matrix."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..data.user.addition import Addition
from ..data.user.options import Options
from ..errors import ChronopathError
from .library import save_config
from .run import ACTIVE, Run

if TYPE_CHECKING:
    from ..data.user.log import Source


def prepare_update(run: Run, source: "Source", options: Options | None = None) -> Addition:
    """What `source` would add to the run, with its report. Nothing is written."""
    from ..data.user.merging import read_addition  # loads pandas and pyarrow

    if run.status() in ACTIVE:
        raise ChronopathError(f"Run {run.name} is already training. Wait for it, or stop it.")
    _require_learned(run)
    addition = read_addition(run.dataset, source, options, run.config.split_seed)
    if run.update_file.exists() and len(addition.facts):
        addition.report["notes"].append("This takes the place of an earlier update that did not finish.")
    return addition


def update_outcome(run: Run, addition: Addition) -> dict[str, Any]:
    """The addition's report, with the `snapshot` it became and the model's score on it `before`, or None for both."""
    if len(addition.facts) and addition.snapshot < run.learned():
        return dict(run.summary(addition.snapshot)["update"])
    return addition.report | {"snapshot": None, "before": None}


@dataclass(frozen=True)
class Order:
    """Work beyond the run's own snapshots. It is put in the run's folder, so it survives a killed worker."""

    addition: Addition | None = None
    fill: bool = False  # score the older cells that updates leave empty
    device: str | None = None  # from now on

    def place(self, run: Run) -> None:
        """Only while no worker can start."""
        if self.addition or self.fill:
            _require_learned(run)
        if self.addition and self.addition.snapshot != run.learned():
            raise ChronopathError(f"Run {run.name} has been updated since this file was read. Add the file again.")
        if self.device:
            from ..models.device import resolve_device  # loads torch

            run.config.device = str(resolve_device(self.device))
            save_config(run, run.config)
        if self.addition and len(self.addition.facts):
            self.addition.save(run.update_file)
        if self.fill:
            run.fill_file.touch()


def _require_learned(run: Run) -> None:
    if run.config.entry.static:
        raise ChronopathError(f"Run {run.name} is on a static graph, which has no next snapshot. Train a new run.")
    if run.learned() < run.dataset.snapshots:
        raise ChronopathError(f"Run {run.name} has not learned all its snapshots yet. Resume it first.")
