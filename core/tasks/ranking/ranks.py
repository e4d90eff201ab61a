"""Time-aware filtered ranks, with ties at their mean."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...errors import ChronopathError
from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Floats, Ints, Mask, as_edges, as_queries
from ...graph.kernel import inlined, kernel
from ...models.answers import Scores
from ...runs.run import Run
from ...storage import load_arrays

Scorer = Callable[[Ints], Scores]


class Ranked(NamedTuple):
    """One value for each example [n]."""

    rank: Floats
    top_probability: Floats  # of the model's first answer, as a user is told it
    top_correct: Mask  # whether that is any true answer


def ranks_file(trained: int | None, tested: int) -> str:
    """`trained` is None for the baseline."""
    return f"ranks-{'baseline' if trained is None else trained + 1}-on-{tested + 1}.safetensors"


def load_ranks(run: Run, trained: int | None, tested: int) -> Ranked:
    """In the order of `dataset.examples(tested, TEST)`."""
    folder = run.snapshot_folder(max(trained or 0, tested))
    return Ranked(**load_arrays(folder / ranks_file(trained, tested)))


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


@kernel
def _rank(scores: Scores, ascending: Ints, offsets: Ints, answers: Ints, example: Ints, out: Ranked) -> Floats:
    """Count in halves: a rival above the answer adds 2 and a tie adds 1. Returns each query's highest probability."""
    highest = np.empty(len(scores.rest))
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
        for row in range(offsets[query], offsets[query + 1]):
            if example[row] >= len(out.rank):
                continue
            mine = _probability(scores, listed, query, answers[row])
            halves = _unlisted_halves(scores.prior, ascending, rest, mine)
            for place in range(first, stop):
                halves += _halves(scores.probability[place], mine)
                halves -= _halves(rest * scores.prior[scores.entity[place]], mine)
            for answer in answers[offsets[query] : offsets[query + 1]]:
                if filtered[answer] != row:
                    filtered[answer] = row
                    halves -= _halves(_probability(scores, listed, query, answer), mine)
            out.rank[example[row]] = 1 + halves / 2
            out.top_correct[example[row]] = filtered[top] == row
    return highest


@inlined
def _probability(scores: Scores, listed: Ints, query: int, entity: int) -> float:
    if listed[entity] >= scores.offsets[query]:
        return float(scores.probability[listed[entity]])
    return float(scores.rest[query] * scores.prior[entity])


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
