"""All that the model may see: the facts up to one time, counted in every way that the evidence needs."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Floats, Ints, Mask, Singles, as_edges, ranges
from ...graph.index import MAX_TIME, Index, bisect, pack
from ...graph.kernel import lean
from .tally import LASTING, RECENT, TOTAL, Tally

PARTNERS = 6  # an entity's latest partners, among which common neighbours are sought
_PARTNER_EDGES, _HABIT_EDGES = 48, 256  # how far back an entity's edges are read for partners, and for habits
_SEQUEL_PRIOR = 30  # facts


class Timing(NamedTuple):
    """All in the clock's unit."""

    horizon: int
    step: int  # the usual gap between times
    day: int  # 0 on a clock without days

    @property
    def tick(self) -> float:
        """The unit of ages, so that seconds and years look alike to the network."""
        return max(self.horizon / 7, float(self.step))


class CountedPast:
    """Of time-sorted facts [n, 4], none later than `now`. `group` [entities] is each entity's group."""

    def __init__(self, facts: Ints, now: int, group: Ints, timing: Timing) -> None:
        self.facts, self.now, self.group, self.timing = facts, now, group, timing
        self.relations = relations = int(facts[:, RELATION].max(initial=0)) + 1  # not even later names may count
        self.entities = entities = len(group)
        edges = as_edges(facts)
        source, relation, target, time = edges.T
        tick, groups = timing.tick, int(group.max()) + 1

        self.by_direction = Tally(edges, source, entities, relation % 2, tick)
        self.by_relation = Tally(edges, source, entities, relation, tick)
        self.by_group = Tally(edges, source, entities, group[target], tick)
        self.between_groups = Tally(edges, group[source], groups, group[target], tick)
        self.sent = Tally(facts, facts[:, SUBJECT], entities, facts[:, OBJECT], tick)
        self.contacts = Tally(edges, source, entities, target, tick, once_per_tick=True)

        # Linked pairs, both ways round and in order of their keys.
        by_pair = self.contacts.index.edge
        keys = self.pair_key(source, target)[by_pair]
        opens = np.diff(keys, prepend=-1) > 0
        self.pairs, self.linked_since = keys[opens], time[by_pair[opens]]
        pair = np.empty(len(edges), dtype=np.int64)
        pair[by_pair] = opens.cumsum() - 1
        firsts = edges[np.sort(by_pair[opens])]
        self.new_partners = Tally(firsts, firsts[:, SUBJECT], entities, firsts[:, RELATION] % 2, tick)

        # A link is a pair with one directed relation.
        self.by_link = Tally(edges, pair, len(self.pairs), relation, tick)
        by_link = self.by_link.index.edge
        firsts = by_link[np.diff((pair * 2 * relations + relation)[by_link], prepend=-1) > 0]
        self._link_relation, self._link_since = relation[firsts], time[firsts]
        self._link_offsets = np.searchsorted(pair[firsts], np.arange(len(self.pairs) + 1))

        self.has_loops = bool((facts[:, SUBJECT] == facts[:, OBJECT]).any())

    def pair_key(self, subject: Ints, object_: Ints) -> Ints:
        return subject * self.entities + object_

    def between(self, origin: int, until: int) -> Ints:
        """The facts [n, 4] of the window (origin, until]."""
        start, stop = np.searchsorted(self._times, [origin, until], "right")
        return self.facts[start:stop]

    @cached_property
    def _times(self) -> Ints:
        return self.facts[:, TIME].copy()

    @cached_property
    def relation_shares(self) -> Singles:
        """[relations]: 0 for one that has not occurred."""
        counts = np.bincount(self.facts[:, RELATION], minlength=self.relations)
        return (counts / max(len(self.facts), 1)).astype(np.float32)

    @cached_property
    def sequel_shares(self) -> Singles:
        """[2 · relations, relations]: what pairs did next after each directed relation, drawn towards the usual."""
        index, relations = self.contacts.index, self.relations
        edge, time = index.edge, self._times[index.edge // 2]
        later = np.flatnonzero(edge % 2 == 0)
        subject, _, object_, _ = self.facts[edge[later] // 2].T
        start, stop = self.contacts.spans(subject, object_, time[later] - 1)
        soon = (start < stop) & (time[later] - time[stop - 1] <= self.timing.horizon)
        cells = index.relation[stop[soon] - 1].astype(np.int64) * relations + index.relation[later[soon]] // 2
        counts = np.bincount(cells, minlength=2 * relations**2).reshape(-1, relations)
        shares: Floats = np.maximum(counts - 1, 0) + _SEQUEL_PRIOR * self.relation_shares  # once may be chance
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
        return shares.astype(np.float32)

    def activity(self, origin: int) -> Floats:
        """A rough measure [entities] of how busy each is, to choose whom to look at. It is 0 for one not yet seen."""
        everyone, origins = np.arange(self.entities), np.full(self.entities, origin)
        did, received = (self.by_direction.at(everyone, np.full(self.entities, way), origins) for way in (0, 1))
        return _roughly(did + received) + 0.05 * ((did + received)[:, TOTAL] > 0)

    def heat(self, subject: Ints, object_: Ints, origin: Ints) -> Floats:
        """The same for pairs [n]."""
        return _roughly(self.contacts.at(subject, object_, origin))

    def links(self, subject: Ints, object_: Ints, origin: Ints) -> tuple[Ints, Ints, Ints]:
        """Each directed relation that had linked those pairs [n]: (which of the n, its place in `pairs`, relation)."""
        keys = self.pair_key(subject, object_)
        start, stop = np.searchsorted(self.pairs, keys), np.searchsorted(self.pairs, keys, "right")
        owner, link = ranges(self._link_offsets[start], self._link_offsets[stop])
        known = self._link_since[link] <= origin[owner]
        return owner[known], start[owner[known]], self._link_relation[link[known]]

    def partners(self, entity: Ints, origin: Ints) -> Ints:
        """[n, PARTNERS], padded with −1."""
        partners = np.full((len(entity), PARTNERS), -1)
        _fill_partners(self.by_direction.index, entity.copy(), origin.copy(), partners)
        return partners

    def habits(self, entity: Ints, direction: int, origin: Ints) -> Singles:
        """Counts [n, relations] of what each entity lately did (direction 0) or received (1)."""
        start, stop = self.by_direction.spans(entity, np.full(len(entity), direction), origin)
        counts = np.zeros((len(entity), self.relations), dtype=np.float32)
        _count_relations(self.by_direction.index.relation, np.maximum(start, stop - _HABIT_EDGES), stop, counts)
        return counts

    def edges_between(self, one: int, other: int) -> Ints:
        """The numbers of the edges from one entity to another, in time order."""
        return self.contacts.edges(one, other, self.now)

    def edges_between_groups(self, one: int, other: int) -> Ints:
        return self.between_groups.edges(self.group[one], self.group[other], self.now)


def _roughly(readings: Singles) -> Floats:
    return (readings[:, RECENT] + 0.3 * readings[:, LASTING]).astype(np.float64)


def among(keys: Ints, ascending: Ints) -> Mask:
    return np.searchsorted(ascending, keys) < np.searchsorted(ascending, keys, "right")


@lean
def _fill_partners(index: Index, entity: Ints, origin: Ints, partners: Ints) -> None:
    """Walks back through what the entity did and what it received, always taking the later edge."""
    for row in range(len(entity)):
        low, high = index.offsets[entity[row]], index.offsets[entity[row] + 1]
        middle = bisect(index.key, low, high, pack(0, MAX_TIME))
        did = bisect(index.key, low, middle, pack(0, origin[row]))
        received = bisect(index.key, middle, high, pack(1, origin[row]))
        found = 0
        for _ in range(min(did - low + received - middle, _PARTNER_EDGES)):
            if received == middle or (did > low and index.edge[did - 1] > index.edge[received - 1]):
                did -= 1
                partner = index.target[did]
            else:
                received -= 1
                partner = index.target[received]
            fresh = partner != entity[row]
            for earlier in range(found):
                fresh &= partners[row, earlier] != partner
            if fresh:
                partners[row, found] = partner
                found += 1
                if found == PARTNERS:
                    break


@lean
def _count_relations(relation: NDArray[np.int32], start: Ints, stop: Ints, counts: Singles) -> None:
    for row in range(len(start)):
        for at in range(start[row], stop[row]):
            counts[row, relation[at] >> 1] += 1
