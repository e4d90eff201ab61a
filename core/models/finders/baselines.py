"""The baselines that learn no policy: a random walker, breadth-first search, PRA and TransE."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...graph.facts import OBJECT, SUBJECT, Floats, Ints
from ...graph.view import View
from ...rules.rule import NO_STEP
from .environment import environment_of
from .finder import Embedding, PhaseProgress
from .search import shortest_walks
from .searcher import Scores, Searcher
from .settings import BreadthFirstSettings, RandomWalkerSettings, StaticTransESettings
from .task import RelationTask
from .vectors import learn_vectors
from .walks import Walks

_FAINT = 1e-3  # PRA drops smaller chances, or one hub would spread them over the whole graph


class RandomWalker(Searcher[RandomWalkerSettings]):
    """Draws evenly among the relations that the entity has, so by default it never wastes a step."""

    def walk(self, task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        def blindly(entity: Tensor, target: Tensor, walker: Tensor) -> Tensor:
            return torch.zeros(len(entity), task.actions, device=self.device)

        policy = None if self.settings.mask_invalid else blindly
        return environment_of(task, self.device, False).walk(policy, pairs, steps, random)


class BreadthFirst(Searcher[BreadthFirstSettings]):
    """It sees the whole graph and picks the next entity itself, so no walker connects more pairs."""

    def walk(self, task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        return shortest_walks(task, pairs, steps, random)


class Pra(RandomWalker):
    """Path ranking (Lao and Cohen, 2010): a regression on the chance that following a path ends at the tail."""

    def features(self, task: RelationTask, pairs: Ints) -> Floats:
        heads, row = np.unique(pairs[:, 0], return_inverse=True)
        start = sparse.eye_array(task.graph.entities, format="csr")[heads]
        features = np.zeros((len(pairs), len(self.learned["bodies"])))
        for column, body in zip(features.T, self.learned["bodies"], strict=True):
            chance = start
            for relation in body[body != NO_STEP].tolist():
                chance = chance @ task.graph.derived(_transitions, relation)
                chance.data[chance.data < _FAINT] = 0
                chance.eliminate_zeros()
            column[:] = chance[row, pairs[:, 1]]
        return features

    def scores(self, task: RelationTask, pairs: Ints) -> Scores:
        return super().scores(task, pairs)._replace(paths=self.link_scores(task, pairs)[None])


def _transitions(graph: View, relation: int) -> sparse.csr_array:
    """[entities, entities]: the chance of each next entity along a directed relation."""
    index = graph.by_relation
    source, target = graph.edges[index.edge[index.offsets[relation] : index.offsets[relation + 1]]].T[[SUBJECT, OBJECT]]
    return sparse.csr_array((1 / np.bincount(source)[source], (source, target)), shape=(graph.entities,) * 2)


class StaticTransE(Embedding[StaticTransESettings]):
    """-‖h + r - t‖, with the very vectors that judge a tail."""

    def prepare(self, training: View) -> Iterator[PhaseProgress]:
        self.shared = yield from learn_vectors(training, self.settings, self.settings.near_misses, self.seed)

    def fact_scores(self, task: RelationTask, pairs: Ints) -> Floats:
        head, tail = self.shared["entity"][pairs.T]
        return np.asarray(-np.linalg.norm(head + self.shared["relation"][task.relation] - tail, axis=1), float)

    def translation(self, relation: int) -> tuple[Tensor, Tensor, float]:
        return torch.from_numpy(self.shared["entity"]), torch.from_numpy(self.shared["relation"][relation]), 2
