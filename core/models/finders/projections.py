"""TransH, TransR and TransD as PyKEEN defines them, trained on the same kind of false facts as TransE."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import torch
from pykeen import models
from pykeen.triples import KGInfo
from pykeen.utils import clamp_norm, project_entity
from torch import Tensor

from ...graph.facts import TIME, Floats, Ints
from ...graph.view import View
from ..adam import Adam
from .agent import restored, weights_of
from .finder import Embedding, PhaseProgress
from .settings import ProjectionSettings
from .task import RelationTask
from .vectors import corrupted

_FEWEST_BATCHES = 10  # in an epoch


class Projection(Embedding[ProjectionSettings]):
    family: ClassVar[Any]
    dimensions: ClassVar[tuple[str, ...]] = ("embedding_dim", "relation_dim")

    def prepare(self, training: View) -> Iterator[PhaseProgress]:
        settings, random = self.settings, np.random.default_rng(self.seed)
        self.shared["sizes"] = np.array([training.entities, training.relations])
        model, size = self._model, min(settings.batch_size, len(training.facts))
        optimiser = Adam(model.parameters(), settings.learning_rate)
        batches = max(len(training.facts) // size, _FEWEST_BATCHES)
        for epoch in range(settings.vector_epochs):
            loss = torch.zeros((), device=self.device)
            for rows in np.resize(random.permutation(len(training.facts)), (batches, size)):
                facts = training.facts[rows]
                both = np.concatenate([facts, corrupted(training, facts, settings.near_misses, random)])
                true, false = self._scores(both[:, :TIME]).chunk(2)
                penalty = model.collect_regularization_term()  # a number, or a tensor [1]
                loss += optimiser.descend(((1 + false - true).relu().mean() + penalty).sum())
                model.post_parameter_update()
            yield PhaseProgress("vectors", (epoch + 1) / settings.vector_epochs, {"loss": float(loss) / batches})
        self.shared |= weights_of(model)

    @torch.no_grad()
    def fact_scores(self, task: RelationTask, pairs: Ints) -> Floats:
        triples = np.insert(pairs, 1, task.relation, axis=1)
        parts = np.array_split(triples, len(triples) // self.settings.batch_size + 1)
        return torch.cat(list(map(self._scores, parts))).double().cpu().numpy()

    def _parts(self, relation: int) -> list[Tensor]:
        """The entities' tables [entities, d], then the relation's parts."""
        model, row = self._model, torch.tensor([relation], device=self.device)
        return [each(None) for each in model.entity_representations] + [
            each(row)[0] for each in model.relation_representations
        ]

    def _scores(self, triples: Ints) -> Tensor:
        scores: Tensor = self._model.score_hrt(torch.from_numpy(triples).to(self.device))[:, 0]
        return scores

    @cached_property
    def _model(self) -> Any:
        def build() -> Any:
            entities, relations = self.shared["sizes"].tolist()
            graph = KGInfo(entities, relations, create_inverse_triples=False)
            sizes = dict.fromkeys(self.dimensions, self.settings.dimension)
            return self.family(triples_factory=graph, random_seed=self.seed, **sizes)

        return restored(build, self.shared, self.seed, self.device)


class TransH(Projection):
    family, dimensions = models.TransH, ("embedding_dim",)

    def translation(self, relation: int) -> tuple[Tensor, Tensor, float]:
        entity, normal, shift = self._parts(relation)
        return entity - (entity @ normal)[:, None] * normal, shift, self._model.interaction.p


class TransR(Projection):
    family = models.TransR

    def translation(self, relation: int) -> tuple[Tensor, Tensor, float]:
        (entity, shift, matrix), p = self._parts(relation), self._model.interaction.p
        return clamp_norm(entity @ matrix, maxnorm=1, p=p, dim=-1), shift, p


class TransD(Projection):
    family = models.TransD

    def translation(self, relation: int) -> tuple[Tensor, Tensor, float]:
        entity, entity_side, shift, relation_side = self._parts(relation)
        return project_entity(entity, entity_side, relation_side), shift, self._model.interaction.p
