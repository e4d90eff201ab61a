"""Where a score comes from: by novelty, relation and direction, and how well it is calibrated."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ...data.dataset import Dataset
from ...data.splits import TRAIN
from ...evaluation.ranks import Metrics
from ...graph.facts import RELATION, SUBJECT, Floats, Ints, Mask, as_edges
from ...graph.index import MAX_TIME, Index, spans
from ...graph.kernel import kernel
from ...graph.view import View
from ...storage import JsonObject
from .metrics import mrr_interval

NOVELTY = ("repeated fact", "known pair, new relation", "pair never linked", "new entity")
DIRECTIONS = ("object", "subject")


class Part(NamedTuple):
    name: str
    mrr: float
    hits1: float
    hits3: float
    hits10: float
    queries: int
    interval: tuple[float, float]  # of the MRR
    recurrency: float  # the baseline's MRR


class Bin(NamedTuple):
    stated: float
    observed: float
    queries: int


class Breakdown(NamedTuple):
    interval: tuple[float, float] | None  # of the MRR over all the queries
    parts: dict[str, list[Part]]  # by novelty, relation and direction
    calibration: list[Bin]

    @property
    def calibration_error(self) -> float | None:
        """The gap between stated and observed, averaged over queries."""
        gaps = [abs(each.stated - each.observed) for each in self.calibration]
        return fmean(gaps, [each.queries for each in self.calibration]) if gaps else None

    def to_json(self) -> JsonObject:
        lists = {name: [row._asdict() for row in rows] for name, rows in self.parts.items()}
        lists["calibration"] = [each._asdict() for each in self.calibration]
        return lists | {"interval": self.interval, "calibration_error": self.calibration_error}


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


def by_kind(ranks: Floats, baseline: Floats, kinds: Ints, labels: Sequence[str]) -> list[Part]:
    """For each kind that occurs. Rows 2n and 2n + 1 are the queries of fact n."""

    def part(name: str, rows: Ints) -> Part:
        own, interval = Metrics.of(ranks[rows]), mrr_interval(ranks[rows], rows // 2)
        return Part(name, **vars(own), interval=interval, recurrency=float(np.mean(1 / baseline[rows])))

    return [part(labels[kind], np.flatnonzero(kinds == kind)) for kind in np.unique(kinds)]


def hits(dataset: Dataset, snapshot: int, split: int, examples: Ints, correct: Mask) -> Floats:
    """What each example's first answer earns [n], against its stated probability, given whether it is `correct`.

    Without dates a query often lacks many answers, which share its probability. They share a hit likewise.
    """
    if dataset.clock:
        return correct.astype(np.float64)
    parts = dataset.split[: dataset.ends[snapshot]]
    hidden = as_edges(dataset.facts[: len(parts)][(parts != TRAIN) & (parts <= split)])
    keys, asked = (edges[:, SUBJECT] * 2 * len(dataset.relations) + edges[:, RELATION] for edges in (hidden, examples))
    keys, answers = np.unique(keys, return_counts=True)
    return np.asarray(correct / answers[np.searchsorted(keys, asked)])


def calibration(probability: Floats, correct: Mask | Floats, bins: int = 10) -> list[Bin]:
    """The first answer's stated probability against how often it was right."""
    place = np.minimum((probability * bins).astype(np.int64), bins - 1)
    members = (place == number for number in np.unique(place))
    return [Bin(float(probability[mine].mean()), float(correct[mine].mean()), int(mine.sum())) for mine in members]
