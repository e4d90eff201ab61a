"""A temporal run's figures, read back from its folder."""

from dataclasses import fields
from typing import Any

import numpy as np

from ...data.splits import TEST
from ...errors import ChronopathError
from ...graph.facts import RELATION
from ...runs.run import Run
from ...storage import load_arrays
from .breakdown import DIRECTIONS, NOVELTY, by_kind, calibration, calibration_error, novelty
from .metrics import Metrics, Transfer, mrr_interval
from .ranks import Ranked

_METRICS = [field.name for field in fields(Metrics)]


def ranks_file(trained: int | None, tested: int) -> str:
    """`trained` is None for the baseline."""
    return f"ranks-{'baseline' if trained is None else trained + 1}-on-{tested + 1}.safetensors"


def load_ranks(run: Run, trained: int | None, tested: int) -> Ranked:
    """In the order of `dataset.examples(tested, TEST)`."""
    folder = run.snapshot_folder(max(trained or 0, tested))
    return Ranked(**load_arrays(folder / ranks_file(trained, tested)))


def as_transfer(cells: list[dict[str, Any]], snapshots: int) -> Transfer:
    """From the cells of summaries or of the event log."""
    return Transfer({(cell["trained"], cell["tested"]): _metrics(cell) for cell in cells}, snapshots)


def _metrics(stored: dict[str, Any]) -> Metrics:
    return Metrics(**{name: stored[name] for name in _METRICS})


def results(run: Run) -> dict[str, Any]:
    """The figures of the snapshots learned so far. It reads no facts, so it is quick."""
    try:
        return _figures(run, [run.summary(snapshot) for snapshot in range(run.learned())])
    except (KeyError, TypeError) as error:
        raise ChronopathError(f"A summary.json of run {run.name} is damaged. Restore it from a copy.") from error


def stored_transfer(run: Run) -> Transfer:
    learned = run.learned()
    return as_transfer([cell for snapshot in range(learned) for cell in run.summary(snapshot)["cells"]], learned)


def missing_cells(run: Run) -> list[tuple[int, int]]:
    """The (trained, tested) cells left of the diagonal that updates left empty."""
    return stored_transfer(run).missing()


def _figures(run: Run, summaries: list[dict[str, Any]]) -> dict[str, Any]:
    transfer = as_transfer([cell for summary in summaries for cell in summary["cells"]], len(summaries))
    # The baseline learns next to nothing, so its score on a test set stands for every later row.
    baseline = Transfer({(i, j): _metrics(summaries[j]["baseline"]) for i, j in transfer.cells}, len(summaries))
    headline, beside = (each.headline(run.config.protocol) for each in (transfer, baseline))
    return {
        **run.identity(),
        **(vars(headline) if headline else dict.fromkeys(_METRICS)),
        "matrix": transfer.matrix(),
        "fwt": transfer.fwt(),
        "bwt": transfer.bwt(),
        "recurrency": beside and vars(beside),
        "by_snapshot": {
            "mrr": _diagonal(transfer),
            "recurrency": _diagonal(baseline),
            "fwt": [transfer.fwt(i) if (i - 1, i) in transfer.cells else None for i in range(len(summaries))],
            "bwt": [transfer.bwt(i) for i in range(len(summaries))],
        },
        "seconds": {kind: sum(each["seconds"][kind] for each in summaries) for kind in ("train", "evaluate")},
        "updates": [summary["update"] for summary in summaries if "update" in summary],
    }


def _diagonal(transfer: Transfer) -> list[float | None]:
    return [row[i] for i, row in enumerate(transfer.matrix())]


def breakdown(run: Run) -> dict[str, Any]:
    """Every test query once, as answered by the model that had just learned its snapshot."""
    dataset = run.dataset
    tests = {i: edges for i in range(run.learned()) if len(edges := dataset.examples(i, TEST))}
    if not tests:
        empty: dict[str, Any] = {"novelty": [], "relation": [], "direction": [], "calibration": []}
        return empty | {"interval": None, "calibration_error": None}
    own = Ranked(*map(np.concatenate, zip(*(load_ranks(run, i, i) for i in tests), strict=True)))
    baseline = np.concatenate([load_ranks(run, None, i).rank for i in tests])
    relation = np.concatenate([edges[:, RELATION] for edges in tests.values()])
    kinds = {
        "novelty": (np.concatenate([novelty(dataset.view(i), edges) for i, edges in tests.items()]), NOVELTY),
        "relation": (relation // 2, dataset.relations),
        "direction": (relation % 2, DIRECTIONS),
    }
    report: dict[str, Any] = {"interval": mrr_interval(own.rank, np.arange(len(own.rank)) // 2)}
    for name, (kind, labels) in kinds.items():
        report[name] = [
            row | {"recurrency": float(np.mean(1 / baseline[kind == value]))}
            for row, value in zip(by_kind(own.rank, kind, labels), np.unique(kind), strict=True)
        ]
    bins = calibration(own.top_probability, own.top_correct)
    return report | {"calibration": bins, "calibration_error": calibration_error(bins)}
