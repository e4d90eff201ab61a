"""Filtered ranks among all entities, with ties at their mean. Undated facts share one time, so all are filtered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..data.splits import TEST
from ..errors import ChronopathError
from ..graph.facts import OBJECT, RELATION, SUBJECT, TIME, Floats, Ints, Mask, as_edges, as_queries
from ..graph.index import bisect
from ..graph.kernel import inlined, kernel, wide
from ..models.answers import Scores

FIGURES = ("mrr", "hits1", "hits3", "hits10")
Scorer = Callable[[Ints], Scores]
_DENSE_SCORES = 1 << 19  # at once


class Ranked(NamedTuple):
    """One value for each example [n]."""

    rank: Floats
    top_probability: Floats  # of the model's first answer, as a user is told it
    top_correct: Mask  # whether that is any true answer


@dataclass(frozen=True)
class Metrics:
    mrr: float
    hits1: float
    hits3: float
    hits10: float
    queries: int

    @classmethod
    def of(cls, ranks: Floats) -> "Metrics":
        hits1, hits3, hits10 = (float(np.mean(ranks <= k)) for k in (1, 3, 10))
        return cls(float(np.mean(1 / ranks)), hits1, hits3, hits10, len(ranks))

    @classmethod
    def mean(cls, parts: Sequence["Metrics"], weights: Sequence[float]) -> "Metrics":
        figures = {name: fmean([getattr(part, name) for part in parts], weights) for name in FIGURES}
        return cls(**figures, queries=sum(part.queries for part in parts))


class Exam:
    """Examples [n, 4] to be answered. `truth` are the facts [m, 4] whose answers are filtered out."""

    def __init__(self, examples: Ints, truth: Ints) -> None:
        edges = np.concatenate([examples, as_edges(truth[np.isin(truth[:, TIME], examples[:, TIME])])])
        order = np.lexsort((edges[:, RELATION], edges[:, SUBJECT], edges[:, TIME]))
        keys = as_queries(edges)[order]
        group = np.cumsum(np.diff(keys, axis=0, prepend=keys[:1] - 1).any(axis=1)) - 1
        asked = np.isin(group, group[order < len(examples)])
        first = np.flatnonzero(np.diff(group[asked], prepend=-1))
        self.size = len(examples)
        self._queries = keys[asked][first]  # identical queries are scored once
        self._offsets = np.append(first, np.count_nonzero(asked))
        self._example = order[asked]  # at or past `size` for an answer that is only filtered
        self._answer = edges[self._example, OBJECT]

    def take(
        self,
        score: Scorer,
        batch: int,
        on_batch: Callable[[float], None] = lambda done: None,
        stated: Callable[[Scores, Floats], Floats] = lambda scores, top: top,
    ) -> Ranked:
        """The scorer is given queries alone, never the answers. `stated` calibrates a batch's first answers."""
        ranked = Ranked(np.zeros(self.size), np.zeros(self.size), np.zeros(self.size, dtype=np.bool_))
        prior, ascending = np.empty(0), np.empty(0, dtype=np.int64)
        for start, stop in self._batches(batch):
            scores = score(self._queries[start:stop])
            if not all(np.isfinite(part).all() for part in (scores.probability, scores.rest, scores.prior)):
                raise ChronopathError("The model's scores are not numbers. Lower learning_rate and train again.")
            if not np.array_equal(prior, scores.prior):
                prior, ascending = scores.prior, np.argsort(scores.prior, kind="stable")
            offsets = self._offsets[start : stop + 1]
            top = stated(scores, _rank(scores, ascending, offsets, self._answer, self._example, ranked))
            example, top = self._example[offsets[0] : offsets[-1]], top.repeat(np.diff(offsets))
            ranked.top_probability[example[example < self.size]] = top[example < self.size]
            on_batch(stop / len(self._queries))
        return ranked

    def _batches(self, size: int) -> Iterator[tuple[int, int]]:
        return ((start, min(start + size, len(self._queries))) for start in range(0, len(self._queries), size))


