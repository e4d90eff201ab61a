"""TransE (Bordes et al., 2013), fine-tuned on each snapshot with nothing to stop it forgetting."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Ints
from ...graph.view import View
from ..adam import Adam
from ..answers import Scores
from ..reasoner import Epoch, Lesson, Reasoner
from ..settings import ReasonerSettings
from ..tensors import lookup

_MIN_BATCHES = 8


class TransESettings(ReasonerSettings):
    dimension: int = Field(64, ge=2, le=1024, multiple_of=2, description="The size of every embedding")
    epochs: int = Field(10, ge=1, description="Passes over each snapshot")
    batch: int = Field(1024, ge=1, description="Queries in one update")
    negatives: int = Field(256, ge=1, description="Random entities that a batch's answers must beat")
    learning_rate: float = Field(0.03, gt=0, description="Adam's step size")


EmbeddingSettings = TypeVar("EmbeddingSettings", bound=TransESettings)


class TransE(Reasoner[EmbeddingSettings]):
    """P(o | s, r) falls with the squared distance from s + r to o."""

    has_paths = False
    score_batch = 128

    def __init__(self, settings: EmbeddingSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.entities = nn.Parameter(torch.zeros(0, settings.dimension))
        self.relations = nn.Parameter(torch.zeros(0, settings.dimension))

    def grow(self, view: View) -> None:
        self.extend("entities", view.entities, scale=0.2)
        self.extend("relations", view.relations, scale=0.2)

    def translate(self, subject: Tensor, relation: Tensor, time: Tensor) -> Tensor:
        """Where the answers to queries [B] should lie, as [B, d]."""
        sign = 1 - 2 * (relation % 2)
        return lookup(self.entities, subject) + sign[:, None] * lookup(self.relations, relation // 2)

    def penalty(self, edges: Tensor) -> Tensor:
        """What a lifelong model adds to the loss, given all of the snapshot's training edges [n, 4]."""
        return self.entities.new_zeros(())

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        settings, edges = self.settings, self.tensor(lesson.view.edges[lesson.targets])
        optimiser = Adam(self.parameters(), settings.learning_rate)
        batches = min(max(-(-len(edges) // settings.batch), _MIN_BATCHES), len(edges))
        for epoch in range(settings.epochs):
            total = self.entities.new_zeros(())
            for rows in np.array_split(lesson.random.permutation(len(edges)), batches):
                batch = edges[self.tensor(rows)]
                point = self.translate(batch[:, SUBJECT], batch[:, RELATION], batch[:, TIME])
                rivals = self.tensor(lesson.random.integers(lesson.view.entities, size=settings.negatives))
                right = -(point - lookup(self.entities, batch[:, OBJECT])).square().sum(dim=1, keepdim=True)
                logits = torch.cat([right, _nearness(point, lookup(self.entities, rivals))], dim=1)
                loss = cross_entropy(logits, torch.zeros_like(batch[:, OBJECT])) + self.penalty(edges)
                total += optimiser.descend(loss, 1 - epoch / settings.epochs)
            self.check_finite(float(total))
            yield Epoch((epoch + 1) / settings.epochs, {"loss": float(total) / batches})

    def score(self, view: View, queries: Ints) -> Scores:
        nearness = _nearness(self.translate(*self.tensor(queries).unbind(1)), self.entities[: view.entities])
        return Scores.from_dense(nearness.softmax(dim=1, dtype=torch.float64).cpu().numpy())


def _nearness(points: Tensor, entities: Tensor) -> Tensor:
    """Minus the squared distances [B, n] from points [B, d] to entities [n, d]."""
    lengths = points.square().sum(dim=1, keepdim=True) + entities.square().sum(dim=1)
    return torch.addmm(lengths, points, entities.T, beta=-1, alpha=2)
