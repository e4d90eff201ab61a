"""Undated edges, laid out so that a step along any relation takes one look-up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....graph.facts import OBJECT, RELATION, SUBJECT, Ints, Mask, Singles
from ....graph.kernel import inlined, lean, unsigned, wide
from ....graph.view import View

Narrow = NDArray[np.int32]
ANY = -2  # a step along whatever relation
COMMON = 32


class Graph(NamedTuple):
    """A *fan* is the edges that leave one entity by one directed relation. The last fan is empty."""

    first_fan: Narrow  # [entities + 1]
    start: Narrow  # [fans + 1], each one's first edge
    relation: Narrow  # [fans]
    target: Narrow  # [edges], ascending within a fan
    mirror: Narrow  # [edges], the fan of each edge's inverse: all who have that relation with that target
    back: Singles  # [edges], 1 over the size of that fan
    directory: Ints  # [⌈relations / 32⌉, entities]: a bit for each relation that it has, under the first such fan
    common: Narrow  # [relations, COMMON], the commonest answers, or -1
    reflexive: Mask  # [relations], whether anything has it with itself


def whole_graph(view: View) -> Graph:
    return view.derived(_whole)


def _whole(view: View) -> Graph:
    return graph_of(view.facts, view)


def graph_of(facts: Ints, view: View) -> Graph:
    """Of some of a view's facts [n, 4]."""
    entities, relations = view.entities, 2 * view.relations
    subject, relation, answer = facts[:, SUBJECT], 2 * facts[:, RELATION], facts[:, OBJECT]
    bits, fan_bits = entities.bit_length(), relations.bit_length()
    ways = (subject, relation, answer), (answer, relation + 1, subject)
    keys = np.concatenate([(source << fan_bits | step) << bits | target for source, step, target in ways])
    keys.sort()
    start = np.flatnonzero(np.diff(fan := keys >> bits, prepend=-1))
    owner, step = fan[start] >> fan_bits, fan[start] & (1 << fan_bits) - 1
    graph = Graph(
        first_fan=np.searchsorted(owner, np.arange(entities + 1)).astype(np.int32),
        start=np.append(start, [len(keys)] * 2).astype(np.int32),
        relation=np.append(step, 0).astype(np.int32),
        target=(keys & (1 << bits) - 1).astype(np.int32),
        mirror=np.empty(len(keys), dtype=np.int32),
        back=np.empty(len(keys), dtype=np.float32),
        directory=np.zeros((-(-relations // 32), entities), dtype=np.int64),
        common=np.full((relations, COMMON), -1, dtype=np.int32),
        reflexive=np.isin(np.arange(relations) & ~1, relation[subject == answer]),
    )
    _link(graph, np.zeros(graph.common.shape, dtype=np.int32))
    return graph


@lean
def _link(graph: Graph, common_size: Narrow) -> None:
    for entity in range(len(graph.first_fan) - 1):
        for fan in range(graph.first_fan[entity], graph.first_fan[entity + 1]):
            relation = graph.relation[fan]
            word = graph.directory[relation >> 5, entity]
            graph.directory[relation >> 5, entity] = (word if word else fan << 32) | 1 << (relation & 31)
            keep_best(graph.common[relation ^ 1], common_size[relation ^ 1], entity, size_of(graph, fan))
    for fan in range(len(graph.relation)):
        for edge in range(graph.start[fan], graph.start[fan + 1]):
            graph.mirror[edge] = fan_of(graph, wide(graph.target[edge]), wide(graph.relation[fan] ^ 1))
            graph.back[edge] = 1 / size_of(graph, wide(graph.mirror[edge]))


@inlined
def keep_best(best: Narrow, scores: NDArray[np.generic], item: int, score: float) -> None:
    """Put an item in its place among the best, whose scores descend, unless it is no better than the last."""
    at = len(best) - 1
    if score > scores[at]:
        while at and scores[at - 1] < score:
            best[at], scores[at] = best[at - 1], scores[at - 1]
            at -= 1
        best[at], scores[at] = item, score


@inlined
def fan_of(graph: Graph, entity: int, relation: int) -> int:
    word = wide(graph.directory[unsigned(relation >> 5), unsigned(entity)])
    earlier = word & (1 << (relation & 31)) - 1  # the next four lines count its bits
    earlier -= earlier >> 1 & 0x55555555
    earlier = (earlier & 0x33333333) + (earlier >> 2 & 0x33333333)
    earlier = (earlier + (earlier >> 4)) & 0x0F0F0F0F
    earlier = (earlier * 0x01010101) >> 24 & 0xFF
    empty = len(graph.relation) - 1
    return empty + (((word >> 32) + earlier - empty) & -(word >> (relation & 31) & 1))  # no branch to mispredict


@inlined
def size_of(graph: Graph, fan: int) -> int:
    return wide(graph.start[unsigned(fan + 1)] - graph.start[unsigned(fan)])


@inlined
def edges_of(graph: Graph, entity: int, relation: int) -> tuple[int, int]:
    """The first edge that leaves an entity by a relation, or by ANY, and their number."""
    if relation == ANY:
        first = wide(graph.start[graph.first_fan[entity]])
        return first, wide(graph.start[graph.first_fan[entity + 1]]) - first
    fan = fan_of(graph, entity, relation)
    return wide(graph.start[unsigned(fan)]), size_of(graph, fan)


@inlined
def spaced(first: int, size: int, reads: int) -> range:
    """At most `reads` of `size` edges, evenly spread. This is what bounds the work at a hub."""
    stride = 1 if size <= reads else (size + reads - 1) // reads
    return range(first + (stride >> 1), first + size, stride)


def targets(graph: Graph, entity: int, relation: int) -> Ints:
    first, size = edges_of(graph, entity, relation)
    return graph.target[first : first + size].astype(np.int64)
