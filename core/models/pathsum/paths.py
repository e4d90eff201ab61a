"""One query's evidence, turned back into the facts that it was made of."""

from collections.abc import Iterator

import numpy as np

from ...graph.facts import RELATION, Edge, Edges, Floats, Ints, Query
from ...graph.index import MAX_TIME, Index, span
from ...graph.view import View
from ...rules.rule import NO_STEP
from ..answers import Path
from .evidence import LINK_FACTS, Evidence
from .history import History
from .ruled import LONGEST


def weighed_paths(
    view: View,
    history: History,
    query: Query,
    answers: list[int],
    found: Evidence[np.ndarray],
    link_share: Floats,
    chain_share: Floats,
    group_share: Floats,
) -> Iterator[Path]:
    def edges_of(index: Index, major: int, minor: int) -> Ints:
        """The latest first."""
        first, stop = span(index, major, minor, -MAX_TIME, query.time - history.lag)
        return index.edge[first:stop][::-1].astype(np.int64)

    def as_edges(numbers: Ints) -> tuple[Edge, ...]:
        return tuple(map(Edge._make, view.edges[numbers].tolist()))

    for slot, answer in enumerate(found.candidate[0].tolist()):
        if answer not in answers:
            continue
        pair = edges_of(view.by_pair, query.subject, answer)
        for item in np.flatnonzero(found.link[:, 0] == slot):
            read = pair[:LINK_FACTS]
            facts = read[view.edges[read, RELATION] == found.link[item, 1]]
            yield Path(answer, float(link_share[item]), "link", as_edges(facts))
        for item in np.flatnonzero(found.chain[:, 0] == slot):
            hops = found.chain[item, -LONGEST:]
            yield Path(answer, float(chain_share[item]), "chain", as_edges(hops[hops != NO_STEP]))
        if found.grouped[0, slot]:
            groups = [group for group in (history.group[query.subject], found.circle[0]) if group >= 0]
            dealings = [edges_of(history.from_group.edges, group, answer) for group in groups]
            dealings.append(edges_of(history.to_group.edges, query.subject, history.group[answer]))
            # Edges are numbered in time order.
            facts = np.setdiff1d(np.concatenate(dealings), pair)[::-1]
            yield Path(answer, float(group_share[slot]), "group", Edges(view.edges[facts]))
