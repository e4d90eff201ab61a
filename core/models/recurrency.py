"""The recurrency baseline (Gastinger et al., IJCAI 2024): what happened lately happens again."""

from collections.abc import Iterator

import numpy as np
import torch
from pydantic import Field
from torch import nn

from ..graph.facts import OBJECT, RELATION, Edges, Floats, Ints, Query, ranges
from ..graph.index import MAX_TIME, spans
from ..graph.view import View
from .answers import Path, Scores
from .links import link_edges
from .reasoner import Epoch, Lesson, Reasoner
from .settings import ReasonerSettings

_HALF_LIVES = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0)  # in time steps
_HISTORY = 512
_COMMON = 50
_BACKOFF_SPREAD = 0.01


class RecurrencySettings(ReasonerSettings):
    validation_queries: int = Field(4000, ge=1, description="Validation queries that choose the half-life")
    backoff: float = Field(0.001, gt=0, lt=1, description="Weight of the relation's commonest objects")


class Recurrency(Reasoner[RecurrencySettings]):
    """Past answers of (subject, relation) by decayed count, backed off to the relation's commonest objects."""

    keeps_best = True
    score_batch = 4096

    def __init__(self, settings: RecurrencySettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.half_life = nn.Buffer(torch.tensor(10.0))
        self.common = nn.Buffer(torch.zeros(0, _COMMON, dtype=torch.int64))
        self.common_share = nn.Buffer(torch.zeros(0, _COMMON))

    def grow(self, view: View) -> None:
        self.extend("common", 2 * view.relations)
        self.extend("common_share", 2 * view.relations)

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        """Each "epoch" offers one half-life, and the best on validation data is kept."""
        edges, entities = lesson.rules.view.edges, lesson.view.entities
        pairs, counts = np.unique(edges[:, RELATION] * entities + edges[:, OBJECT], return_counts=True)
        order = np.lexsort((-counts, pairs // entities))
        (relation, entity), counts = np.divmod(pairs[order], entities), counts[order]
        share = (counts / np.bincount(relation, counts)[relation]).astype(np.float32)
        place = np.arange(len(relation)) - np.searchsorted(relation, relation)
        kept = place < _COMMON
        cells = self.tensor(relation[kept]), self.tensor(place[kept])
        self.common[cells], self.common_share[cells] = self.tensor(entity[kept]), self.tensor(share[kept])
        before = float(self.half_life)
        for number, half_life in enumerate(_HALF_LIVES, 1):
            self.half_life.fill_(half_life)
            yield Epoch(number / len(_HALF_LIVES))
        self.half_life.fill_(before)  # which stays if there is no validation set to choose

    def score(self, view: View, queries: Ints) -> Scores:
        query, edge, weight = self._repeats(view, queries)
        common, share = self._backoff(view, queries)
        owner, place = np.nonzero(share)
        return Scores.from_weights(
            np.concatenate([query, owner]),
            np.concatenate([view.edges[edge, OBJECT], common[owner, place]]),
            np.concatenate([weight, share[owner, place]]),
            np.full(len(queries), self.settings.backoff * _BACKOFF_SPREAD),
            np.ones(view.entities),
        )

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        _, edge, weight = self._repeats(view, np.array([query]))
        backoff = self._backoff(view, np.array([query]))[1].sum() + self.settings.backoff * _BACKOFF_SPREAD
        share = weight / (weight.sum() + backoff)
        return [
            Path(answer, float(share[mine].sum()), "link", Edges(link_edges(view, query, answer, query.relation)))
            for answer in answers
            if (mine := view.edges[edge, OBJECT] == answer).any()
        ]

    def why_no_path(self, view: View, query: Query, entity: int) -> str:
        if len(link_edges(view, query, entity, query.relation)):
            return f"the model reads only the {_HISTORY} latest answers to this question, and it is an older one"
        return "the model counts only earlier answers to this same question, and it has not been one"

    def _repeats(self, view: View, queries: Ints) -> tuple[Ints, Ints, Floats]:
        """The earlier edges of each (subject, relation), as (query, edge, weight); the latest weighs 1."""
        subject, relation, time = queries.T.copy()
        first = np.full(len(time), -MAX_TIME)
        starts, stops = spans(view.by_relation, relation, subject, first, view.horizon(time))
        query, position = ranges(np.maximum(starts, stops - _HISTORY), stops)
        keys = view.by_relation.key
        age = (keys[stops[query] - 1] - keys[position]) / (view.step * float(self.half_life))
        # The floor keeps the oldest repeat above the commonest stranger.
        weight = np.exp2(-age) + self.settings.backoff * (1 + 1 / (1 + age))
        return query, view.by_relation.edge[position].astype(np.int64), weight

    def _backoff(self, view: View, queries: Ints) -> tuple[Ints, Floats]:
        relation = self.tensor(queries[:, RELATION])
        common, share = self.common[relation].cpu().numpy(), self.common_share[relation].cpu().double().numpy()
        return common, self.settings.backoff * share * (common < view.entities)
