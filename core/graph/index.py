"""Edges sorted by (major, minor, time), so that any slice of history is two binary searches away."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .facts import OBJECT, RELATION, TIME, Ints
from .kernel import inlined, kernel, wide

TIME_BITS = 40
MAX_TIME = (1 << (TIME_BITS - 1)) - 1
MAX_ENTITIES = 1 << (63 - TIME_BITS)


class Index(NamedTuple):
    """Major value m owns positions offsets[m] to offsets[m + 1] of the other arrays."""

    offsets: Ints
    key: Ints  # the minor value and the time, packed so that one comparison orders both
    relation: NDArray[np.int32]
    target: NDArray[np.int32]
    edge: NDArray[np.int32]


def build_index(edges: Ints, major: Ints, majors: int, minor: Ints | None = None, minors: int = 1) -> Index:
    """Index time-sorted edges [n, 4] by two columns [n] whose values are below `majors` and `minors`."""
    order = np.arange(len(edges), dtype=np.int32)
    if minor is None:
        minor = np.zeros(len(edges), dtype=np.int64)
    else:
        minor = np.ascontiguousarray(minor)
        order, _ = _counting_sort(order, minor, minors)
    order, offsets = _counting_sort(order, np.ascontiguousarray(major), majors)
    index = Index(offsets, np.empty_like(minor), np.empty_like(order), np.empty_like(order), order)
    _fill(index, edges, minor)
    return index


@kernel
def _counting_sort(order: NDArray[np.int32], values: Ints, limit: int) -> tuple[NDArray[np.int32], Ints]:
    """Stable and linear, so a what-if can index a million edges again in a moment."""
    offsets = np.zeros(limit + 2, dtype=np.int64)
    for value in values:
        offsets[value + 2] += 1
    for value in range(2, limit + 2):
        offsets[value] += offsets[value - 1]
    result = np.empty(len(order), dtype=np.int32)
    for item in order:
        result[offsets[values[item] + 1]] = item
        offsets[values[item] + 1] += 1
    return result, offsets[:-1]


@kernel
def _fill(index: Index, edges: Ints, minor: Ints) -> None:
    for position, edge in enumerate(index.edge):
        index.key[position] = pack(minor[edge], edges[edge, TIME])
        index.relation[position] = edges[edge, RELATION]
        index.target[position] = edges[edge, OBJECT]


@inlined
def pack(minor: int, time: int) -> int:
    return (wide(minor) << TIME_BITS) + min(max(time, -MAX_TIME - 1), MAX_TIME) + MAX_TIME + 1


@inlined
def time_of(key: int) -> int:
    return (key & ((1 << TIME_BITS) - 1)) - MAX_TIME - 1


@inlined
def minor_of(key: int) -> int:
    return key >> TIME_BITS


@inlined
def bisect(keys: Ints, low: int, high: int, key: int) -> int:
    """The first position in [low, high) whose key is above `key`."""
    size = high - low
    while size > 0:
        half = size >> 1
        low += (size - half) * (keys[np.uint64(low + half)] <= key)  # no branch to mispredict
        size = half
    return int(low)


@inlined
def span(index: Index, major: int, minor: int, first: int, last: int) -> tuple[int, int]:
    """The positions of the edges of (major, minor) with first <= time <= last."""
    stop = bisect(index.key, index.offsets[major], index.offsets[major + 1], pack(minor, last))
    return bisect(index.key, index.offsets[major], stop, pack(minor, first) - 1), stop


@kernel
def spans(index: Index, major: Ints, minor: Ints, first: Ints, last: Ints) -> tuple[Ints, Ints]:
    """`span` for arrays [n]."""
    starts, stops = np.empty(len(major), dtype=np.int64), np.empty(len(major), dtype=np.int64)
    for i in range(len(major)):
        starts[i], stops[i] = span(index, major[i], minor[i], first[i], last[i])
    return starts, stops
