"""The transfer matrix of the lifelong paper (section 5.1), and the interval of an MRR."""

from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from ...data.splits import Protocol
from ...evaluation.ranks import Metrics
from ...graph.facts import Floats, Ints


@dataclass(frozen=True)
class Transfer:
    """cells[i, j] is the score on snapshot j's test set after training on snapshot i."""

    cells: dict[tuple[int, int], Metrics]
    snapshots: int

    def matrix(self) -> list[list[float | None]]:
        steps = range(self.snapshots)
        return [[self.cells[i, j].mrr if (i, j) in self.cells else None for j in steps] for i in steps]

    def diagonal(self) -> list[float | None]:
        return [self.cells[i, i].mrr if (i, i) in self.cells else None for i in range(self.snapshots)]

    @property
    def tested(self) -> list[int]:
        """The snapshots that have a test set. A short update has none."""
        return [j for j in range(self.snapshots) if (j, j) in self.cells]

    def missing(self) -> list[tuple[int, int]]:
        """The cells left of the diagonal that updates left empty."""
        return sorted((i, j) for j in self.tested for i in range(j + 1, self.snapshots) if (i, j) not in self.cells)

    def fwt(self, last: int | None = None) -> float | None:
        """The mean of h[i - 1][i], up to snapshot `last`; by default the latest."""
        steps = range(self.snapshots if last is None else last + 1)
        ahead = [self.cells[i - 1, i].mrr for i in steps if (i - 1, i) in self.cells]
        return fmean(ahead) if ahead else None

    def bwt(self, last: int | None = None) -> float | None:
        """The mean of h[last][i] - h[i][i]; None until that row is whole."""
        last = self.snapshots - 1 if last is None else last
        earlier = [i for i in self.tested if i < last]
        if not earlier or any((last, i) not in self.cells for i in earlier):
            return None
        return fmean(self.cells[last, i].mrr - self.cells[i, i].mrr for i in earlier)

    def shares(self, protocol: Protocol) -> dict[tuple[int, int], float]:
        """Each cell's share of the headline. A model counts once all the tests that it is judged on are scored."""
        rows, tested = [], self.tested
        for i in range(self.snapshots):
            tests = [i] if protocol == "forecast" else [j for j in tested if j <= i]
            if tests and all((i, j) in self.cells for j in tests):
                queries = sum(self.cells[i, j].queries for j in tests)
                rows.append({(i, j): self.cells[i, j].queries / queries for j in tests})
        return {cell: share / len(rows) for row in rows for cell, share in row.items()}

    def headline(self, protocol: Protocol) -> Metrics | None:
        """The mean over models: on their test sets so far pooled, or under forecast on their own alone."""
        if not (shares := self.shares(protocol)):
            return None
        mean = Metrics.mean([self.cells[cell] for cell in shares], list(shares.values()))
        return replace(mean, queries=sum(self.cells[j, j].queries for j in {j for _, j in shares}))


def mrr_interval(ranks: Floats, facts: Ints, resamples: int = 1000) -> tuple[float, float]:
    """The 95% bootstrap interval. It draws the `facts` [n] behind the queries, as a fact's two ranks go together.

    Facts whose reciprocal ranks add up to within 2% of each other are pooled, and counts of each pool are drawn.
    That is as fast for a million queries as for a hundred.
    """
    sizes, sums = np.bincount(facts), np.bincount(facts, 1 / ranks)
    sizes, sums = sizes[sizes > 0], sums[sizes > 0]
    _, pool, counts = np.unique(2 * np.round(50 * np.log(sums)) + sizes, return_inverse=True, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(sums), counts / len(sums), resamples) / counts
    low, high = np.quantile(drawn @ np.bincount(pool, sums) / (drawn @ np.bincount(pool, sizes)), [0.025, 0.975])
    return float(low), float(high)
