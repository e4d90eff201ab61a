"""Good first questions to put to a run, found among its test queries."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from core.data.splits import TEST
from core.errors import ChronopathError
from core.graph.facts import OBJECT, RELATION, SUBJECT, TIME, Edge, Ints, Mask, Query
from core.tasks.ranking.breakdown import NOVELTY, novelty
from core.tasks.ranking.ranks import load_ranks

if TYPE_CHECKING:
    from core.tasks.ranking.missing import Missing
    from core.tasks.ranking.predictor import Predictor

MULTI_HOP, HITS, MISSES, NEW = "Multi-hop cases", "Confident hits", "Confident misses", "New entities"
MISSING = "Likely missing"
_EACH, _TRIED = 4, 30
_CONFIDENT = 0.5
_TELLING = 0.01  # a path with less probability explains little
_DOUBT = 4  # unconfirmed occasions added to every rule, so that 2 of 2 does not come first


class Starter(NamedTuple):
    query: Query
    answer: int  # the one that the data records, or else the one that it likely lacks


def likely_missing(missing: "Missing") -> dict[str, list[Starter]]:
    asked = [each.prediction for each in missing.suggest(3 * _EACH)]
    return {MISSING: [Starter(each.query, each.answers[0].entity) for each in asked]} if asked else {}


def starting_queries(predictor: "Predictor") -> dict[str, list[Starter]]:
    """Kinds that the run has no example of are left out; there is always at least one query."""
    dataset, latest = predictor.dataset, predictor.run.checked_snapshot(None)
    snapshot = next((i for i in range(latest, 0, -1) if len(dataset.part(i, TEST))), 0)
    found = {"The paper's example": _papers_example(predictor)}
    if len(tests := dataset.examples(snapshot, TEST)):
        ranked = load_ranks(predictor.run, snapshot, snapshot)
        kind, hit = novelty(dataset.view(snapshot), tests), (ranked.rank == 1) & ranked.top_correct

        def surest(chosen: Mask, right: bool = True) -> Iterator[Starter]:
            """First those most surely right, or most surely wrong."""
            order = np.argsort(np.where(hit == right, -1, 1) * ranked.top_probability, kind="stable")
            return _varied(tests[order[chosen[order]]])

        # In the first snapshot everything is new, so there it means unseen before the test facts.
        earlier = dataset.facts[: np.argmax(dataset.split == TEST)][:, [SUBJECT, OBJECT]]
        known = dataset.entity_count(snapshot - 1) if snapshot else earlier.max(initial=0) + 1
        strangers = islice(surest((ranked.rank <= 3) & (kind == NOVELTY.index("pair never linked"))), _TRIED)
        sure = ranked.top_probability >= _CONFIDENT
        kinds = {
            MULTI_HOP: _multi_hop(predictor, strangers),
            HITS: surest(hit & sure),
            MISSES: surest(~ranked.top_correct & sure, right=False),
            NEW: surest((tests[:, SUBJECT] >= known) & bool(dataset.clock)),
        }
        found |= {name: list(islice(starters, _EACH)) for name, starters in kinds.items()}
        if found[MULTI_HOP] and not _is_first(predictor, found[MULTI_HOP][0]):  # a screen opens on the very first
            found[MULTI_HOP] = found.pop(MULTI_HOP)
    subject, relation, answer, time = dataset.facts[dataset.ends[latest] - 1].tolist()
    found = {name: starters for name, starters in found.items() if starters}
    return found or {"Any query": [Starter(Query(subject, 2 * relation, time), answer)]}


def _is_first(predictor: "Predictor", starter: Starter) -> bool:
    return predictor.predict(starter.query, top=1).answers[0].entity == starter.answer


def _varied(examples: Ints) -> Iterator[Starter]:
    """In their order, but with no subject twice, and each relation once before any comes again."""
    examples = examples[np.sort(np.unique(examples[:, SUBJECT], return_index=True)[1])]
    is_first = np.zeros(len(examples), dtype=np.bool_)
    is_first[np.unique(examples[:, RELATION] // 2, return_index=True)[1]] = True
    for row in examples[np.argsort(~is_first, kind="stable")]:
        edge = Edge(*row.tolist())
        yield Starter(Query(edge.source, edge.relation, int(row[TIME])), edge.target)


def _multi_hop(predictor: "Predictor", starters: Iterable[Starter]) -> Iterator[Starter]:
    """Those whose answer rests on a path through others that never doubles back; the best-founded first."""
    merit = {}
    for starter in starters:
        for path in predictor.predict(starter.query, top=0, explain=[starter.answer]).answers[0].paths[:1]:
            stops = {starter.answer, *(edge.source for edge in path.edges)}
            if path.kind == "chain" and len(stops) > len(path.edges) > 1 and path.probability > _TELLING:
                backing = path.rule.support / (path.rule.body_support + _DOUBT) if path.rule else 0
                merit[starter] = path.probability * backing
    return iter(sorted(merit, key=lambda starter: -merit[starter]))


def _papers_example(predictor: "Predictor") -> list[Starter]:
    """The case study of the lifelong paper's Table 3."""
    if predictor.dataset.name.startswith("icews14"):
        with suppress(ChronopathError):
            query = predictor.query("sign formal agreement", "2014-12-25", "Sudan")
            return [Starter(query, predictor.dataset.entities.find("Ethiopia", "entity"))]
    return []
