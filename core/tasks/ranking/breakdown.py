"""Where a score comes from: by novelty, relation and direction, and how well it is calibrated."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from ...graph.facts import Floats, Ints, Mask
from ...graph.index import MAX_TIME, Index, spans
from ...graph.kernel import kernel
from ...graph.view import View
from .metrics import Metrics, mrr_interval

NOVELTY = ("repeated fact", "known pair, new relation", "pair never linked", "new entity")
DIRECTIONS = ("object", "subject")


def novelty(view: View, examples: Ints) -> Ints:
    """Each example's place in NOVELTY, judged by the facts that its query sees."""
    subject, relation, answer, time = examples.T.copy()
    ever = np.full(len(time), -MAX_TIME), view.horizon(time)
    both_known = np.all([np.less(*spans(view.by_source, end, 0 * end, *ever)) for end in (subject, answer)], axis=0)
    first, stop = spans(view.by_pair, subject, answer, *ever)
    return np.select([_occurs(relation, view.by_pair, first, stop), first < stop, both_known], [0, 1, 2], default=3)


@kernel
def _occurs(relation: Ints, index: Index, first: Ints, stop: Ints) -> Mask:
    """Whether each relation [n] is among the index's edges from `first` to `stop`."""
    found = np.zeros(len(relation), dtype=np.bool_)
    for row in range(len(relation)):
        for position in range(first[row], stop[row]):
            if index.relation[position] == relation[row]:
                found[row] = True
                break
    return found


def by_kind(ranks: Floats, kinds: Ints, labels: Sequence[str]) -> list[dict[str, Any]]:
    """Metrics and the MRR's interval for each kind that occurs. Rows 2n and 2n + 1 are the queries of fact n."""
    parts = {labels[kind]: np.flatnonzero(kinds == kind) for kind in np.unique(kinds)}
    return [
        {"name": name, **vars(Metrics.of(ranks[rows])), "interval": mrr_interval(ranks[rows], rows // 2)}
        for name, rows in parts.items()
    ]


def calibration(probability: Floats, correct: Mask, bins: int = 10) -> list[dict[str, float]]:
    """The first answer's stated probability against how often it was right."""
    place = np.minimum((probability * bins).astype(np.int64), bins - 1)
    return [
        {"stated": float(probability[mine].mean()), "observed": float(correct[mine].mean()), "queries": size}
        for number in range(bins)
        if (size := int(np.count_nonzero(mine := place == number)))
    ]


def calibration_error(rows: Sequence[dict[str, float]]) -> float:
    """The expected calibration error: the gap between stated and observed, averaged over queries."""
    return fmean([abs(row["stated"] - row["observed"]) for row in rows], [row["queries"] for row in rows])
