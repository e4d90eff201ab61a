"""Which chains of relations lead from a fact's subject to its object: walks from both ends, joined in the middle."""

from typing import NamedTuple

import numpy as np

from ....graph.facts import OBJECT, RELATION, SUBJECT, Floats, Ints
from ....graph.kernel import inlined, inner, lean, wide
from ....rules.rule import NO_STEP
from .graph import ANY, Graph, edges_of, size_of, spaced

LONGEST = 5
_LEVEL = 2048  # walks of one length from one end
_SPARSE = 1000  # two steps from the far end are taken only where they reach no more than this
_SLOTS, _PROBES = 1 << 14, 8
_LEAST_SUPPORT = 2


class _Walks(NamedTuple):
    """A tree, whose root is walk 0."""

    entity: Ints
    relation: Ints
    parent: Ints
    chance: Floats  # [walks, 2]: that a random walk along its relations goes this way, outwards and inwards
    next: Ints  # another walk to the same entity, or 0

    @classmethod
    def empty(cls) -> "_Walks":
        entity, relation, parent, following = np.zeros((4, 3 * _LEVEL + 1), dtype=np.int64)
        return cls(entity, relation, parent, np.ones((len(entity), 2)), following)


class _Bodies(NamedTuple):
    """A hash table. A body that finds it crowded is dropped, by when the common ones are in."""

    code: Ints
    steps: Ints  # [slots + 1, LONGEST]; the last row is for spelling one out
    last_fact: Ints
    support: Ints
    chance: Floats  # [slots, 2], for that fact
    score: Floats  # [slots, 2]: Σ √chance over facts, from the subject and from the object


def mine_bodies(graph: Graph, facts: Ints, most: int) -> Ints:
    """For sample facts [n, 4] of one relation, the best bodies [2, most, LONGEST] of its two directions."""
    code, last_fact, support = np.zeros((3, _SLOTS), dtype=np.int64)
    chance, score = np.zeros((2, _SLOTS, 2))
    found = _Bodies(code, np.empty((_SLOTS + 1, LONGEST), dtype=np.int64), last_fact, support, chance, score)
    _mine(graph, facts, _Walks.empty(), _Walks.empty(), np.zeros(len(graph.first_fan), dtype=np.int64), found)
    slots = np.flatnonzero(found.support >= _LEAST_SUPPORT)
    bodies = np.full((2, most, LONGEST), NO_STEP)
    for way in range(2):
        best = found.steps[slots[np.argsort(-found.score[slots, way], kind="stable")[:most]]]
        if way:
            place = (best != NO_STEP).sum(axis=1, keepdims=True) - 1 - np.arange(LONGEST)
            best = np.where(place >= 0, np.take_along_axis(best, place, axis=1) ^ 1, NO_STEP)
        bodies[way, : len(best)] = best
    return bodies


@lean
def _mine(graph: Graph, facts: Ints, near: _Walks, far: _Walks, first_at: Ints, found: _Bodies) -> None:
    """The longer walks leave from the end with fewer edges. `first_at` [entities] lists the far walks by their end."""
    for number in range(len(facts)):
        start, end = facts[number, SUBJECT], facts[number, OBJECT]
        way = wide(edges_of(graph, start, wide(ANY))[1] > edges_of(graph, end, wide(ANY))[1])
        near.entity[0], far.entity[0] = (end, start) if way else (start, end)
        far_one = _extend(graph, far, wide(0), wide(1), wide(-1))
        sparse = _reach(graph, far, wide(1), far_one) <= _SPARSE
        far_two = _extend(graph, far, wide(1), far_one, near.entity[0]) if sparse else far_one
        near_one = _extend(graph, near, wide(0), wide(1), far.entity[0])
        near_two = _extend(graph, near, wide(1), near_one, far.entity[0])
        sparse = sparse and _reach(graph, near, near_one, near_two) <= 4 * _LEVEL
        near_three = _extend(graph, near, near_one, near_two, far.entity[0]) if sparse else near_two
        for walk in range(1, far_two):
            far.next[walk], first_at[far.entity[walk]] = first_at[far.entity[walk]], walk
        for walk in range(near_three):
            other = first_at[near.entity[walk]]
            while other:  # each length is made in one way only: 0 + 1, 1 + 1, 2 + 1, 2 + 2 or 3 + 2
                once = walk < near_two if other < far_one else walk >= near_one
                is_the_fact = not walk and far.relation[other] ^ 1 ^ way == 2 * facts[number, RELATION]
                if (
                    once
                    and not is_the_fact
                    and not (other >= far_one and _passes(near, walk, far.entity[far.parent[other]]))
                ):
                    _count(near, walk, far, other, way, number + 1, found)
                other = far.next[other]
        for walk in range(1, far_two):
            first_at[far.entity[walk]] = 0


