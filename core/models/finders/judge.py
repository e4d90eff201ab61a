"""The judgement of the tail (section 4.4.2): how well an entity suits a head and a relation, whatever the paths."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ...graph.facts import OBJECT, RELATION, SUBJECT, Floats, Ints, Mask
from ...graph.view import View
from ...storage import Arrays
from .finder import Phase, PhaseProgress
from .settings import NEAR_MISSES, VectorSettings
from .task import RelationTask
from .vectors import Vectors, learn_vectors

_SHARPNESS = 4  # of the softmax over squared distances
_DOUBT = 2  # facts of average entities that every relation's tails are taken to include
_HEADS = 256  # measured against all known tails at once


def set_aside(head: Ints, relation: Ints | int, tail: Ints) -> Mask:
    """One training fact in five. No rule and no `rehearsal` vector sees them, so they show what each is worth."""
    return np.asarray((7919 * head + 104_729 * relation + 1_299_709 * tail) % 1009 % 5 == 0)


def learn_judges(view: View, settings: VectorSettings, seed: int) -> Generator[PhaseProgress, None, Arrays]:
    """TransE twice: for the `judge` from all training facts, and for its `rehearsal` without those set aside."""
    aside = set_aside(*view.facts[:, [SUBJECT, RELATION, OBJECT]].T)
    rest = view if aside.all() else replace(view, facts=view.facts[~aside])
    views: dict[Phase, View] = {"judge": view, "rehearsal": rest}
    shared: Arrays = {}
    for name, seen in views.items():
        vectors = yield from learn_vectors(seen, settings, NEAR_MISSES, seed, name)
        shared |= {f"{name}.{key}": table.astype(np.float16) for key, table in vectors.items()}
    return shared


@dataclass(frozen=True)
class Judge:
    """Goes by the `known` pairs [n, 2] of the task, and the vectors of that name in a finder's `shared`."""

    task: RelationTask
    known: Ints
    shared: Arrays
    name: str = "judge"

    def features(self, pairs: Ints) -> Floats:
        """[n, 6]: near by TransE, and nearer than other tails; how often an answer, or never; type; degree."""
        head, tail = pairs.T
        answers = np.bincount(self.known[:, 1], minlength=self.task.graph.entities)
        nearness = -np.square(self._aims(head) - self._vectors(tail)).sum(axis=1)
        heads, row = np.unique(head, return_inverse=True)
        tables = (
            self.nearness(some, np.flatnonzero(answers)) for some in np.array_split(heads, len(heads) // _HEADS + 1)
        )
        rivals = np.concatenate([special.logsumexp(_SHARPNESS * table, axis=1) for table in tables])
        share = nearness - np.logaddexp(rivals[row], _SHARPNESS * nearness) / _SHARPNESS
        degree = np.diff(self.task.index.offsets)[tail]
        counts = np.log1p(answers[tail]), answers[tail] == 0
        return np.column_stack([nearness, share, *counts, self._typical(answers)[tail], np.log1p(degree)])

    def nearness(self, heads: Ints, tails: Ints) -> Vectors:
        """-‖h + r - t‖², as [heads, tails]."""
        aims, ends = self._aims(heads), self._vectors(tails)
        return np.asarray(2 * aims @ ends.T - np.square(aims).sum(axis=1)[:, None] - np.square(ends).sum(axis=1))

    def _typical(self, answers: Ints) -> Floats:
        """[entities]: the mean, over an entity's own relations, of how much commoner each is among the answers."""
        has, entities = self.task.has, len(answers)
        everywhere = (has.sum(axis=0) + 0.5) / entities
        among_answers = (answers @ has + _DOUBT * everywhere) / (answers.sum() + _DOUBT)
        return np.asarray(has @ np.log(among_answers / everywhere) / np.maximum(has.sum(axis=1), 1))

    def _aims(self, heads: Ints) -> Vectors:
        return np.asarray(self._vectors(heads) + self.shared[f"{self.name}.relation"][self.task.relation])

    def _vectors(self, entities: Ints) -> Vectors:
        return self.shared[f"{self.name}.entity"][entities].astype(np.float32)
