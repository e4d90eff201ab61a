"""What a run's event log says so far."""

from collections.abc import Sequence

import pandas as pd

from ..evaluation.metrics import Transfer
from ..runs.events import Event
from ..runs.results import as_transfer
from ..runs.run import Run
from .words import counted


def curves_table(events: Sequence[Event]) -> pd.DataFrame:
    """One row an epoch: `snapshot` (from 1), `position`, `valid_mrr` and the model's own figures."""
    epochs = [event | {"snapshot": event["snapshot"] + 1} for event in events if event["kind"] == "epoch"]
    table = pd.DataFrame(epochs) if epochs else pd.DataFrame(columns=["snapshot", "position", "valid_mrr"])
    return table.drop(columns=["kind", "time"], errors="ignore")


def model_figures(curves: pd.DataFrame) -> list[str]:
    """What the model reports besides, the reward first."""
    own = [column for column in curves.columns if column not in ("snapshot", "position", "valid_mrr")]
    return sorted(own, key=lambda column: column != "reward")


def transfer_so_far(run: Run, events: Sequence[Event]) -> Transfer:
    """The stored cells, and those of the snapshot in hand, which an update adds to the data's own."""
    learned = run.learned()
    stored = [cell for snapshot in range(learned) for cell in run.summary(snapshot)["cells"]]
    fresh = [event for event in events if event["kind"] == "cell" and event.get("snapshot", -1) >= learned]
    return as_transfer(stored + fresh, run.dataset.snapshots + run.update_file.exists())


def latest(events: Sequence[Event], kind: str) -> Event:
    """Empty if there is none."""
    return next((event for event in reversed(events) if event["kind"] == kind), {})


def time_words(seconds: float) -> str:
    if seconds < 90:
        return counted(max(round(seconds), 1), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:.1f} hours"
