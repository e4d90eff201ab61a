"""Breadth-first search from both ends: the ceiling of every walker, and DeepPath's teacher."""

import numpy as np

from ...graph.facts import Ints
from ...graph.index import Index
from ...graph.kernel import kernel
from .task import RelationTask
from .walks import Walks


def shortest_walks(task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
    """For each of pairs [n, 2] one of the shortest paths, if it has at most `steps` edges."""
    walks = Walks.unwalked(pairs[:, 0], steps)
    _search(task.index, np.ascontiguousarray(pairs), random.integers(1 << 30, size=len(pairs)), walks)
    return walks


@kernel
def _search(index: Index, pairs: Ints, shuffle: Ints, walks: Walks) -> None:
    """Side 0 grows from the source and side 1 from the target, the smaller frontier first."""
    shape = (2, len(index.offsets) - 1)
    seen, parent, relation, queue = np.full(shape, -1), np.full(shape, -1), np.full(shape, -1), np.full(shape, -1)
    first, size, depth = np.zeros(2, np.int64), np.zeros(2, np.int64), np.zeros(2, np.int64)
    for walk in range(len(pairs)):
        for side in range(2):
            seen[side, pairs[walk, side]], queue[side, 0] = walk, pairs[walk, side]
            first[side], size[side], depth[side] = 0, 1, 0
        meeting = -1
        while meeting < 0 and first[0] < size[0] and first[1] < size[1] and depth.sum() < walks.action.shape[1]:
            side = int(size[1] - first[1] < size[0] - first[0])
            start, frontier = first[side], size[side] - first[side]
            first[side] = size[side]
            depth[side] += 1
            for place in range(frontier):
                entity = queue[side, start + (place + shuffle[walk]) % frontier]
                degree = index.offsets[entity + 1] - index.offsets[entity]
                for turn in range(degree if meeting < 0 else 0):
                    edge = index.offsets[entity] + (turn + shuffle[walk]) % degree
                    reached = index.target[edge]
                    if seen[side, reached] != walk:
                        seen[side, reached], parent[side, reached] = walk, entity
                        relation[side, reached], queue[side, size[side]] = index.relation[edge], reached
                        size[side] += 1
                        if seen[1 - side, reached] == walk:
                            meeting = reached
                            break
        if meeting < 0:
            continue
        walks.arrived[walk] = True
        walks.valid[walk, : depth.sum()] = True
        walks.entity[walk, depth.sum() :] = pairs[walk, 1]
        entity = meeting
        for step in range(depth[0] - 1, -1, -1):
            walks.entity[walk, step + 1], walks.action[walk, step] = entity, relation[0, entity]
            entity = parent[0, entity]
        entity = meeting
        for step in range(depth[0], depth.sum()):
            walks.entity[walk, step], walks.action[walk, step] = entity, relation[1, entity] ^ 1
            entity = parent[1, entity]
