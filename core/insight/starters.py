"""Good first questions to put to a run, found among its test queries."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..data.splits import TEST
from ..errors import ChronopathError
from ..evaluation.breakdown import NOVELTY, novelty
from ..graph.facts import OBJECT, RELATION, SUBJECT, TIME, Edge, Ints, Mask, Query
from ..runs.results import load_ranks

if TYPE_CHECKING:
    from ..runs.predictor import Predictor

PAPER, MULTI_HOP, HITS, MISSES, NEW, ANY = KINDS = (
    "The paper's example",
    "Multi-hop cases",
    "Confident hits",
    "Confident misses",
    "New entities",
    "Any query",
)
_EACH, _TRIED = 4, 12


class Starter(NamedTuple):
    query: Query
    answer: int  # the one that the data records


def starting_queries(predictor: "Predictor") -> dict[str, list[Starter]]:
    """Kinds that the run has no example of are left out; there is always at least one query."""
    dataset, snapshot = predictor.dataset, predictor.run.checked_snapshot(None)
    found = {PAPER: _papers_example(predictor)}
    if len(tests := dataset.examples(snapshot, TEST)):
        ranked = load_ranks(predictor.run, snapshot, snapshot)
        kind, hit = novelty(dataset.view(snapshot), tests), (ranked.rank == 1) & ranked.top_correct

        def surest(chosen: Mask) -> Iterator[Starter]:
            order = np.lexsort((-ranked.top_probability, ~hit))
            return _varied(tests[order[chosen[order]]])

        # In the first snapshot everything is new, so there it means unseen before the test facts.
        earlier = dataset.facts[: np.argmax(dataset.split == TEST)][:, [SUBJECT, OBJECT]]
        known = dataset.entity_count(snapshot - 1) if snapshot else earlier.max(initial=0) + 1
        strangers = islice(surest((ranked.rank <= 3) & (kind == NOVELTY.index("pair never linked"))), _TRIED)
        kinds = {
            MULTI_HOP: (starter for starter in strangers if _takes_hops(predictor, starter)),
            HITS: surest(hit),
            MISSES: surest(~ranked.top_correct),
            NEW: surest(tests[:, SUBJECT] >= known),
        }
        found |= {name: list(islice(starters, _EACH)) for name, starters in kinds.items()}
    subject, relation, answer, time = dataset.facts[dataset.ends[snapshot] - 1].tolist()
    return {name: starters for name, starters in found.items() if starters} or {
        ANY: [Starter(Query(subject, 2 * relation, time), answer)]
    }


def _varied(examples: Ints) -> Iterator[Starter]:
    """In their order, but with no subject twice, and each relation once before any comes again."""
    examples = examples[np.sort(np.unique(examples[:, SUBJECT], return_index=True)[1])]
    is_first = np.zeros(len(examples), dtype=np.bool_)
    is_first[np.unique(examples[:, RELATION] // 2, return_index=True)[1]] = True
    for row in examples[np.argsort(~is_first, kind="stable")]:
        edge = Edge(*row.tolist())
        yield Starter(Query(edge.source, edge.relation, int(row[TIME])), edge.target)


def _takes_hops(predictor: "Predictor", starter: Starter) -> bool:
    """Whether the recorded answer's best path goes through others, and never doubles back."""
    best = predictor.predict(starter.query, top=0, explain=[starter.answer]).answers[0].paths[:1]
    stops = [edge.source for path in best if path.kind == "chain" for edge in path.edges]
    return len(stops) > 1 and len({*stops, starter.answer}) > len(stops)


def _papers_example(predictor: "Predictor") -> list[Starter]:
    """The case study of the lifelong paper's Table 3."""
    if predictor.dataset.name.startswith("icews14"):
        with suppress(ChronopathError):
            query = predictor.query("sign formal agreement", "2014-12-25", "Sudan")
            return [Starter(query, predictor.dataset.entities.find("Ethiopia", "entity"))]
    return []
