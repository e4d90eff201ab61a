"""Indexes from which any decayed count, at any time, is one binary search away."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...graph.facts import Ints, Singles
from ...graph.index import TIME_BITS, Index, bisect, minor_of, pack, time_of
from ...graph.kernel import inlined, inner, kernel
from ...graph.view import Column, View

LIFETIMES = (1.5, 7.0, 40.0, 400.0)  # in time steps
SCALES = len(LIFETIMES)
_THREADS = 4
_OLDEST = 4095  # older facts count as this old


class MaskedQuery(NamedTuple):
    """A query, with what it may not see."""

    subject: int
    relation: int
    time: int
    horizon: int  # the latest time that it sees
    hidden: int  # the fact that a training query asks about, or -1
    answer: int  # that fact's other end, or -1


class Counts(NamedTuple):
    edges: Index
    running: Singles  # [edges, SCALES], the decayed count of each (major, minor) just after each edge


class Past(NamedTuple):
    by_source: Counts
    by_pair: Counts
    by_relation: Counts  # minor: source
    from_group: Counts  # major: the source's group; minor: target
    to_group: Counts  # major: source; minor: the target's group
    of_relation: Index
    of_group: Index
    edges: Ints
    group: Ints
    role: Ints  # 0 for all if groups are not used
    decay: Singles  # [age, SCALES]
    recency: Singles  # [age], the slow decay that shortlists candidates
    per_step: float
    lag: int  # 1 if a query may not see its own time
    grouped: bool


def past_of(view: View, step: float, groups: bool) -> Past:
    group = view.groups.group
    grouped = groups and int(group.max()) + 1 < view.entities  # or every entity is alone in its group
    shared = view if grouped else replace(view, facts=view.facts[:0])
    age = np.arange(_OLDEST + 1)
    decay = np.exp(-np.minimum(age[:, None] / LIFETIMES, 30)).astype(np.float32)

    def counts(view: View, major: Column, minor: Column | None = None) -> Counts:
        return Counts(index := view.index(major, minor), _running(index, decay, 1 / step))

    with ThreadPoolExecutor(_THREADS) as threads:  # a what-if waits for all of these
        building: dict[str, Future[Any]] = {
            "by_pair": threads.submit(counts, view, "source", "target"),
            "from_group": threads.submit(counts, shared, "source group", "target"),
            "to_group": threads.submit(counts, shared, "source", "target group"),
            "by_relation": threads.submit(counts, view, "relation", "source"),
            "by_source": threads.submit(counts, view, "source"),
            "of_relation": threads.submit(view.index, "relation"),
            "of_group": threads.submit(shared.index, "source group"),
        }
    return Past(
        **{name: each.result() for name, each in building.items()},
        edges=view.edges,
        group=group,
        role=view.groups.role * groups,
        decay=decay,
        recency=((age + 1.0) ** -0.6).astype(np.float32),
        per_step=1 / step,
        lag=int(not view.same_time),
        grouped=grouped,
    )


@kernel
def _running(index: Index, decay: Singles, per_step: float) -> Singles:
    running = np.ones((len(index.key), SCALES), dtype=np.float32)
    for major in range(len(index.offsets) - 1):
        for edge in range(index.offsets[major] + 1, index.offsets[major + 1]):
            if minor_of(index.key[edge]) == minor_of(index.key[edge - 1]):
                gap = age_of(index.key[edge - 1], time_of(index.key[edge]), per_step)
                for scale in range(SCALES):
                    running[edge, scale] += running[edge - 1, scale] * decay[gap, scale]
    return running


@inlined
def age_of(key: int, now: int, per_step: float) -> int:
    """In whole steps, rounded up, so that 0 means the very same time."""
    return min(int((now - time_of(key)) * per_step + 0.999999), _OLDEST)


@inlined
def end_of(index: Index, major: int, minor: int, last: int) -> int:
    """One past the latest edge of (major, minor) up to time `last`."""
    return bisect(index.key, index.offsets[major], index.offsets[major + 1], pack(minor, last))


class Searches(NamedTuple):
    """Work space for one search for each candidate."""

    major: Ints
    minor: Ints
    end: Ints  # the result, as from `end_of`
    left: Ints


@inner
def add_counts(past: Past, counts: Counts, searches: Searches, now: int, out: Singles, column: int) -> None:
    """Add each search's decayed counts, as seen from `now`, to out [n, ...] from `column` on.

    The binary searches advance together, so that their waits for memory overlap.
    """
    offsets, keys, (major, minor, end, left) = counts.edges.offsets, counts.edges.key, searches
    latest, longest = pack(0, now - past.lag), 0
    for row in range(len(out)):
        end[row] = offsets[major[row]]
        left[row] = offsets[major[row] + 1] - end[row]
        longest = max(longest, left[row])
    while longest:
        longest >>= 1
        for row in range(np.uint64(len(out))):
            half = left[row] >> 1
            probe = keys[np.uint64(min(end[row] + half, len(keys) - 1))]
            end[row] += (left[row] - half) & -np.int64(probe <= (minor[row] << TIME_BITS) + latest)
            left[row] = half
    for row in range(len(out)):
        last = end[row] - 1
        if last >= offsets[major[row]] and minor_of(keys[last]) == minor[row]:
            age = age_of(keys[last], now, past.per_step)
            for scale in range(SCALES):
                out[row, column + scale] += counts.running[last, scale] * past.decay[age, scale]
