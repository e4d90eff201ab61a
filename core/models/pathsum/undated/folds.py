"""Training queries. Each is asked of a graph that lacks its answer, so no count can give the answer away."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ....graph.facts import OBJECT, RELATION, SUBJECT, Floats, Ints, as_edges
from ...reasoner import Lesson
from ..training import queries_wanted
from . import UndatedPathSumSettings

FOLDS = 12
_LEAST_REPLAYED = 2000  # facts, so that a few new ones do not make every step
_INDEXED = 2_000_000  # facts times passes. Each pass indexes the graph, so a large one gets few, however wanted a fact
_SIGNIFICANT = 4.0  # standard deviations
_KEPT = 0.25  # of the training that a relation would get, however few validation facts it has


class Questions(NamedTuple):
    """Distinct queries, with the answers that were taken out of the graph."""

    queries: Ints  # [n, 3]
    offsets: Ints  # [n + 1]
    answers: Ints

    @classmethod
    def of(cls, facts: Ints) -> "Questions":
        edges = as_edges(facts)
        edges = edges[np.lexsort((edges[:, SUBJECT], edges[:, RELATION]))]
        first = np.flatnonzero(np.diff(edges[:, :OBJECT], axis=0, prepend=-1).any(axis=1))
        return cls(edges[first][:, [SUBJECT, RELATION, -1]], np.append(first, len(edges)), edges[:, OBJECT].copy())


class Round(NamedTuple):
    fold: int
    hidden: Ints  # the facts of it that are taken out
    questions: Questions


def likeness(facts: Ints, expected: Ints) -> Floats:
    """How much to train on each of the facts [n, 4], for queries like those of the `expected` facts.

    It is even unless they clearly differ: in their relations, or in how often another fact joins the same two.
    """
    pairs, held_out = (np.sort(each[:, [SUBJECT, OBJECT]]) @ [1 << 32, 1] for each in (facts, expected))
    _, pair, count = np.unique(pairs, return_inverse=True, return_counts=True)
    weight = _ratio((count[pair] > 1).astype(np.int64), np.isin(held_out, pairs).astype(np.int64), np.ones(len(facts)))
    return weight * (_KEPT + (1 - _KEPT) * _ratio(facts[:, RELATION], expected[:, RELATION], weight))


def _ratio(kind: Ints, wanted: Ints, weight: Floats) -> Floats:
    """For each fact [n], how much commoner its kind is among the `wanted` kinds [m]."""
    size = int(max(kind.max(), wanted.max(initial=0))) + 1
    due, seen = np.bincount(kind, weight, size) * len(wanted) / weight.sum(), np.bincount(wanted, minlength=size)
    differs = ((seen - due) ** 2 / (due + 1)).sum() > size + _SIGNIFICANT * np.sqrt(2 * size) + _SIGNIFICANT**2
    return np.asarray((seen / np.maximum(due, 1))[kind] if differs and seen[kind].any() else np.ones(len(kind)))


def rounds(lesson: Lesson, settings: UndatedPathSumSettings, weight: Floats, fold: Ints) -> Iterator[Round]:
    """The whole of training, for facts [n] of this `weight` and `fold`."""
    facts, random = lesson.view.facts, lesson.random
    new, old = (np.bincount(each // 2, minlength=len(facts)) / 2 for each in (lesson.targets, lesson.earlier_targets))
    new = new * weight if new @ weight else new
    distinct = new.sum() * np.sqrt(np.count_nonzero(new) / (new @ new))  # fewer, where a few facts have most weight
    wanted = queries_wanted(settings, lesson, 2 * round(distinct)) / 2
    replayed = max(settings.replay * wanted, _LEAST_REPLAYED) if settings.replay else 0
    times = new * wanted / new.sum() + np.minimum(old * weight * replayed / max(float(old @ weight), 1), 1)
    passes = int(np.ceil(min(times.max(), max(_INDEXED / len(facts), 2 * times.mean()))))
    for _ in range(passes):
        drawn = random.random(len(facts)) < times / passes
        for each in random.permutation(FOLDS).tolist():
            if len(hidden := np.flatnonzero(drawn & (fold == each))):
                yield Round(each, hidden, Questions.of(facts[hidden]))