@inner
def _reach(graph: Graph, walks: _Walks, first: int, stop: int) -> int:
    total = 0
    for walk in range(first, stop):
        total += edges_of(graph, walks.entity[walk], wide(ANY))[1]
    return total


@inlined
def _passes(walks: _Walks, walk: int, entity: int) -> bool:
    while walk and walks.entity[walk] != entity:
        walk = walks.parent[walk]
    return bool(walks.entity[walk] == entity)


@inner
def _extend(graph: Graph, walks: _Walks, first: int, stop: int, avoided: int) -> int:
    """Add a step to the walks in [first, stop), to no entity twice. Returns the new number of walks."""
    count, limit = stop, stop + _LEVEL
    for walk in range(first, stop):
        first_fan, stop_fan = graph.first_fan[walks.entity[walk]], graph.first_fan[walks.entity[walk] + 1]
        share = count + (limit - count) // min(stop - walk, 1 + (stop - walk) // 2)
        for fan in range(first_fan, stop_fan):
            size = size_of(graph, fan)
            edges = spaced(wide(graph.start[fan]), size, max(2 * (share - count) // (stop_fan - fan + 1), 1))
            for edge in edges:
                target = wide(graph.target[edge])
                if count < limit and target != avoided and not _passes(walks, walk, target):
                    walks.entity[count], walks.relation[count], walks.parent[count] = target, graph.relation[fan], walk
                    walks.chance[count, 0] = walks.chance[walk, 0] / size
                    walks.chance[count, 1] = walks.chance[walk, 1] * graph.back[edge]
                    count += 1
    return count


@inner
def _count(near: _Walks, walk: int, far: _Walks, other: int, way: int, fact: int, found: _Bodies) -> None:
    """Credit the body of two walks that meet. With `way` 1, the near one left from the object."""
    chances = near.chance[walk, 0] * far.chance[other, 1], near.chance[walk, 1] * far.chance[other, 0]
    (head, outwards), (tail, inwards) = ((far, other), (near, walk)) if way else ((near, walk), (far, other))
    steps, length, at = found.steps[_SLOTS], 0, outwards
    while at:
        length, at = length + 1, head.parent[at]
    for hop in range(LONGEST):
        if hop < length:
            steps[length - 1 - hop], outwards = head.relation[outwards], head.parent[outwards]
        else:
            steps[hop], inwards = tail.relation[inwards] ^ 1 if inwards else NO_STEP, tail.parent[inwards]
    code = 1
    for step in steps:
        code = (code + step + 2) * 0x2545F4914F6CDD1D
    for probe in range(_PROBES):
        slot = ((code >> 40) + probe) & (_SLOTS - 1)
        if found.support[slot] and found.code[slot] != code:
            continue
        found.code[slot], again = code, found.last_fact[slot] == fact
        found.support[slot] += not again
        found.last_fact[slot] = fact
        for hop in range(LONGEST):
            found.steps[slot, hop] = steps[hop]
        for end in range(2):
            before = found.chance[slot, end] * again
            found.chance[slot, end] = before + chances[end ^ way]
            found.score[slot, end] += np.sqrt(found.chance[slot, end]) - np.sqrt(before)
        return
