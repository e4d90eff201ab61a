"""What only ranking runs can be compared by."""

import numpy as np
import pandas as pd

from core.report.comparison import Comparison, Seeds, each_seed
from core.report.pictures import comparison as charts
from core.report.pictures.training import Matrix, matrix_chart, score_range, transfer_chart
from core.tasks.ranking.breakdown import Part
from core.tasks.ranking.results import RankingResults
from core.tasks.ranking.tables import breakdown_table, curves_table, matrix_table

from ..shared import url
from ..shared.components import as_table, chart, grid, table
from ..shared.opened import breakdown_of
from ..shared.text import hint, say


def gaps(comparison: Comparison) -> None:
    for group in comparison.groups:
        if words := group.results[0].gaps:
            hint(f"{group.label}: {words}")


def curves(comparison: Comparison, key: str) -> None:
    if pick := chart(charts.curves_chart(comparison), f"curves {key}"):
        url.go("train", run=comparison.groups[pick["group"]].runs[pick["run"]].name)
    hint("Click a curve to open its run.")
    as_table(f"curves-{key}", lambda: each_seed(comparison, lambda run: curves_table(run.events())))


def transfer(comparison: Comparison, key: str) -> None:
    """The paper's Figure 4, as it stood after each snapshot."""
    if (snapshots := comparison.fullest.run.learned()) == 1:
        say("These runs have learned one snapshot, and transfer needs two.")
        return
    lines = {group.label: [RankingResults(run).transfer_table() for run in group.runs] for group in comparison.groups}
    height, baseline = 280 + 10 * len(lines), comparison.fullest.baseline_name
    chart(transfer_chart(lines, snapshots, comparison.protocol, height, baseline), f"transfer {key}")
    bars = " Bars are the seeds' standard deviation." * (len(comparison.runs) > len(comparison.groups))
    hint(
        "Test MRR is on each snapshot just after learning it. FWT is the mean MRR on snapshots before learning them. "
        f"BWT is how the MRR on earlier ones has changed: below zero is forgetting.{bars}"
    )
    gaps(comparison)
    as_table(f"transfer-{key}", lambda: each_seed(comparison, lambda run: RankingResults(run).transfer_table()))


def forgetting(comparison: Comparison, key: str) -> None:
    matrices, protocol = {group.label: _mean_matrix(group) for group in comparison.groups}, comparison.protocol
    if max(map(len, matrices.values())) == 1:
        say("These runs have learned one snapshot, so there is nothing to forget.")
        return
    chart(charts.retention_chart(matrices, protocol), f"retention {key}")
    hint("A level line means that an old test set is answered as well as ever; a falling one is forgetting.")
    gaps(comparison)
    for number, (cell, label) in enumerate(zip(grid(len(matrices)), matrices, strict=False)):
        with cell:
            say(label)
            chart(matrix_chart(matrices[label], protocol, score_range(matrices.values())), f"matrix {key} {number}")
    own = {run: RankingResults(run).transfer.matrix() for run in comparison.runs}
    as_table(f"matrices-{key}", lambda: each_seed(comparison, lambda run: matrix_table(own[run], protocol)))


def novelty(comparison: Comparison, key: str) -> None:
    own = {run: breakdown_of(run).parts["novelty"] for run in comparison.runs}
    parts = {group.label: list(map(_mean_part, *map(own.__getitem__, group.runs))) for group in comparison.groups}
    baseline = comparison.fullest.baseline_name
    chart(charts.breakdown_chart(parts, comparison.protocol, baseline), f"novelty {key}")
    hint("A pair that is already linked is the easy case. The hard one is a pair that never was.")
    tables = {run: breakdown_table(rows, "novelty", baseline) for run, rows in own.items()}
    as_table(f"novelty-{key}", lambda: each_seed(comparison, tables.__getitem__))


def calibration(comparison: Comparison, key: str) -> None:
    shown = {group.runs[0].name: breakdown_of(group.runs[0]) for group in comparison.groups}
    chart(charts.calibration_chart(shown, comparison.protocol), f"calibration {key}")
    shared = " A query that lacks several answers shares a hit among them." * (
        not comparison.runs[0].config.entry.dated
    )
    hint(f"Below the dashed line, a model is surer than it should be. Of several seeds, one is shown.{shared}")
    errors = pd.DataFrame({"run": name, "calibration_error": each.calibration_error} for name, each in shown.items())
    table(errors, f"calibration error {key}")
    hint("The calibration error is the gap between stated and observed, averaged over the test queries.")
    as_table(
        f"calibration-{key}", lambda: each_seed(comparison, lambda run: pd.DataFrame(breakdown_of(run).calibration))
    )


def _mean_matrix(group: Seeds) -> Matrix:
    mean = np.array([RankingResults(run).transfer.matrix() for run in group.runs], dtype=float).mean(axis=0)
    return [[None if np.isnan(cell) else cell for cell in row] for row in mean.tolist()]


def _mean_part(*seeds: Part) -> Part:
    """The seeds answered the same queries."""
    mrr, low, high = np.mean([(each.mrr, *each.interval) for each in seeds], axis=0).tolist()
    return seeds[0]._replace(mrr=mrr, interval=(low, high))


LIFELONG = ("Transfer", "Forgetting")
VIEWS = {
    "Transfer": transfer,
    "Forgetting": forgetting,
    "Curves": curves,
    "Novelty": novelty,
    "Calibration": calibration,
}
