"""One query's evidence, turned back into the facts that it was made of."""

from collections.abc import Iterator

import numpy as np

from ....graph.facts import Edge, Edges, Ints, Query
from ....rules.rule import NO_STEP
from ...answers import Path
from .equation import Weighed
from .evidence import Gatherer
from .graph import ANY, Graph, edges_of, targets
from .sources import KINDS, LIKE_SUBJECT, NEAR, step

_SHOWN = (4, 1, 3, 3)  # of each kind's items for one candidate


def weighed_paths(gatherer: Gatherer, query: Query, answers: list[int], weighed: Weighed) -> Iterator[Path]:
    """The strongest few items of a kind share its whole weight, in proportion to their own."""
    graph, found, weights = gatherer.graph, weighed.evidence, weighed.weights
    kinds = weights.kinds[0].numpy() / weighed.z[0]
    claim = (weights.strength.numpy() * weights.trust.numpy()[found.item_source]).sum(axis=1)
    for slot in np.flatnonzero(np.isin(found.candidate[0], answers)).tolist():
        answer, chains = int(found.candidate[0, slot]), dict[tuple[Edge, ...], float]()
        for kind, most in enumerate(_SHOWN):
            items = np.flatnonzero(found.item_slot == KINDS * slot + kind)
            items = items[np.argsort(-claim[items], kind="stable")[:most]]
            for item, source in zip(items, found.item_source[items], strict=True):
                share, steps = float(kinds[slot, kind] * claim[item] / claim[items].sum()), found.source_steps[source]
                if kind <= NEAR:
                    edges = _chain(gatherer, query.subject, steps[steps != NO_STEP].tolist(), answer)
                    chains[edges] = chains.get(edges, 0.0) + share
                else:
                    alike = _like_subject if kind == LIKE_SUBJECT else _like_answers
                    yield alike(graph, query, answer, share, int(steps[0]), int(found.source_middle[source]))
        yield from (Path(answer, share, "chain" if edges[1:] else "link", edges) for edges, share in chains.items())


def _chain(gatherer: Gatherer, subject: int, body: list[int], answer: int) -> tuple[Edge, ...]:
    """Walk the rule again, then go back from the answer by the likeliest way, to no entity twice if that can be."""
    graph, work, edges = gatherer.graph, gatherer.work, list[Edge]()
    work.front[0, 0], here = subject, answer
    for hop, relation in enumerate(body[:-1]):
        step(graph, work, hop, relation)
    for hop, relation in reversed(list(enumerate(body))):
        first, size = edges_of(graph, here, relation if relation == ANY else relation ^ 1)
        _, edge, place = np.intersect1d(
            graph.target[first : first + size], work.front[hop, : work.width[hop]], return_indices=True
        )
        again = np.isin(work.front[hop, place], [here, *(each.target for each in edges)])
        back = first + edge[np.argmax(work.carried[hop, place, 0] - 2 * again)]
        edges.append(Edge(int(graph.target[back]), int(graph.relation[graph.mirror[back]]), here, 0))
        here = edges[-1].source
    return tuple(edges[::-1])


def _like_subject(graph: Graph, query: Query, answer: int, share: float, trait: int, middle: int) -> Path:
    others = np.setdiff1d(targets(graph, middle, trait ^ 1), query.subject, assume_unique=True)
    asking = graph.directory[query.relation >> 5, others] >> (query.relation & 31) & 1
    peers = np.intersect1d(others, targets(graph, answer, query.relation ^ 1), assume_unique=True)
    edges = _borne_out((query.subject, trait, middle), peers, (peers, query.relation, answer))
    return Path(answer, share, "like_subject", edges, int(asking.sum()))


def _like_answers(graph: Graph, query: Query, answer: int, share: float, trait: int, middle: int) -> Path:
    known = targets(graph, query.subject, query.relation)
    alike = np.intersect1d(known, targets(graph, middle, trait ^ 1), assume_unique=True)
    edges = _borne_out((answer, trait, middle), alike, (query.subject, query.relation, alike))
    return Path(answer, share, "like_answers", edges, len(known))


def _borne_out(trait: tuple[int, int, int], bearers: Ints, fact: tuple[int | Ints, int, int | Ints]) -> Edges:
    """The trait's own edge, then each bearer's and its `fact`."""
    pairs = np.column_stack(np.broadcast_arrays(bearers, *trait[1:], 0, *fact, 0))
    return Edges(np.vstack([(*trait, 0), pairs.reshape(-1, 4)]))
