"""One relation to be explained by paths, on the graph without it (Eq. 1)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ...graph.facts import OBJECT, RELATION, SUBJECT, Ints, Mask
from ...graph.index import Index, build_index
from ...graph.view import View

FALSE_TAILS = 10


@dataclass(frozen=True, eq=False)
class RelationTask:
    relation: int
    graph: View  # the training facts of every other relation
    pairs: Ints  # [n, 2], the head and tail of the relation's training facts
    linked_share: float = 1.0  # of its `linked` pairs, that are worth training on

    @classmethod
    def of(cls, training: View, relation: int) -> "RelationTask":
        others = training.facts[training.facts[:, RELATION] != relation]
        return cls(relation, replace(training, facts=others), pairs_of(training.facts, relation))

    def like(self, asked: Ints) -> "RelationTask":
        """For questions like these pairs [n, 2]. In FB15K-237, many training pairs are linked and no held-out one is.

        An agent that trained on them all would earn most of its rewards in one step, and learn no longer path.
        """
        usual = self.linked(self.pairs).mean()
        share = (self.linked(asked).sum() + 1) / (usual * len(asked) + 1)
        return replace(self, linked_share=min(float(share), 1.0))

    def linked(self, pairs: Ints) -> Mask:
        """Whether one step joins each of pairs [n, 2]."""
        edges = self.graph.edges[np.isin(self.graph.edges[:, SUBJECT], pairs[:, 0])]
        return among(pairs, edges[:, [SUBJECT, OBJECT]])

    @property
    def actions(self) -> int:
        """Directed relations (Eq. 5), then stop."""
        return 2 * self.graph.relations + 1

    @cached_property
    def index(self) -> Index:
        """Major: source. Minor: directed relation."""
        edges = self.graph.edges
        return build_index(edges, edges[:, SUBJECT], self.graph.entities, edges[:, RELATION], self.actions)

    @cached_property
    def has(self) -> sparse.csr_array:
        """[entities, actions]: whether the entity has the directed relation."""
        edges = self.graph.edges
        places = edges[:, SUBJECT], edges[:, RELATION]
        return sparse.csr_array((np.ones(len(edges), np.bool_), places), shape=(self.graph.entities, self.actions))

    @cached_property
    def walkable(self) -> Ints:
        return self.walkable_of(self.pairs)

    def walkable_of(self, pairs: Ints) -> Ints:
        """The pairs with an edge at both ends, or all of them if none has."""
        has_edges = (np.diff(self.index.offsets)[pairs] > 0).all(axis=1)
        return pairs[has_edges] if has_edges.any() else pairs


def pairs_of(facts: Ints, relation: int) -> Ints:
    """Sorted pairs [n, 2]. A fact from an entity to itself needs no path, so it is left out."""
    chosen = (facts[:, RELATION] == relation) & (facts[:, SUBJECT] != facts[:, OBJECT])
    return np.unique(facts[chosen][:, [SUBJECT, OBJECT]], axis=0)


def among(pairs: Ints, others: Ints) -> Mask:
    """Whether each of pairs [n, 2] is one of the others [m, 2]."""
    return np.isin(pairs @ [1 << 32, 1], others @ [1 << 32, 1])


def false_pairs(pairs: Ints, truth: Ints, entities: int, random: np.random.Generator) -> tuple[Ints, Ints]:
    """For each of pairs [n, 2], up to ten with its head and other tails of `truth` [m, 2], none of them true.

    Returns whose each is, and the pairs. A head that has every tail of the relation gets other entities.
    """
    true_tails: dict[int, set[int]] = {}
    for head, tail in truth.tolist():
        true_tails.setdefault(head, {head}).add(tail)
    pools, owners, found = (np.unique(truth[:, 1]), np.arange(entities)), [], []
    for owner, head in enumerate(pairs[:, 0].tolist()):
        for pool in pools:
            drawn = random.choice(pool, min(len(pool), FALSE_TAILS + len(true_tails[head])), replace=False)
            if tails := [tail for tail in drawn.tolist() if tail not in true_tails[head]][:FALSE_TAILS]:
                owners += [owner] * len(tails)
                found += [(head, tail) for tail in tails]
                break
    return np.array(owners, dtype=np.int64), np.array(found, dtype=np.int64).reshape(-1, 2)
