"""The facts that join a query's subject directly to an entity."""

import numpy as np

from ..graph.facts import RELATION, Ints, Mask, Query, ranges
from ..graph.index import MAX_TIME, Index, span, spans
from ..graph.view import View

NO_RETURN = "a walk that ends where it began is no answer, unless the subject has had this relation with itself"


def visible(view: View, query: Query, index: Index, major: int, minor: int) -> Ints:
    """The numbers of the edges of (major, minor) that the query sees, the latest first."""
    first, stop = span(index, major, minor, -MAX_TIME, int(view.horizon(np.array(query.time))))
    return index.edge[first:stop][::-1].astype(np.int64)


def edges_between(view: View, query: Query, entity: int) -> Ints:
    """An edge [n, 4] for each fact between the subject and `entity` that the query sees, the latest first."""
    edges = view.edges[visible(view, query, view.by_pair, query.subject, entity)]
    return edges.compress(edges[:, RELATION] % 2 == 0, axis=0) if entity == query.subject else edges


def link_edges(view: View, query: Query, entity: int, relation: int) -> Ints:
    """The visible edges [n, 4] of one directed relation from the subject to `entity`, the latest first."""
    edges = view.edges.take(visible(view, query, view.by_pair, query.subject, entity), axis=0)
    return edges.compress(edges[:, RELATION] == relation, axis=0)


def counts_as_answer(view: View, queries: Ints, query: Ints, end: Ints) -> Mask:
    """For walks [n] of queries [B, 3]. One that ends where it began, having left or not, has found nobody.

    It counts only if the subject has had this very relation with itself.
    """
    subject, relation, time = queries.T.copy()
    owner, position = ranges(*spans(view.by_pair, subject, subject, np.full(len(time), -MAX_TIME), view.horizon(time)))
    reflexive = owner[view.by_pair.relation[position] == relation[owner]]
    return np.asarray((end != subject[query]) | np.isin(query, reflexive))
