"""What a body's pairs say when each has one vote, however busy it is."""

from typing import NamedTuple

import numpy as np

from ..graph.facts import Floats, Ints
from ..graph.index import bisect, minor_of, span, time_of
from ..graph.kernel import inlined, kernel, wide
from .chains import GOLDEN, Chains, Scratch, find_heads, find_targets, start_time

_FEWEST_SOURCES = 4


class Sources(NamedTuple):
    """Each is an x with its starts, which lie together in time order. They hold all the occasions of x's pairs."""

    first: Ints
    size: Ints
    taken: Ints  # how many of them to examine


def sources_of(chains: Chains, relation: int, last: int) -> Sources:
    """Those of a body's first relation, with their starts up to time `last`. The quietest comes first."""
    starts = np.arange(*chains.first_start[relation : relation + 2])
    keys = chains.by_relation.key[chains.starts[starts]]
    kept = time_of(keys) <= last  # type: ignore[arg-type]
    _, first, size = np.unique(minor_of(keys[kept]), return_index=True, return_counts=True)
    order = np.argsort(size, kind="stable")
    return Sources(starts[kept][first[order]], size[order], size[order])


def sample_sources(sources: Sources, share: float, body: Ints) -> Sources:
    """About that share of the starts, from quiet and busy sources alike. Only the very busiest are thinned."""
    budget = int(share * sources.size.sum()) + _FEWEST_SOURCES
    order = np.argsort((np.random.default_rng(body).random() + GOLDEN * np.arange(len(sources.size))) % 1)
    taken = np.minimum(sources.size[order], budget // _FEWEST_SOURCES)
    chosen = np.cumsum(taken) - taken < budget
    return Sources(sources.first[order[chosen]], sources.size[order[chosen]], taken[chosen])


@kernel
def poll(chains: Chains, scratch: Scratch, body: Ints, sources: Sources, since: int) -> tuple[int, Floats, Floats]:
    """Returns the number of pairs with an occasion from time `since` on, their votes, and the crowds of all pairs.

    Votes [3, directed relations] are sums over pairs of a head's share before, its share after, and its rise squared.
    """
    votes, own, pairs = np.zeros((3, len(scratch.heads))), np.zeros((2, len(scratch.heads))), 0
    crowds = np.zeros((2, len(scratch.examined)))
    latest = np.zeros(len(scratch.targets), dtype=np.int64)  # each y's latest place in `found`
    for source in range(len(sources.first)):
        stands_for = sources.size[source] / sources.taken[source]
        found = [(0, 0, 0)]  # occasions as (start, y, the place of the pair's previous one), after a blank
        for nth in range(sources.taken[source]):
            start = sources.first[source] + int((nth + 0.5) * stands_for)
            for place in range(find_targets(chains, scratch, body, start)):
                y = scratch.targets[place]
                found.append((start, y, latest[y]))
                latest[y] = len(found) - 1
        starts = np.empty(sources.taken[source], dtype=np.int64)  # of one pair, the latest first
        for _, y, _ in found:
            size = voting = 0
            while latest[y]:
                starts[size], _, latest[y] = found[latest[y]]
                voting += start_time(chains, starts[size]) >= since
                size += 1
            _crowd(chains, starts[:size], stands_for, crowds)
            _vote(chains, scratch, body, starts[:voting], y, votes, own)
            pairs += voting > 0
    return pairs, votes, crowds


@inlined
def _crowd(chains: Chains, starts: Ints, stands_for: float, crowds: Floats) -> None:
    """Add one pair to crowds [2, snapshots]: its occasions, and for each of them the others. The last is for all."""
    previous = together = 0
    for nth in range(len(starts)):
        snapshot = (
            bisect(chains.snapshot_starts, wide(1), len(chains.snapshot_starts), start_time(chains, starts[nth])) - 1
        )
        together *= snapshot == previous
        for column, others in ((snapshot, together), (-1, nth)):
            crowds[0, column] += stands_for
            crowds[1, column] += 2 * others * stands_for**2
        previous, together = snapshot, together + 1


@inlined
def _vote(chains: Chains, scratch: Scratch, body: Ints, starts: Ints, y: int, votes: Floats, own: Floats) -> None:
    """Add one pair's vote. own [2, directed relations] holds each head's rise so far, and the pair that it is of."""
    scratch.counters[0] += 1
    pair = scratch.counters[0]
    for start in starts:
        for side in range(2):
            found = find_heads(chains, scratch, body, start, y) if side else _earlier_heads(chains, scratch, start, y)
            for head in scratch.heads[:found]:
                rise = own[0, head] * (own[1, head] == pair)
                own[0, head], own[1, head] = rise + (2 * side - 1) / len(starts), pair
                votes[side, head] += 1 / len(starts)
                votes[2, head] += own[0, head] ** 2 - rise**2


@inlined
def _earlier_heads(chains: Chains, scratch: Scratch, start: int, y: int) -> int:
    """`find_heads` for the window before the occasion."""
    key = chains.by_relation.key[chains.starts[start]]
    first, stop = span(chains.by_pair, minor_of(key), y, time_of(key) - chains.window, time_of(key) - 1)
    scratch.counters[0] += 1
    found = 0
    for head in chains.by_pair.relation[first:stop]:
        if scratch.head_mark[head] != scratch.counters[0]:
            scratch.head_mark[head] = scratch.counters[0]
            scratch.heads[found] = head
            found += 1
    return found
