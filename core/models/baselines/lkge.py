"""LKGE (Cui et al., AAAI 2023): TransE with embedding transfer, reconstruction and regularisation."""

from collections.abc import Iterator

import torch
from pydantic import Field
from torch import Tensor, nn

from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME
from ...graph.view import View
from ..reasoner import Epoch, Lesson
from ..tensors import add_by
from .transe import TransE, TransESettings


class LkgeSettings(TransESettings):
    reconstruction: float = Field(0.1, ge=0, description="How hard an entity is pulled to where its facts put it")
    regularisation: float = Field(4.0, ge=0, description="How hard old embeddings are held where they were")


class Lkge(TransE[LkgeSettings]):
    def __init__(self, settings: LkgeSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.entity_facts: Tensor = nn.Buffer(torch.zeros(0))  # training edges in earlier snapshots
        self.relation_facts: Tensor = nn.Buffer(torch.zeros(0))
        self._before: tuple[Tensor, Tensor]  # entities and relations as the snapshot began

    def grow(self, view: View) -> None:
        known = len(self.entities)
        super().grow(view)
        self.extend("entity_facts", view.entities)
        self.extend("relation_facts", len(self.relations))
        if view.same_time and known < view.entities:  # under forecast, new entities' facts are yet to happen
            edges = self.tensor(view.edges)
            self._transfer(edges[edges[:, OBJECT] >= known])

    @torch.no_grad()
    def _transfer(self, edges: Tensor) -> None:
        """A new entity starts at the mean of where its edges from old entities point."""
        usable = (self.entity_facts[edges[:, SUBJECT]] > 0) & (self.entity_facts[edges[:, OBJECT]] == 0)
        total, count = self._pointed_at(edges[usable])
        self.entities.copy_(torch.where(count > 0, total / count.clamp(min=1), self.entities))

    def _pointed_at(self, edges: Tensor) -> tuple[Tensor, Tensor]:
        """For each entity, the sum [entities, d] of where its incoming edges point, and their number [entities, 1]."""
        points = self.translate(edges[:, SUBJECT], edges[:, RELATION], edges[:, TIME])
        size = len(self.entities)
        return add_by(points, edges[:, OBJECT], size), _count(edges[:, OBJECT], size)[:, None]

    def _relation_rows(self, relation: Tensor) -> Tensor:
        return relation // 2

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        edges = self.tensor(lesson.view.edges[lesson.targets])
        self._transfer(edges)
        self._before = self.entities.detach().clone(), self.relations.detach().clone()
        yield from super().fit(lesson)
        self.entity_facts += _count(edges[:, OBJECT], len(self.entities))
        self.relation_facts += _count(self._relation_rows(edges[:, RELATION]), len(self.relations))

    def penalty(self, edges: Tensor) -> Tensor:
        """The old embedding stands in for an entity's old facts, so that none is replayed."""
        (entities, relations), old = self._before, self.entity_facts[:, None]
        total, new = self._pointed_at(edges)
        everything = (old + new).clamp(min=1)
        rebuilt = (old * entities + total) / everything
        reconstruction = ((rebuilt - self.entities).square() * (new > 0)).sum(dim=1).mean()

        new_by_relation = _count(self._relation_rows(edges[:, RELATION]), len(relations))
        settled = self.relation_facts / (self.relation_facts + new_by_relation).clamp(min=1)
        drift = (old / everything * (self.entities - entities).square()).sum(dim=1).mean()
        drift = drift + (settled[:, None] * (self.relations - relations).square()).sum(dim=1).mean()
        return self.settings.reconstruction * reconstruction + self.settings.regularisation * drift


def _count(ids: Tensor, size: int) -> Tensor:
    return add_by(torch.ones_like(ids, dtype=torch.float32), ids, size)
