"""What a run's event log says so far."""

from collections.abc import Sequence

import pandas as pd

from ..data.splits import Protocol
from ..runs.events import Event
from ..runs.run import Run
from ..tasks.ranking.metrics import Transfer
from ..tasks.ranking.results import as_transfer, results, stored_transfer
from .words import counted

TWO_RECURRENCIES = (
    "The baseline is recurrency at its default settings, scored once on each test set. A recurrency run has its own "
    "settings, and sits the older tests again with what it has learned since, so the two can differ."
)


def curves_table(events: Sequence[Event]) -> pd.DataFrame:
    """One row an epoch: `snapshot` (from 1), `position`, `valid_mrr` and the model's own figures."""
    epochs = [event | {"snapshot": event["snapshot"] + 1} for event in events if event["kind"] == "epoch"]
    table = pd.DataFrame(epochs) if epochs else pd.DataFrame(columns=["snapshot", "position", "valid_mrr"])
    return table.drop(columns=["kind", "time"], errors="ignore")


def model_figures(curves: pd.DataFrame) -> list[str]:
    """What the model reports besides, the reward first."""
    own = [column for column in curves.columns if column not in ("snapshot", "position", "valid_mrr")]
    return sorted(own, key=lambda column: column != "reward")


def transfer_table(run: Run) -> pd.DataFrame:
    """One row a snapshot: the `mrr` on its test set, `recurrency`'s, and the `fwt` and `bwt` up to it."""
    table = pd.DataFrame(results(run)["by_snapshot"], dtype=float)
    table.insert(0, "snapshot", table.index + 1)
    return table


def planned_snapshots(run: Run) -> int:
    """An update that waits to be learned adds one to the data's own."""
    return run.dataset.snapshots + run.update_file.exists()


def matrix_so_far(run: Run, events: Sequence[Event]) -> list[list[float | None]]:
    """The stored cells, and while a worker is at it those of the snapshot in hand, which a stop would discard."""
    stored = stored_transfer(run)
    fresh = [event for event in events if event["kind"] == "cell" and event.get("snapshot", -1) >= stored.snapshots]
    cells = as_transfer(fresh, 0).cells if run.status() == "running" else {}
    return Transfer(stored.cells | cells, planned_snapshots(run)).matrix()


def gaps_words(transfer: Transfer, protocol: Protocol) -> str:
    """What the figures of an updated run leave out, if anything."""
    sentences = []
    if missing := transfer.missing():
        left_out = ", and the Test MRR leaves out the models with gaps" * (protocol == "completion")
        unknown = "BWT is unknown" if transfer.bwt() is None else "BWT has gaps"
        empty = counted(len(missing), "empty cell")
        sentences.append(f"Updates skip the older test sets. With {empty} in the matrix, {unknown}{left_out}.")
    if untested := sorted(set(range(transfer.snapshots)) - set(transfer.tested)):
        which = f"Snapshot {untested[0] + 1} was" if len(untested) == 1 else f"{len(untested):,} snapshots were"
        sentences.append(f"{which} too short to hold out a test set, so no test MRR or FWT is measured there.")
    return " ".join(sentences)


def latest(events: Sequence[Event], kind: str) -> Event:
    """Empty if there is none."""
    return next((event for event in reversed(events) if event["kind"] == kind), {})


def time_words(seconds: float) -> str:
    if seconds < 90:
        return counted(max(round(seconds), 1), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:.1f} hours"
