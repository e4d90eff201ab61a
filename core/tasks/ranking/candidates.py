"""Facts that a graph may lack, with what speaks for each from both of its ends."""

from typing import NamedTuple

import numpy as np

from ...evaluation.ranks import Scorer
from ...graph.facts import OBJECT, RELATION, SUBJECT, Floats, Ints, Mask
from ...graph.view import View
from .gaps import gaps_in
from .probabilities import BATCH, probabilities

_QUERIES, _FILTERED_QUERIES = 7_000, 1_500  # the most that one search asks
_PILOT = 0.25  # the share of them that finds out which relations have sure answers
_KEPT = 20_000  # answers to one batch of queries
_LEAST = 1e-6  # stands for zero, before a logarithm


class Candidates(NamedTuple):
    edges: Ints  # [n, 4], each from the end at which it is the likelier answer
    evidence: Floats  # [n, 4], the logs of the lower and the higher end's expected count, then of their probabilities


class Search:
    """An answer's expected count is its probability, which takes a gap as given, times the size of that gap."""

    def __init__(self, view: View, score: Scorer, rate: Floats) -> None:
        self.view, self.score, self.gaps = view, score, gaps_in(view, rate)

    def candidates(
        self, best: int, others: int = 0, entity: int | None = None, relation: int | None = None
    ) -> Candidates:
        """The `best` by one end, and some `others` from all the way down the list."""
        gaps = self.gaps.lacking.tocoo()
        wanted = np.ones(gaps.nnz, dtype=np.bool_) if entity is None else gaps.row == entity
        wanted &= True if relation is None else gaps.col // 2 == relation
        queries = np.column_stack([gaps.row, gaps.col, np.zeros(gaps.nnz, dtype=np.int64)])[wanted]
        if not len(queries):
            return Candidates(np.empty((0, 4), dtype=np.int64), np.empty((0, 4)))
        most = _QUERIES if entity is relation is None else _FILTERED_QUERIES
        edges, probability = self._promising(queries, gaps.data[wanted], most)
        order = np.argsort(-self._lacking(edges) * probability, kind="stable")
        places = np.append(np.arange(best), np.geomspace(best, max(len(order), best), others)).astype(np.int64)
        chosen = order[np.unique(places[places < len(order)])]
        return self._from_both_ends(edges[chosen], probability[chosen])

    def _promising(self, queries: Ints, lacking: Floats, most: int) -> tuple[Ints, Floats]:
        """The answers to `most` of the queries: first a few of each kind, then those that these show to be best."""
        if len(queries) <= most:
            return self._answers(queries)[:2]
        have = self.gaps.answers[queries[:, SUBJECT], queries[:, RELATION]]
        each = lacking / (have + 1)  # a query with many answers shares its probability among many
        _, kind = np.unique(2 * queries[:, RELATION] + (have > 0), return_inverse=True)
        order = np.lexsort((-each, kind))
        place = np.arange(len(order)) - np.searchsorted(kind[order], kind[order])
        pilot = order[np.argsort(place, kind="stable")[: int(_PILOT * most)]]
        edges, probability, top = self._answers(queries[pilot])
        tried, sureness = (np.bincount(kind[pilot], of, kind.max() + 1) for of in (None, top * (have[pilot] + 1)))
        promise = each * ((sureness + 0.5) / (tried + 1))[kind]
        promise[pilot] = -1
        more, likely, _ = self._answers(queries[np.sort(np.argsort(-promise, kind="stable")[: most - len(pilot)])])
        return np.concatenate([edges, more]), np.concatenate([probability, likely])

    def _answers(self, queries: Ints) -> tuple[Ints, Floats, Floats]:
        """The best that the model lists, as edges [n, 4], their probabilities [n], and each query's highest."""
        edges, probability, top = [], [], np.zeros(len(queries))
        lacking = self._lacking(queries)
        for start in range(0, len(queries), BATCH):
            scores = self.score(queries[start : start + BATCH])
            query = start + np.repeat(np.arange(len(scores.rest)), np.diff(scores.offsets))
            expected = scores.probability * lacking[query]
            best = np.argpartition(-expected, min(_KEPT, len(query) - 1))[:_KEPT] if len(query) else query
            found = np.insert(queries[query[best]], OBJECT, scores.entity[best], axis=1)
            kept = (expected[best] > 0) & self._is_sensible(found)
            np.maximum.at(top, query[best[kept]], scores.probability[best[kept]])
            edges.append(found[kept])
            probability.append(scores.probability[best[kept]])
        return np.concatenate(edges), np.concatenate(probability), top

    def _is_sensible(self, edges: Ints) -> Mask:
        """An entity is no answer of its own, unless the relation has such facts."""
        facts = self.view.facts
        reflexive = facts[facts[:, SUBJECT] == facts[:, OBJECT], RELATION]
        return np.asarray((edges[:, SUBJECT] != edges[:, OBJECT]) | np.isin(edges[:, RELATION] // 2, reflexive))

    def _from_both_ends(self, edges: Ints, probability: Floats) -> Candidates:
        """Each fact once, whichever end it was found from."""
        _, firsts = np.unique(facts_of(edges), axis=0, return_index=True)
        edges, probability = edges[firsts], probability[firsts]
        inverse = _inverse(edges)
        both = np.column_stack([probability, probabilities(self.score, inverse)])
        expected = both * np.column_stack([self._lacking(edges), self._lacking(inverse)])
        evidence = np.log(_LEAST + np.column_stack([np.sort(expected), np.sort(both)]))
        return Candidates(np.where(both[:, :1] >= both[:, 1:], edges, inverse), evidence)

    def _lacking(self, edges: Ints) -> Floats:
        return np.asarray(self.gaps.lacking[edges[:, SUBJECT], edges[:, RELATION]] if len(edges) else ())


def facts_of(edges: Ints) -> Ints:
    """Edges [n, 4] as facts [n, 4], in their stored direction."""
    return np.asarray(np.where(edges[:, [RELATION]] % 2, _inverse(edges), edges) // (1, 2, 1, 1))


def _inverse(edges: Ints) -> Ints:
    return np.asarray(edges[:, [2, 1, 0, 3]] ^ (0, 1, 0, 0))
