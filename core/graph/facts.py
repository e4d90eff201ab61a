"""Facts and edges as integer arrays.

A *fact* is a row (subject, relation, object, time). An *edge* has the same columns but a directed
relation: 2r follows relation r and 2r + 1 goes against it, so new relations never renumber old ones.
Fact f gives edges 2f and 2f + 1. A static graph has time 0 throughout.
"""

from collections.abc import Sequence
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Mask = NDArray[np.bool_]

SUBJECT, RELATION, OBJECT, TIME = range(4)


class Fact(NamedTuple):
    subject: int
    relation: int
    object: int
    time: int


class Edge(NamedTuple):
    """A fact as a walk crosses it; `relation` is directed."""

    source: int
    relation: int
    target: int
    time: int

    @property
    def fact(self) -> Fact:
        """The fact in its stored direction."""
        relation, inverse = divmod(self.relation, 2)
        subject, object_ = (self.target, self.source) if inverse else (self.source, self.target)
        return Fact(subject, relation, object_, self.time)

    @property
    def inverse(self) -> "Edge":
        """The same fact, crossed the other way."""
        return Edge(self.target, self.relation ^ 1, self.source, self.time)


class Edges(Sequence[Edge]):
    """Rows [n, 4] read as edges one at a time. A path can hold thousands, of which a reader sees a few."""

    def __init__(self, rows: Ints) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, which: int) -> Edge: ...
    @overload
    def __getitem__(self, which: slice) -> tuple[Edge, ...]: ...
    def __getitem__(self, which: int | slice) -> Edge | tuple[Edge, ...]:
        rows = self._rows[which].tolist()
        return tuple(map(Edge._make, rows)) if isinstance(which, slice) else Edge(*rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Edges) and np.array_equal(self._rows, other._rows)

    def __hash__(self) -> int:
        return hash(self._rows.tobytes())


class Query(NamedTuple):
    """(subject, relation, ?, time); an odd `relation` asks for a fact's subject."""

    subject: int
    relation: int
    time: int


def as_edges(facts: Ints) -> Ints:
    """Facts [n, 4] to edges [2n, 4], each fact followed by its inverse."""
    edges = np.empty((len(facts), 2, 4), dtype=np.int64)
    edges[:, 0] = facts
    edges[:, 0, RELATION] *= 2
    edges[:, 1, SUBJECT] = facts[:, OBJECT]
    edges[:, 1, RELATION] = 2 * facts[:, RELATION] + 1
    edges[:, 1, OBJECT] = facts[:, SUBJECT]
    edges[:, 1, TIME] = facts[:, TIME]
    return edges.reshape(-1, 4)


def as_queries(edges: Ints) -> Ints:
    """Edges [n, 4] to queries [n, 3] (subject, directed relation, time): the answers are left behind."""
    return np.ascontiguousarray(edges[:, [SUBJECT, RELATION, TIME]])


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every position in the ranges [start, stop), as (which range, position)."""
    sizes = stops - starts
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (stops - np.cumsum(sizes))[owner]
