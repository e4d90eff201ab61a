"""What the outlook has to beat: a fact is as likely as it has lately been frequent."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import TIME, Floats, Ints, Mask
from ...models.rates.recalibration import closed_windows, recalibrate
from ...models.rates.tally import LIFETIMES
from .scores import ListScores, average_precision, score
from .timeline import Timeline


class _Counted(NamedTuple):
    counts: Floats  # [lifetimes, triples seen by the origin]
    came_true: Mask
    happened: int


class DecayedCount:
    """Its lifetime, and the probability of each count, are fitted on the windows that recalibrate the model."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._lifetimes = timeline, LIFETIMES * timeline.timing.tick
        self._triple: Ints = np.unique(timeline.keys(timeline.facts), return_inverse=True)[1]
        self._kept: dict[int, _Counted] = {}

    def score(self, origin: int) -> tuple[ListScores, float]:
        """Its scores on the window that opens at `origin`, and the lifetime that it chose."""
        earlier = closed_windows(origin, int(self._timeline.times[0]), self._timeline.timing.horizon)
        self._kept = {each: self._kept.get(each) or self._count(each) for each in (origin, *earlier)}
        now, *closed = self._kept.values()
        precision = [[average_precision(counts, *each[1:]) for counts in each.counts] for each in closed]
        best = int(np.sum(precision, axis=0).argmax())
        counts, came_true = np.hstack([each.counts[best] for each in closed]), np.hstack([each[1] for each in closed])
        weight = np.repeat(list(earlier.values()), [len(each.came_true) for each in closed])
        order = np.argsort(-now.counts[best], kind="stable")
        probability = recalibrate(counts, came_true, weight).probability(now.counts[best, order])
        return score(probability, now.came_true[order], now.happened), float(self._lifetimes[best])

    def _count(self, origin: int) -> _Counted:
        past, with_window = self._timeline.until(origin), self._timeline.until(self._timeline.window(origin).until)
        seen, place = np.unique(self._triple[: len(past)], return_inverse=True)
        happened = np.unique(self._triple[len(past) : len(with_window)])
        decayed = (np.exp(np.maximum((past[:, TIME] - origin) / lifetime, -30)) for lifetime in self._lifetimes)
        return _Counted(
            np.stack([np.bincount(place, each) for each in decayed]), np.isin(seen, happened), len(happened)
        )
