"""What can be asked of a finished run: to learn new facts, to take them back, to fill its matrix, or an outlook."""

import shutil
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from ..data.addition import Addition
from ..data.importing.options import Options
from ..data.reading import UpdateReport
from ..errors import ChronopathError
from ..failures import explained
from ..runs.events import append_event
from ..runs.library import save_config
from ..runs.run import ACTIVE, Run
from ..storage import move, write_atomically

if TYPE_CHECKING:
    from ..data.importing.log import Source


def prepare_update(run: Run, source: "Source", options: Options | None = None) -> Addition:
    """What `source` would add to the run, with its report. Nothing is written."""
    from ..data.importing.merging import read_addition  # loads pandas and pyarrow

    if run.status() in ACTIVE:
        raise ChronopathError(f"Run {run.name} is already training. Wait for it, or stop it.")
    _require_learned(run)
    _require_none_pending(run)
    return read_addition(run.dataset, source, options, run.config.split_seed)


def update_outcome(run: Run, addition: Addition) -> UpdateReport:
    """The addition's report, with the `snapshot` it became and the model's score on it `before`, or None for both."""
    if len(addition.facts) and addition.snapshot < run.learned():
        return cast(UpdateReport, run.summary(addition.snapshot)["update"])
    return addition.report | {"snapshot": None, "before": None}


@dataclass(frozen=True)
class Order:
    """Work beyond the run's own snapshots. It is put in the run's folder, so it survives a killed worker."""

    addition: Addition | None = None
    fill: bool = False  # score the older cells that updates leave empty
    device: str | None = None  # from now on
    outlook: int | None = None  # a horizon to fit

    def place(self, run: Run) -> None:
        """Only while no worker can start."""
        if self.addition or self.fill or self.outlook:
            _require_learned(run)
        if self.addition:
            _require_none_pending(run)
            if self.addition.basis != run.dataset.fingerprint():
                raise ChronopathError(f"Run {run.name} has been updated since this file was read. Add the file again.")
        if self.device:
            from ..models.device import resolve_device  # loads torch

            resolve_device(self.device)
            run.config.device = self.device
            save_config(run, run.config)
        if self.outlook:
            write_atomically(run.horizon_file, str(self.outlook).encode())
        with explained("Nothing was added", "add them again"):
            if self.fill:
                run.fill_file.touch()
            if self.addition and len(self.addition.facts):
                self.addition.save(run.update_file)


def take_back(run: Run) -> Addition:
    """Discard the pending update, or else the latest learned one, and return it. Only while no worker can start."""
    _require_learned(run)
    addition = run.pending()
    if not addition and not run.additions():
        raise ChronopathError(f"Run {run.name} has no update to undo. It holds the facts that it was trained on.")
    addition = addition or Addition.load(run.additions()[-1])
    for order in (run.fill_file, run.update_file):
        order.unlink(missing_ok=True)
    shutil.rmtree(run.draft_folder, ignore_errors=True)
    if addition.snapshot < run.learned():
        shutil.rmtree(move(run.snapshot_folder(addition.snapshot), run.draft_folder), ignore_errors=True)
    append_event(run.events_file, {"kind": "undone", "time": time.time(), "learned": run.learned()})
    run.config_file.touch()  # the next update will have this one's number, and readers must not take it for the same
    return addition


def _require_none_pending(run: Run) -> None:
    if addition := run.pending():
        raise ChronopathError(
            f"Run {run.name} has not yet learned {addition.report['source']}. Resume it first, or undo that update."
        )


def _require_learned(run: Run) -> None:
    if run.config.entry.task != "ranking":
        raise ChronopathError(f"Run {run.name} is a path finder's, which takes no new facts. Train a new run.")
    if run.learned() < run.dataset.snapshots:
        raise ChronopathError(f"Run {run.name} has not learned all its snapshots yet. Resume it first.")
