"""Which pairs a relation path connects. Each head is one bit, so a pass over a relation's edges serves them all."""

import numpy as np
from numpy.typing import NDArray

from ...graph.facts import SUBJECT, Edge, Ints, Mask
from ...graph.index import Index, span
from ...graph.kernel import kernel
from ...graph.view import View
from ...rules.rule import NO_STEP, Body

_WORDS = 16  # of 64 heads each, in one pass


def connects(graph: View, bodies: Ints, pairs: Ints) -> Mask:
    """For pairs [n, 2] and padded bodies [m, longest]: whether a chain of the body joins the pair [n, m]."""
    heads, bit = np.unique(pairs[:, 0], return_inverse=True)
    connected = np.zeros((len(bodies), len(pairs)), dtype=np.bool_)
    for first in range(0, len(heads), 64 * _WORDS):
        some = heads[first : first + 64 * _WORDS]
        rows = np.flatnonzero((bit >= first) & (bit < first + len(some)))
        reached = np.zeros((2, graph.entities, -(-len(some) // 64)), dtype=np.int64)
        asked = np.stack([rows, bit[rows] - first, pairs[rows, 1]], axis=1)
        _spread_heads(graph.by_relation, graph.derived(_sources), bodies, some, asked, reached, connected)
    return connected.T


def chain(graph: View, body: Body, head: int, tail: int) -> tuple[Edge, ...]:
    """One chain of the body from head to tail; empty if there is none."""
    index = graph.by_relation
    reached: dict[int, tuple[int, ...]] = {head: ()}
    for relation in body:
        found = ((edges, slice(*span(index, relation, entity, 0, 0))) for entity, edges in reached.items())
        reached = {
            target: (*edges, edge)
            for edges, rows in found
            for target, edge in zip(index.target[rows].tolist(), index.edge[rows].tolist(), strict=True)
        }
    return tuple(map(graph.edge, reached.get(tail, ())))


def _sources(graph: View) -> NDArray[np.int32]:
    return np.asarray(graph.edges[graph.by_relation.edge, SUBJECT], dtype=np.int32)


@kernel
def _spread_heads(
    index: Index, source: NDArray[np.int32], bodies: Ints, heads: Ints, asked: Ints, reached: Ints, connected: Mask
) -> None:
    """reached[side, e] holds the heads that reach e, if mark[side, e] is the current tick."""
    mark, tick, words = np.zeros(reached.shape[:2], dtype=np.int64), 0, reached.shape[2]
    for body in range(len(bodies)):
        side, tick = 0, tick + 1
        for bit, head in enumerate(heads):
            mark[0, head] = tick
            reached[0, head] = 0
            reached[0, head, bit >> 6] = 1 << (bit & 63)
        for relation in bodies[body]:
            if relation == NO_STEP:
                break
            before, after = reached[side], reached[1 - side]
            for edge in range(index.offsets[relation], index.offsets[relation + 1]):
                here, there = source[edge], index.target[edge]
                if mark[side, here] == tick:
                    keep = -np.int64(mark[1 - side, there] == tick + 1)
                    mark[1 - side, there] = tick + 1
                    for word in range(words):
                        after[there, word] = (after[there, word] & keep) | before[here, word]
            side, tick = 1 - side, tick + 1
        for place in range(len(asked)):
            row, bit, tail = asked[place, 0], asked[place, 1], asked[place, 2]
            connected[body, row] = mark[side, tail] == tick and (reached[side, tail, bit >> 6] >> (bit & 63)) & 1
