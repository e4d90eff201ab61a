"""A run's outlooks. Each lies in the folder of the snapshot that ends its facts, so an undo takes it back too."""

import torch

from ...runs.reporter import Reporter
from ...runs.run import Run
from .fitted import Fitted
from .fitting import FitProgress, fit
from .outlook import FollowUp, follow_up


def current(run: Run, horizon: int) -> Fitted | None:
    """None if it has yet to be fitted."""
    file = run.outlook_file(run.learned() - 1, horizon)
    return Fitted.load(file) if file.exists() else None


def last_outlook(run: Run, horizon: int) -> FollowUp | None:
    """How the outlook that stood when the latest update came has fared, if there was one."""
    file = run.outlook_file(run.learned() - 2, horizon)
    return follow_up(earlier, run.dataset) if file.exists() and (earlier := Fitted.load(file)).can_forecast else None


def fit_and_keep(run: Run, horizon: int, device: torch.device, reporter: Reporter) -> None:
    dataset, latest = run.dataset, run.learned() - 1
    assert dataset.clock
    length = dataset.clock.duration(horizon)

    def tell(progress: FitProgress) -> None:
        reporter.progress(f"The outlook for {length}: {progress.stage}", progress.done, None)

    reporter.log("outlook", words=f"Fitting and backtesting the outlook for {length}.")
    fit(dataset, horizon, run.config.seed, device, tell).save(run.outlook_file(latest, horizon))
    for snapshot in range(latest - 1):  # only the one before is looked at again
        run.outlook_file(snapshot, horizon).unlink(missing_ok=True)
