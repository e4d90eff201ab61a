"""A rule with its counts, and a table of them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..graph.facts import Edge, Floats, Ints, Mask
from ..storage import Arrays, JsonObject, load_arrays, save_arrays

Body = tuple[int, ...]  # directed relations in walk order, the most recent first
NO_STEP = -1  # pads a body in an array
LONGEST = 3  # hops of a mined body
Z = 1.959964  # standard errors on each side of a 95% interval


def wilson(confidence: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Wilson interval; (0, 1) with no trials."""
    p, n, z = np.asarray(confidence, dtype=np.float64), np.asarray(trials, dtype=np.float64), Z
    centre = (n * p + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * p * (1 - p) + z**2 / 4) / (n + z**2)
    return np.maximum(centre - half, 0), np.minimum(centre + half, 1)


def body_of(chain: Sequence[Edge], time: int, window: int) -> Body | None:
    """The body that a chain satisfies for a query at `time`: it must run back in time, by gaps within T."""
    times = [time, *(edge.time for edge in chain)]
    in_order = all(0 <= later - earlier <= window for later, earlier in pairwise(times))
    return tuple(edge.relation for edge in chain) if chain and in_order else None


def padded(bodies: Sequence[Body]) -> Ints:
    rows = np.full((len(bodies), max(map(len, bodies), default=1)), NO_STEP, dtype=np.int64)
    for row, body in zip(rows, bodies, strict=True):
        row[: len(body)] = body
    return rows


class Votes(NamedTuple):
    """What a rule's distinct pairs say, each having one vote."""

    interval: tuple[float, float]  # of the confidence
    pairs: int
    before: float | None  # the share of a pair's occasions that the head preceded, on average
    after: float | None


@dataclass(frozen=True)
class Rule:
    """head <= body: of `body_support` occasions of the body whose window has closed, the head followed in `support`."""

    head: int
    body: Body
    support: int
    body_support: int
    estimated: bool  # the counts are scaled up from a sample
    recent: int  # further occasions, whose window is still open
    poll: Callable[[], Votes] = field(compare=False, repr=False)

    @cached_property
    def votes(self) -> Votes:
        """They cost more than the rest, and an answer has many rules that nobody opens."""
        return self.poll()

    @property
    def confidence(self) -> float:
        """NaN until a window has closed."""
        return self.support / self.body_support if self.body_support else math.nan

    def to_json(self, relations: Sequence[str]) -> JsonObject:
        def named(relation: int) -> JsonObject:
            return {"relation": relations[relation // 2], "inverse": bool(relation % 2)}

        names = {"head": named(self.head), "body": [named(step) for step in self.body]}
        counts = {key: getattr(self, key) for key in ("support", "body_support", "estimated", "recent")}
        return names | counts | {"confidence": self.confidence if self.body_support else None} | self.votes._asdict()


@dataclass(frozen=True, eq=False)
class RuleTable:
    """n rules as columns. Counts are of the occasions examined, by the snapshot in which each arose."""

    head: Ints  # [n]
    body: Ints  # [n, longest], padded with NO_STEP
    confirmed: Ints  # [n, snapshots]
    examined: Ints  # [n, snapshots]
    coverage: Floats  # [n], the share of the body's starting points that were examined

    def __len__(self) -> int:
        return len(self.head)

    @cached_property
    def length(self) -> Ints:
        return np.asarray(np.count_nonzero(self.body != NO_STEP, axis=1), dtype=np.int64)

    @cached_property
    def support(self) -> Ints:
        return self._scaled(self.confirmed)

    @cached_property
    def body_support(self) -> Ints:
        return self._scaled(self.examined)

    def _scaled(self, counts: Ints) -> Ints:
        return np.asarray(np.rint(counts.sum(axis=1) / self.coverage), dtype=np.int64)

    @cached_property
    def confidence(self) -> Floats:
        return self.support / np.maximum(self.body_support, 1)

    @cached_property
    def interval(self) -> tuple[Floats, Floats]:
        return wilson(self.confidence, self.examined.sum(axis=1))

    def signatures(self) -> list[tuple[int, Body]]:
        """Each rule's head and body."""
        columns = self.head.tolist(), self.body.tolist(), self.length.tolist()
        return [(head, tuple(body[:length])) for head, body, length in zip(*columns, strict=True)]

    def select(self, rows: Ints | Mask) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def best_first(self) -> Self:
        """By the interval's lower end, so that 3 of 3 does not outrank 263 of 412."""
        return self.select(np.lexsort((self.length, -self.interval[0])))

    def arrays(self) -> Arrays:
        return {column.name: getattr(self, column.name) for column in fields(self)}

    def save(self, path: Path) -> None:
        save_arrays(path, self.arrays())

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**load_arrays(path))
