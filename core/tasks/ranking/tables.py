"""A ranking run's curves, matrix and breakdowns as tables."""

from collections.abc import Sequence

import pandas as pd

from ...data.splits import Protocol
from ...runs.events import Event
from .breakdown import Part
from .metrics import Transfer

TWO_RECURRENCIES = (
    "The baseline is recurrency at its default settings, scored once on each test set. A recurrency run has its own "
    "settings, and sits the older tests again with what it has learned since, so the two can differ."
)


def curves_table(events: Sequence[Event]) -> pd.DataFrame:
    """One row an epoch: `snapshot` (from 1), `position`, `valid_mrr` and the model's own figures."""
    epochs = [event | {"snapshot": event["snapshot"] + 1} for event in events if event["kind"] == "epoch"]
    table = pd.DataFrame(epochs) if epochs else pd.DataFrame(columns=["snapshot", "position", "valid_mrr"])
    return table.drop(columns=["kind", "time", "words"], errors="ignore")


def model_figures(curves: pd.DataFrame) -> list[str]:
    """What the model reports besides, the reward first."""
    own = [column for column in curves.columns if column not in ("snapshot", "position", "valid_mrr")]
    return sorted(own, key=lambda column: column != "reward")


def breakdown_table(rows: Sequence[Part], kind: str, baseline: str) -> pd.DataFrame:
    """One part of `breakdown`: novelty, relation or direction. `baseline` names that column."""
    return pd.DataFrame(
        {
            kind: f"asking for the {row.name}" if kind == "direction" else row.name,
            "queries": row.queries,
            "mrr": row.mrr,
            "interval_low": row.interval[0],
            "interval_high": row.interval[1],
            baseline: row.recurrency,
            "hits1": row.hits1,
            "hits10": row.hits10,
        }
        for row in rows
    )


def cell_kind(trained: int, tested: int, protocol: str) -> str:
    if tested < trained:
        return "retrospective" if protocol == "forecast" else "learned earlier"
    return "just learned" if tested == trained else "not yet learned"


def matrix_table(matrix: Sequence[Sequence[float | None]], protocol: str) -> pd.DataFrame:
    rows = [
        (trained + 1, tested + 1, mrr, cell_kind(trained, tested, protocol))
        for trained, row in enumerate(matrix)
        for tested, mrr in enumerate(row)
        if mrr is not None
    ]
    return pd.DataFrame(rows, columns=["after snapshot", "tested on", "mrr", "kind"])


def gaps_words(transfer: Transfer, protocol: Protocol) -> str:
    """What the figures of an updated run leave out, if anything."""
    sentences = []
    if missing := transfer.missing():
        left_out = ", and the Test MRR leaves out the models with gaps" * (protocol == "completion")
        unknown = "BWT is unknown" if transfer.bwt() is None else "BWT has gaps"
        empty = f"{len(missing):,} empty cell{'s' * (len(missing) > 1)}"
        sentences.append(f"Updates skip the older test sets. With {empty} in the matrix, {unknown}{left_out}.")
    if untested := sorted(set(range(transfer.snapshots)) - set(transfer.tested)):
        which = f"Snapshot {untested[0] + 1} was" if len(untested) == 1 else f"{len(untested):,} snapshots were"
        sentences.append(f"{which} too short to hold out a test set, so no test MRR or FWT is measured there.")
    return " ".join(sentences)
