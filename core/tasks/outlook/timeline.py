"""A data set's facts in time order, whatever their split or snapshot, and what was known of them at an origin."""

import zlib
from collections.abc import Sequence

import numpy as np

from ...data.dataset import Dataset
from ...graph.clock import SECONDS
from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Fact, Ints, Mask
from ...models.rates.history import CountedPast, Timing, among
from .windows import Window, clock_of, step_of


class Timeline:
    def __init__(self, dataset: Dataset, horizon: int) -> None:
        clock = clock_of(dataset)
        self.dataset = dataset
        self.timing = Timing(horizon, step_of(dataset), clock.per_day if clock.unit in SECONDS else 0)
        self.facts = dataset.facts.take(np.argsort(dataset.facts[:, TIME], kind="stable"), axis=0)
        self.times = self.facts[:, TIME].copy()
        self.end = int(self.times[-1])

    def window(self, origin: int) -> Window:
        return Window(origin, origin + self.timing.horizon)

    def until(self, origin: int) -> Ints:
        return self.facts[: np.searchsorted(self.times, origin, "right")]

    def history(self, origin: int, facts: Ints | None = None) -> CountedPast:
        """The model is handed nothing else, so it cannot see past the origin. A what-if brings its own `facts`."""
        last = self.dataset.snapshots - 1
        groups = self.dataset.groups_at(last if origin >= self.end else self.dataset.snapshot_at(origin))
        facts = self.until(origin) if facts is None else facts
        return CountedPast(facts, origin, groups.group, self.timing)

    def within(self, window: Window) -> Ints:
        return self.until(window.until)[len(self.until(window.origin)) :]

    def happened(self, window: Window) -> Ints:
        """The distinct triples [n, 3] of a window."""
        return np.unique(self.within(window)[:, :TIME], axis=0)

    def among(self, triples: Ints, facts: Ints) -> Mask:
        """Which of the triples [n, 3] occur in the facts."""
        return among(self.keys(triples), np.sort(self.keys(facts)))

    def keys(self, triples: Ints) -> Ints:
        """One number for each triple or fact."""
        pairs = triples[:, SUBJECT] * len(self.dataset.entities) + triples[:, OBJECT]
        return pairs * len(self.dataset.relations) + triples[:, RELATION]


def edited(facts: Ints, without: Sequence[Fact], added: Sequence[Fact]) -> Ints:
    """Time-sorted facts [n, 4] with some left out, and with others put in unless they are there."""

    def rows_of(fact: Fact) -> Ints:
        start, stop = np.searchsorted(facts[:, TIME], [fact.time, fact.time + 1])
        return int(start) + np.flatnonzero((facts[start:stop] == fact).all(axis=1))

    gone = [row for fact in set(without) - set(added) for row in rows_of(fact)]
    new = np.array([fact for fact in dict.fromkeys(added) if not len(rows_of(fact))], dtype=np.int64).reshape(-1, 4)
    changed = np.vstack([np.delete(facts, np.array(gone, dtype=np.int64), axis=0), new])
    return changed[np.argsort(changed[:, TIME], kind="stable")]


def checksum(dataset: Dataset) -> int:
    """Of all that an outlook depends on, which the split is not."""
    groups = repr((dataset.group_labels, dataset.regrouped)).encode()
    return zlib.crc32(np.ascontiguousarray(dataset.facts).data, zlib.crc32(groups))
