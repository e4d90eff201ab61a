"""One piece of look-alike evidence: those that bear an answer out, each in a lane below the fact in question."""

from dataclasses import replace

import networkx as nx

from ...data.dataset import Dataset
from ...graph.facts import Edge, Query
from ...tasks.ranking.prediction import Reason
from .explanation import edge_hop, entity_stop
from .lanes import Hop, Lane, Stop, railway

_DRAWN = 5


def look_alikes_picture(dataset: Dataset, query: Query, path: Reason) -> "nx.DiGraph[str]":
    """Every lane passes through one look-alike, and the first through the entity that they are like."""
    trait, asked = path.edges[0], Edge(query.subject, query.relation, path.ends[1], query.time)
    pairs = [(trait, asked), *zip(path.edges[1::2][:_DRAWN], path.edges[2::2], strict=False)]
    lanes = []
    for shared, answered in pairs:
        walk = (shared.inverse, answered) if path.kind == "like_subject" else (answered, shared)
        hops = [edge_hop(dataset, edge) for edge in walk]
        if answered is asked:
            place = walk.index(asked)
            hops[place] = replace(hops[place], stroke="predicted", caption="predicted")
        lanes.append(Lane(hops, 0.15))
    if more := len(path.alike) + 1 - len(pairs):
        others = Hop("", "", Stop(f"{more:,} more"), stroke="loose")
        lanes.append(Lane([others, Hop("", "", lanes[0].end, stroke="loose")]))
    return railway(entity_stop(dataset, trait.target if path.kind == "like_subject" else query.subject), lanes)
