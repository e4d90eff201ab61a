"""One query's evidence, turned back into the facts that it was made of."""

from collections.abc import Iterator

import numpy as np

from ...graph.facts import Edges, Query
from ...graph.view import View
from ...rules.rule import NO_STEP
from ..answers import Path
from ..links import link_edges, visible
from .equation import Weighed
from .past import Past


def weighed_paths(view: View, past: Past, query: Query, answers: list[int], weighed: Weighed) -> Iterator[Path]:
    """Each has its weight's share of Z."""
    found, weights = weighed.evidence, weighed.weights
    link, chain, group = ((part / weighed.z).ravel().tolist() for part in (weights.link, weights.chain, weights.group))
    groups = [each for each in (past.group[query.subject], found.partner_group[0]) if each >= 0]
    for slot, answer in enumerate(found.candidate[0].tolist()):
        if answer not in answers:
            continue
        for item in np.flatnonzero(found.link_place == slot):
            yield Path(answer, link[item], "link", Edges(link_edges(view, query, answer, found.link_relation[item])))
        for item in np.flatnonzero(found.chain_place == slot):
            hops = found.chain_edges[item]
            yield Path(answer, chain[item], "chain", tuple(map(view.edge, hops[hops != NO_STEP])))
        if found.grouped[0, slot]:
            dealings = [visible(view, query, past.from_group.edges, each, answer) for each in groups]
            dealings.append(visible(view, query, past.to_group.edges, query.subject, past.group[answer]))
            edges = np.setdiff1d(np.concatenate(dealings), visible(view, query, view.by_pair, query.subject, answer))
            _, each_fact = np.unique(edges // 2, return_index=True)  # facts are numbered in time order
            yield Path(answer, group[slot], "group", Edges(view.edges[edges[each_fact][::-1]]))
