"""Counting a body's pairs in a graph without dates, where one hub can join millions.

64 walks go at once, each as one bit of an integer, so an edge that they share is read only once.
"""

from typing import NamedTuple

import numpy as np

from ..graph.facts import Ints
from ..graph.index import Index, minor_of, span
from ..graph.kernel import inner, kernel, wide
from .chains import SEARCH_COST, Chains, Scratch, shuffled_starts

_WIDTH = 64


class _Walks(NamedTuple):
    source: Ints  # [64]
    banned: Ints  # [64], a fact that each may not cross
    ends: Ints  # [entities], the walks whose banned fact has this entity at one end
    here: Ints  # [2, entities], the walks that stand at each entity, before and after a hop
    reached: Ints  # [2, entities], a list of the entities that have any


@kernel
def tally_pairs(chains: Chains, scratch: Scratch, body: Ints, effort: int) -> float:
    """As `tally`. One hop is always exact, and a longer body stops after about `effort` edges."""
    scratch.examined[:] = 0
    scratch.confirmed[:] = 0
    scratch.counters[1] = 0
    pairs, entities = chains.by_pair, len(scratch.targets)
    here, reached = np.zeros((2, entities), dtype=np.int64), np.empty((2, entities), dtype=np.int64)
    walks = _Walks(np.empty(_WIDTH, dtype=np.int64), np.full(_WIDTH, -1), here[0].copy(), here, reached)
    first, starts, offset, stride = shuffled_starts(chains, body)
    row = len(body) % 2
    for visit in range(0, starts, _WIDTH):
        if len(body) > 1 and scratch.counters[1] > effort:
            return float(visit / starts)
        width = min(_WIDTH, starts - visit)
        for walk in range(width):
            start = first + (offset + (visit + walk) * stride) % starts
            walks.source[walk] = minor_of(chains.by_relation.key[chains.starts[start]])
        size = _follow(chains.by_relation, scratch, walks, body, width)
        doubtful = [(0, 0)]  # facts that may be a link of the chain, as (x, position), after a blank
        for walk in range(width):
            x = walks.source[walk]
            for position in range(pairs.offsets[x], pairs.offsets[x + 1]):
                if here[row, pairs.target[position]] >> walk & 1:
                    is_link = False
                    for step in body:
                        is_link |= step >> 1 == pairs.relation[position] >> 1
                    if is_link:
                        doubtful.append((x, position))
                    else:
                        scratch.confirmed[pairs.relation[position], 0] += 1
            scratch.counters[1] += pairs.offsets[x + 1] - pairs.offsets[x]
        for y in reached[row, :size]:
            scratch.examined[0] += _bits(here[row, y])
            here[row, y] = 0

        for begin in range(1, len(doubtful), _WIDTH):  # each counts only if a chain exists without it
            width = min(_WIDTH, len(doubtful) - begin)
            for walk in range(width):
                x, position = doubtful[begin + walk]
                walks.source[walk], walks.banned[walk] = x, pairs.edge[position] >> 1
                walks.ends[x] |= 1 << walk
                walks.ends[pairs.target[position]] |= 1 << walk
            size = _follow(chains.by_relation, scratch, walks, body, width)
            for walk in range(width):
                x, position = doubtful[begin + walk]
                scratch.confirmed[pairs.relation[position], 0] += here[row, pairs.target[position]] >> walk & 1
                walks.ends[x] = walks.ends[pairs.target[position]] = 0
            for y in reached[row, :size]:
                here[row, y] = 0
    return 1.0


@inner
def _follow(index: Index, scratch: Scratch, walks: _Walks, body: Ints, width: int) -> int:
    """Take the first `width` walks along the body. Returns how many entities they reach, in row `len(body) % 2`."""
    here, reached, size = walks.here, walks.reached, 0
    for walk in range(width):
        if not here[0, walks.source[walk]]:
            reached[0, size] = walks.source[walk]
            size += 1
        here[0, walks.source[walk]] |= 1 << walk
    for hop in range(len(body)):
        row, found = hop % 2, 0
        for source in reached[row, :size]:
            standing, here[row, source] = here[row, source], 0
            first, stop = span(index, body[hop], source, wide(0), wide(0))
            scratch.counters[1] += 2 * SEARCH_COST + stop - first
            for position in range(first, stop):
                target, crossing = index.target[position], standing
                if standing & walks.ends[source] & walks.ends[target]:
                    for walk in range(width):
                        crossing &= ~(wide(walks.banned[walk] == index.edge[position] >> 1) << walk)
                if crossing and not here[1 - row, target]:
                    reached[1 - row, found] = target
                    found += 1
                here[1 - row, target] |= crossing
        size = found
    return size


@inner
def _bits(value: int) -> int:
    """How many are set. The compiler turns this loop into one instruction."""
    count = 0
    while value:
        value &= value - 1
        count += 1
    return count
