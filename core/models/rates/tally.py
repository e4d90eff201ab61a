"""Decayed counts that can be read as they stood at any time, which is what keeps later facts out of the evidence."""

import math

import numpy as np
from numpy.typing import NDArray

from ...graph.facts import Ints, Singles
from ...graph.index import Index, bisect, build_index, minor_of, pack, time_of
from ...graph.kernel import inlined, lean

LIFETIMES = np.array([1.5, 5.0, 15.0, 50.0, 200.0])  # in ticks
# A reading has a decayed count for each lifetime, and then these.
TOTAL, LATEST, EARLIEST = range(len(LIFETIMES), len(LIFETIMES) + 3)
COLUMNS = EARLIEST + 1
RECENT, LASTING = 1, 3  # two of the decayed counts
_OLDEST = 30.0  # lifetimes. Decay stops there, short of the subnormal numbers on which a CPU is slow
_DECAY_RATES = (1 / LIFETIMES).astype(np.float32)
Positions = NDArray[np.int32]


class Tally:
    """Counts time-sorted edges [n, 4] by two keys [n]. With `once_per_tick`, a burst counts as one."""

    def __init__(self, edges: Ints, major: Ints, majors: int, minor: Ints, tick: float, once_per_tick: bool = False):
        self.index = build_index(edges, major, majors, minor, int(minor.max(initial=0)) + 1)
        self._tick = tick
        self._counts = np.empty((len(edges), len(LIFETIMES)), dtype=np.float32)  # just after each edge
        self._first = np.empty(len(edges), dtype=np.int32)  # where the edges with the same keys begin
        _accumulate(self.index, tick, tick * once_per_tick, self._counts, self._first)

    def at(self, major: Ints, minor: Ints, origin: Ints) -> Singles:
        """Readings [n, COLUMNS]. The latest and the earliest edge are given as 1 / (1 + age in ticks)."""
        readings = np.zeros((len(major), COLUMNS), dtype=np.float32)
        _read(
            self.index,
            self._counts,
            self._tick,
            *self.spans(major, minor, origin),
            np.ascontiguousarray(origin),
            readings,
        )
        return readings

    def spans(self, major: Ints, minor: Ints, origin: Ints) -> tuple[Ints, Ints]:
        """Where the index holds the edges of those keys, up to each origin."""
        start, stop = np.empty((2, len(major)), dtype=np.int64)
        major, minor, origin = map(np.ascontiguousarray, (major, minor, origin))
        _find(self.index, self._first, major, minor, origin, start, stop)
        return start, stop

    def edges(self, major: int, minor: int, origin: int) -> Ints:
        """The numbers of one key's edges, in time order."""
        (start,), (stop,) = self.spans(np.array([major]), np.array([minor]), np.array([origin]))
        return self.index.edge[start:stop].astype(np.int64)


@lean
def _accumulate(index: Index, tick: float, burst: float, counts: Singles, first: Positions) -> None:
    counted = 0
    for major in range(len(index.offsets) - 1):
        for at in range(index.offsets[major], index.offsets[major + 1]):
            time = time_of(index.key[at])
            if at == index.offsets[major] or minor_of(index.key[at]) != minor_of(index.key[at - 1]):
                first[at], counted = at, time
                for column in range(TOTAL):
                    counts[at, column] = 1
                continue
            first[at], counts_too = first[at - 1], time - counted >= burst
            counted = time if counts_too else counted
            age = np.float32((time - time_of(index.key[at - 1])) / tick)
            for column in range(TOTAL):
                counts[at, column] = counts_too + _decayed(counts[at - 1, column], age, column)


@lean
def _find(index: Index, first: Positions, major: Ints, minor: Ints, origin: Ints, start: Ints, stop: Ints) -> None:
    for row in range(len(major)):
        low, high = index.offsets[major[row]], index.offsets[major[row] + 1]
        stop[row] = after = bisect(index.key, low, high, pack(minor[row], origin[row]))
        start[row] = first[after - 1] if after > low and minor_of(index.key[after - 1]) == minor[row] else after


@lean
def _read(index: Index, counts: Singles, tick: float, start: Ints, stop: Ints, origin: Ints, out: Singles) -> None:
    for row in range(len(start)):
        if start[row] < stop[row]:
            age = np.float32((origin[row] - time_of(index.key[stop[row] - 1])) / tick)
            for column in range(TOTAL):
                out[row, column] = _decayed(counts[stop[row] - 1, column], age, column)
            out[row, TOTAL] = stop[row] - start[row]
            out[row, LATEST] = 1 / (1 + age)
            out[row, EARLIEST] = tick / (tick + origin[row] - time_of(index.key[start[row]]))


@inlined
def _decayed(count: float, age: np.float32, column: int) -> float:
    return count * math.exp(-min(age * _DECAY_RATES[column], np.float32(_OLDEST))) if age else count
