"""The compiled loops that follow a body through the graph and tally its occasions.

A *start* is a distinct (x, t1) with an edge of the body's first relation. All occasions (x, y, t1) of one start
are found together, so a sample of starts is a sample of whole occasions.
"""

from math import gcd
from typing import NamedTuple

import numpy as np

from ..graph.facts import Ints
from ..graph.index import Index, bisect, minor_of, pack, span, time_of
from ..graph.kernel import inlined, inner, kernel, lean, wide

GOLDEN = 0.6180339887  # steps of this share of a range spread evenly over it
_NO_FACT = -1
SEARCH_COST = 4  # a binary search, in edges read
_LISTING_EFFORT = 2_000_000


class Chains(NamedTuple):
    by_relation: Index
    by_pair: Index
    starts: Ints  # where each start's edges begin in by_relation, and one past the last
    first_start: Ints  # [directed relations + 1], each relation's first start
    snapshot_starts: Ints
    window: int
    same_time: bool


class Scratch(NamedTuple):
    """Work space, reused across bodies. Marks hold the tick at which a thing was last seen."""

    frontier: Ints  # [2, edges]
    targets: Ints  # [entities]
    entity_mark: Ints
    head_mark: Ints
    heads: Ints  # the heads that confirm the occasion at hand
    counters: Ints  # (tick, work done)
    examined: Ints  # [snapshots]
    confirmed: Ints  # [directed relations, snapshots]


@inner
def follow_body(chains: Chains, scratch: Scratch, body: Ints, start: int, banned: int) -> tuple[int, int]:
    """Walk `body` from a start, avoiding fact `banned`. Returns the frontier's row and size."""
    index, frontier = chains.by_relation, scratch.frontier
    row = size = 0
    for edge in range(chains.starts[start], chains.starts[start + 1]):
        if index.edge[edge] >> 1 != banned:
            frontier[0, size] = pack(wide(index.target[edge]), time_of(index.key[edge]))
            size += 1
    work = size
    for hop in range(1, len(body)):
        # In (entity, time) order the windows move one way, so each edge is read at most once.
        _sort(frontier[row], size)
        done, end, found = index.offsets[body[hop]], index.offsets[body[hop] + 1], 0
        for place in range(size):
            state = frontier[row, place]
            edge = stop = bisect(index.key, done, end, state)
            oldest = pack(minor_of(state), time_of(state) - chains.window)
            while edge > done and index.key[edge - 1] >= oldest:
                edge -= 1
                if index.edge[edge] >> 1 != banned:
                    frontier[1 - row, found] = pack(wide(index.target[edge]), time_of(index.key[edge]))
                    found += 1
            done = stop
        work += SEARCH_COST * size + found
        row, size = 1 - row, found
    scratch.counters[1] += work
    return row, size


@inlined
def _sort(values: Ints, size: int) -> None:
    """Shell sort: frontiers are short, and numba's own sort takes seconds to compile."""
    gap = 1
    while gap < size // 3:
        gap = 3 * gap + 1
    while gap:
        for place in range(gap, size):
            value = values[place]
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
        gap //= 3


@inlined
def find_targets(chains: Chains, scratch: Scratch, body: Ints, start: int) -> int:
    """Put the distinct y of a start's occasions in scratch.targets, and return their number."""
    row, size = follow_body(chains, scratch, body, start, wide(_NO_FACT))
    scratch.counters[0] += 1
    found = 0
    for place in range(size):
        y = minor_of(scratch.frontier[row, place])
        if scratch.entity_mark[y] != scratch.counters[0]:
            scratch.entity_mark[y] = scratch.counters[0]
            scratch.targets[found] = y
            found += 1
    return found


