"""L-TITer: TITer's ideas (Sun et al., EMNLP 2021) on the shared walking agent, fine-tuned on each snapshot."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import OBJECT, RELATION, TIME
from ...graph.index import MAX_TIME, spans
from ...graph.view import View
from ..reasoner import Epoch, Lesson
from ..tensors import add_by, lookup
from ..walker import WalkSettings
from ..walker.actions import GAP_ROWS, gap_rows
from ..walker.agent import TemporalAgent
from ..walker.encoder import Context, Embeddings
from ..walker.search import WalkStates

TiterSettings = WalkSettings
_WINDOWS_ENCODED = 8


class Titer(TemporalAgent[WalkSettings]):
    def __init__(self, settings: WalkSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.entities = nn.Parameter(torch.zeros(0, settings.dimension))
        self.trained = nn.Buffer(torch.zeros(0, dtype=torch.bool))
        self.frequency = nn.Parameter(torch.logspace(1, -2, settings.dimension))
        self.phase = nn.Parameter(torch.zeros(settings.dimension))
        self._age_prior: Tensor  # [directed relations, GAP_ROWS]

    @property
    def reach(self) -> int:
        return MAX_TIME  # the most recent edges, however old

    def grow(self, view: View) -> None:
        super().grow(view)
        self.extend("entities", view.entities, scale=0.1)
        self.extend("trained", view.entities)

    def embed(self, view: View, context: Context, hidden: Tensor | None = None) -> Embeddings:
        """The inductive mean: an unseen entity stands for the seen ones that share its relations."""
        entity, trained = self.entities[: view.entities], self.trained[: view.entities, None]
        if hidden is None:
            seen = lookup(trained, context.source).float()
            by_relation = _means(lookup(entity, context.source), seen, context.relation, len(self.relations))
            guess = _means(lookup(by_relation, context.relation), torch.ones_like(seen), context.source, view.entities)
            entity = torch.where(trained, entity, guess)
        return Embeddings(entity, context.row, lambda source, relation, target: lookup(self.relations, relation))

    def embed_times(self, arrival: Tensor, time: Tensor, asked: Tensor) -> tuple[Tensor, Tensor]:
        """cos(w Δt + b) of the age at the query's time, not of the gap from the last step."""
        age = torch.linspace(0, 1, GAP_ROWS, device=self.device).square() * _WINDOWS_ENCODED
        return 0.3 * torch.cos(age[:, None] * self.frequency + self.phase), self._age_row(asked - arrival)

    def _age_row(self, age: Tensor) -> Tensor:
        return gap_rows(age, _WINDOWS_ENCODED * self.settings.window)

    def reward(self, lesson: Lesson, examples: Tensor, walks: WalkStates, relations: Tensor) -> Tensor:
        """A hit earns more when the answer was reached at an age that is usual for the relation."""
        usual = self._age_prior[examples[:, RELATION], self._age_row(examples[:, TIME] - walks.time)]
        return (walks.entity == examples[:, OBJECT]) * (1 + usual)

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        view = lesson.view
        subject, relation, answer, time = view.edges[lesson.targets].T.copy()
        self.trained[self.tensor(subject)] = True
        # The mean of a Dirichlet posterior over the age at which the answer last met the subject.
        first, stop = spans(view.by_pair, subject, answer, np.full(len(time), -MAX_TIME), time - 1)
        met = stop > first
        age = time[met] - view.edges[view.by_pair.edge[stop[met] - 1], TIME]
        cell = self.tensor(relation[met]) * GAP_ROWS + self._age_row(self.tensor(age))
        counts = 1 / GAP_ROWS + cell.bincount(minlength=2 * view.relations * GAP_ROWS).view(-1, GAP_ROWS)
        self._age_prior = counts / counts.sum(dim=1, keepdim=True)
        yield from super().fit(lesson)


def _means(values: Tensor, weight: Tensor, owner: Tensor, owners: int) -> Tensor:
    return add_by(values * weight, owner, owners) / add_by(weight, owner, owners).clamp(min=1)
