"""Rules as a person reads them: with intervals over pairs, and in order of their rise."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, Self

import numpy as np

from ..graph.facts import Floats, Ints
from .rule import Rule, RuleTable, Votes, Z, wilson

RuleOrder = Literal["rise", "confidence", "support"]


@dataclass(frozen=True, eq=False)
class RuleList(RuleTable):
    """Its counts are of closed windows. A share that nothing has been counted for is NaN."""

    recent: Ints  # [n, 2], the occasions examined whose window is open, and those of them confirmed so far
    crowding: Floats  # [n, snapshots + 1], how many occasions an occasion's pair has: in each snapshot, and in all
    voters: Ints  # [n], the pairs examined for `before` and `after`
    pairs: Ints  # [n], scaled up from those
    before: Floats  # [n]
    after: Floats  # [n]
    squared_rise: Floats  # [n], the mean over pairs of (after - before) squared

    def during(self, snapshots: slice) -> tuple[Floats, Floats, Floats]:
        """The confidence among some snapshots' occasions, and its interval, to which one pair is one trial at most."""
        confirmed, examined = (counts[:, snapshots].sum(axis=1) for counts in (self.confirmed, self.examined))
        crowding = np.clip(self.crowding[:, :-1][:, snapshots].sum(axis=1), 1, self.crowding[:, -1])
        share = confirmed / np.maximum(examined, 1)
        return np.where(examined, share, np.nan), *wilson(share, examined / (1 + (crowding - 1) * self.coverage))

    @cached_property
    def confidence(self) -> Floats:
        return np.where(self.body_support, self.support / np.maximum(self.body_support, 1), np.nan)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        return self.during(slice(None))[1:]

    @cached_property
    def least_rise(self) -> Floats:
        """The lower end of the 95% interval of `after - before`, over pairs.

        Two made-up pairs, one that only rises and one that only falls, keep a few that agree from seeming sure.
        """
        pairs = self.voters + 2
        rise = self.voters * (self.after - self.before) / pairs
        variance = (self.voters * self.squared_rise + 2) / pairs - rise**2
        return np.asarray(rise - Z * np.sqrt(variance / pairs))

    def ordered(self, order: RuleOrder) -> Self:
        """By the lower ends of intervals, so that 3 of 3 does not outrank 263 of 412.

        Rules with no sure rise follow by confidence, or those whose head hardly ever occurs would lead them.
        """
        surest = -self.interval[0]
        first = {"rise": -np.fmax(self.least_rise, 0), "confidence": surest, "support": -self.support}[order]
        return self.select(np.lexsort((self.length, -self.recent[:, 1], surest, first)))

    def __getitem__(self, row: int) -> Rule:
        before, after = (None if math.isnan(share) else float(share) for share in (self.before[row], self.after[row]))
        interval = float(self.interval[0][row]), float(self.interval[1][row])
        return Rule(
            head=int(self.head[row]),
            body=tuple(self.body[row, : self.length[row]].tolist()),
            support=int(self.support[row]),
            body_support=int(self.body_support[row]),
            estimated=bool(self.coverage[row] < 1),
            recent=round(self.recent[row, 0] / self.coverage[row]),
            poll=partial(Votes, interval, int(self.pairs[row]), before, after),
        )