@inlined
def find_heads(chains: Chains, scratch: Scratch, body: Ints, start: int, y: int) -> int:
    """Put the distinct heads that confirm occasion (x, y, t1) in scratch.heads, and return their number."""
    pairs, key = chains.by_pair, chains.by_relation.key[chains.starts[start]]
    t1 = time_of(key)
    first, stop = span(pairs, minor_of(key), y, t1 if chains.same_time else t1 + 1, t1 + chains.window)
    scratch.counters[0] += 1
    scratch.counters[1] += SEARCH_COST + stop - first
    found = 0
    for edge in range(stop - 1, first - 1, -1):
        head = pairs.relation[edge]
        if scratch.head_mark[head] == scratch.counters[0]:
            continue
        confirms = True
        if time_of(pairs.key[edge]) == t1:
            for step in body:
                confirms &= step >> 1 != head >> 1
        if not confirms:  # the fact may be a link of the chain: it counts only if a chain exists without it
            row, size = follow_body(chains, scratch, body, start, wide(pairs.edge[edge] >> 1))
            for place in range(size):
                confirms |= minor_of(scratch.frontier[row, place]) == y
        if confirms:
            scratch.head_mark[head] = scratch.counters[0]
            scratch.heads[found] = head
            found += 1
    return found


@inlined
def start_time(chains: Chains, start: int) -> int:
    return time_of(chains.by_relation.key[chains.starts[start]])


@inlined
def body_hash(body: Ints) -> int:
    value = len(body)
    for step in body:
        value = (value + step + 1) * 6364136223846793005
        value ^= value >> 29
    return value


@inlined
def shuffled_starts(chains: Chains, body: Ints) -> tuple[int, int, int, int]:
    """The body's first start and their number, then an offset and a stride that visit each once, evenly spread."""
    first = chains.first_start[body[0]]
    starts = chains.first_start[body[0] + 1] - first
    stride = int(starts * GOLDEN) + 1
    while gcd(stride, starts) > 1:
        stride += 1
    return first, starts, body_hash(body) % max(starts, 1), stride


@lean
def tally(chains: Chains, scratch: Scratch, body: Ints, effort: int) -> float:
    """Fill scratch.examined and scratch.confirmed for all heads. Returns the share of starts examined.

    One hop is always exact. Longer bodies stop after about `effort` edges, but not before effort / 100 starts,
    lest one hub make the whole sample.
    """
    scratch.examined[:] = 0
    scratch.confirmed[:] = 0
    scratch.counters[1] = 0
    first, starts, offset, stride = shuffled_starts(chains, body)
    for visit in range(starts):
        if len(body) > 1 and scratch.counters[1] > effort and 100 * visit > effort:
            return float(visit / starts)
        start = first + (offset + visit * stride) % starts
        snapshot = bisect(chains.snapshot_starts, wide(1), len(chains.snapshot_starts), start_time(chains, start)) - 1
        for place in range(find_targets(chains, scratch, body, start)):
            scratch.examined[snapshot] += 1
            for head in range(find_heads(chains, scratch, body, start, scratch.targets[place])):
                scratch.confirmed[scratch.heads[head], snapshot] += 1
    return 1.0


@kernel
def list_occasions(chains: Chains, scratch: Scratch, body: Ints, head: int, last: int, found: Ints) -> Ints:
    """Fill found [2, limit, 3] with (x, y, t1 <= last) that `head` did not and did confirm. Returns both counts."""
    counts = np.zeros(2, dtype=np.int64)
    scratch.counters[1] = 0
    first, starts, offset, stride = shuffled_starts(chains, body)
    for visit in range(starts):
        if min(counts[0], counts[1]) == found.shape[1] or scratch.counters[1] > _LISTING_EFFORT:
            break
        start = first + (offset + visit * stride) % starts
        key = chains.by_relation.key[chains.starts[start]]
        if time_of(key) > last:
            continue
        for place in range(find_targets(chains, scratch, body, start)):
            if scratch.counters[1] > _LISTING_EFFORT:  # one hub can hold more work than all the other starts
                break
            y, side = scratch.targets[place], 0
            for other in range(find_heads(chains, scratch, body, start, y)):
                side |= scratch.heads[other] == head
            if counts[side] < found.shape[1]:
                row = found[side, counts[side]]
                row[0], row[1], row[2] = minor_of(key), y, time_of(key)
                counts[side] += 1
    return counts