def rank_dense(dataset: Dataset, score: Callable[[int, Ints], Floats]) -> Metrics:
    """The first snapshot's test, for a model that scores every answer [B, entities] of one directed relation at a time.

    `score` is given that relation, and the entities [B] that it is asked of.
    """
    examples, facts, ranks = dataset.examples(0, TEST), dataset.facts[dataset.rows(0)], []

    def scorer(queries: Ints) -> Scores:
        return Scores.from_dense(score(int(queries[0, RELATION]), queries[:, SUBJECT]))

    for relation in np.unique(examples[:, RELATION]):
        exam = Exam(examples[examples[:, RELATION] == relation], facts[facts[:, RELATION] == relation // 2])
        ranks.append(exam.take(scorer, _DENSE_SCORES // dataset.entity_count(0) + 1).rank)
    return Metrics.of(np.concatenate(ranks))


@kernel
def _rank(scores: Scores, ascending: Ints, offsets: Ints, answers: Ints, example: Ints, out: Ranked) -> Floats:
    """Count in halves: a rival above the answer adds 2 and a tie adds 1. Returns each query's highest probability."""
    highest, own = np.empty(len(scores.rest)), np.empty(offsets[-1] - offsets[0])
    listed = np.full(len(scores.prior), -1)  # an entity's place in scores.entity
    filtered = np.full(len(scores.prior), -1)
    for query in range(len(scores.rest)):
        first, stop, rest = scores.offsets[query], scores.offsets[query + 1], scores.rest[query]
        top, top_probability = -1, -1.0
        for place in range(first, stop):
            listed[scores.entity[place]] = place
            if scores.probability[place] > top_probability:
                top, top_probability = scores.entity[place], scores.probability[place]
        for entity in ascending[::-1]:
            if listed[entity] < first:
                if rest * scores.prior[entity] > top_probability:
                    top, top_probability = entity, rest * scores.prior[entity]
                break
        highest[query] = top_probability
        # The examples lead their query's rows. Each rival is placed among them once, as a hub can have thousands.
        start = end = offsets[query]
        while end < offsets[query + 1] and example[end] < len(out.rank):
            own[end - start] = _probability(scores, listed, query, answers[end])
            end += 1
        mine, halves = own[: end - start], np.zeros(end - start + 1, dtype=np.int64)
        _sort(mine)
        for place in range(first, stop):
            _count(halves, mine, scores.probability[place], 1)
            _count(halves, mine, rest * scores.prior[scores.entity[place]], -1)
        for answer in answers[start : offsets[query + 1]]:
            if filtered[answer] != query:
                filtered[answer] = query
                _count(halves, mine, _probability(scores, listed, query, answer), -1)
        for place in range(len(mine), 0, -1):
            halves[place - 1] += halves[place]
        for row in range(start, end):
            probability = _probability(scores, listed, query, answers[row])
            rivals = halves[_reached(mine, probability)]
            out.rank[example[row]] = 1 + (rivals + _unlisted_halves(scores.prior, ascending, rest, probability)) / 2
            out.top_correct[example[row]] = filtered[top] == query
    return highest


@inlined
def _probability(scores: Scores, listed: Ints, query: int, entity: int) -> float:
    if listed[entity] >= scores.offsets[query]:
        return float(scores.probability[listed[entity]])
    return float(scores.rest[query] * scores.prior[entity])


@inlined
def _sort(values: Floats) -> None:
    """Comb sort: numba's own sort takes seconds to compile."""
    gap, swapped = len(values), False
    while gap > 1 or swapped:
        gap, swapped = max(gap * 10 // 13, 1), False
        for place in range(gap, len(values)):
            if values[place - gap] > values[place]:
                values[place - gap], values[place], swapped = values[place], values[place - gap], True


@inlined
def _count(halves: Ints, mine: Floats, rival: float, times: int) -> None:
    """halves[k] is for the lowest k of the ascending `mine`: one half for those it reaches, one for those it passes."""
    if rival >= mine[0]:
        halves[_reached(mine, rival)] += times
        halves[_reached(mine, np.nextafter(rival, -np.inf))] += times


@inlined
def _reached(ascending: Floats, value: float) -> int:
    return bisect(ascending, wide(0), len(ascending), value)  # type: ignore[arg-type]


@inlined
def _halves(rival: float, mine: float) -> int:
    return int(rival > mine) + int(rival >= mine)


@inlined
def _unlisted_halves(prior: Floats, ascending: Ints, rest: float, mine: float) -> int:
    """What all entities would add if none were listed, by two binary searches."""
    total = 0
    for level in (1, 2):
        low, high = 0, len(ascending)
        while low < high:
            middle = (low + high) // 2
            if _halves(rest * prior[ascending[middle]], mine) >= level:
                high = middle
            else:
                low = middle + 1
        total += len(ascending) - low
    return total
