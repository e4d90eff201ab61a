"""MRR, Hits@k, and the transfer matrix of the lifelong paper (section 5.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ..data.splits import Protocol
from ..graph.facts import Floats

FIGURES = ("mrr", "hits1", "hits3", "hits10")


@dataclass(frozen=True)
class Metrics:
    mrr: float
    hits1: float
    hits3: float
    hits10: float
    queries: int

    @classmethod
    def of(cls, ranks: Floats) -> "Metrics":
        hits1, hits3, hits10 = (float(np.mean(ranks <= k)) for k in (1, 3, 10))
        return cls(float(np.mean(1 / ranks)), hits1, hits3, hits10, len(ranks))

    @classmethod
    def mean(cls, parts: Sequence["Metrics"], weights: Sequence[int] | None = None) -> "Metrics":
        figures = {name: fmean([getattr(part, name) for part in parts], weights) for name in FIGURES}
        return cls(**figures, queries=sum(part.queries for part in parts))


@dataclass(frozen=True)
class Transfer:
    """cells[i, j] is the score on snapshot j's test set after training on snapshot i."""

    cells: dict[tuple[int, int], Metrics]
    snapshots: int

    def matrix(self) -> list[list[float | None]]:
        steps = range(self.snapshots)
        return [[self.cells[i, j].mrr if (i, j) in self.cells else None for j in steps] for i in steps]

    @property
    def learned(self) -> list[int]:
        return sorted(i for i, j in self.cells if i == j)

    def fwt(self) -> float | None:
        """The mean of h[i - 1][i]."""
        ahead = [cell.mrr for (i, j), cell in sorted(self.cells.items()) if j == i + 1]
        return fmean(ahead) if ahead else None

    def bwt(self) -> float | None:
        """The mean of h[last][i] - h[i][i]; None until the last row is whole."""
        *earlier, last = self.learned or [0]
        if not earlier or any((last, i) not in self.cells for i in earlier):
            return None
        return fmean(self.cells[last, i].mrr - self.cells[i, i].mrr for i in earlier)

    def headline(self, protocol: Protocol) -> Metrics | None:
        """The mean over models: on their test sets so far pooled, or under forecast on their own alone."""
        rows = []
        for i in self.learned:
            tests = [i] if protocol == "forecast" else [j for j in self.learned if j <= i]
            if all((i, j) in self.cells for j in tests):
                cells = [self.cells[i, j] for j in tests]
                rows.append(Metrics.mean(cells, [cell.queries for cell in cells]))
        if not rows:
            return None
        queries = sum(self.cells[i, i].queries for i in self.learned)
        return Metrics(**vars(Metrics.mean(rows)) | {"queries": queries})


def mrr_interval(ranks: Floats, resamples: int = 1000) -> tuple[float, float]:
    """The 95% bootstrap interval over queries.

    Reciprocal ranks within a thousandth of each other are pooled, and counts of each pool are drawn. That is as
    fast for a million queries as for a hundred.
    """
    pool = (1000 / ranks).astype(np.int64)
    counts, sums = np.bincount(pool), np.bincount(pool, 1 / ranks)
    counts, sums = counts[counts > 0], sums[counts > 0]
    drawn = np.random.default_rng(0).multinomial(len(ranks), counts / len(ranks), resamples)
    low, high = np.quantile(drawn @ (sums / counts) / len(ranks), [0.025, 0.975])
    return float(low), float(high)
