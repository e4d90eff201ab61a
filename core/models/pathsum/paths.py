"""One query's evidence, turned back into the facts that it was made of."""

from collections.abc import Iterator

import numpy as np

from ...graph.facts import Edges, Floats, Ints, Query
from ...graph.index import MAX_TIME, Index, span
from ...graph.view import View
from ...rules.rule import NO_STEP
from ..answers import Path
from ..links import link_edges
from .evidence import Evidence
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
        first, stop = span(index, major, minor, -MAX_TIME, query.time - history.lag)
        return index.edge[first:stop].astype(np.int64)

    for slot, answer in enumerate(found.candidate[0].tolist()):
        if answer not in answers:
            continue
        for item in np.flatnonzero(found.link[:, 0] == slot):
            repeats = link_edges(view, query, answer, found.link[item, 1])
            yield Path(answer, float(link_share[item]), "link", Edges(repeats))
        for item in np.flatnonzero(found.chain[:, 0] == slot):
            hops = found.chain[item, -LONGEST:]
            yield Path(answer, float(chain_share[item]), "chain", tuple(map(view.edge, hops[hops != NO_STEP])))
        if found.grouped[0, slot]:
            groups = [group for group in (history.group[query.subject], found.circle[0]) if group >= 0]
            dealings = [edges_of(history.from_group.edges, group, answer) for group in groups]
            dealings.append(edges_of(history.to_group.edges, query.subject, history.group[answer]))
            edges = np.setdiff1d(np.concatenate(dealings), edges_of(view.by_pair, query.subject, answer))
            _, each_fact = np.unique(edges // 2, return_index=True)  # facts are numbered in time order
            yield Path(answer, float(group_share[slot]), "group", Edges(view.edges[edges[each_fact][::-1]]))
