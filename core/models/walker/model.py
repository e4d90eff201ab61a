"""The paper's three ideas, put on the walking agent: displacement, inherited embeddings and the rule reward."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import OBJECT, RELATION, TIME, Mask
from ...graph.view import View
from ...rules.rule import NO_STEP
from ..reasoner import Epoch, Lesson
from ..tensors import lookup
from . import WalkerSettings
from .actions import FIRST_RELATION, GAP_ROWS, gap_rows
from .agent import TemporalAgent
from .encoder import Context, Embeddings, Encoder, block_of
from .search import WalkStates

_MOST_TIME_ROWS = 100_000
_NEVER = 10**9


class Walker(TemporalAgent[WalkerSettings]):
    def __init__(self, settings: WalkerSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.lookback, self.hindsight = settings.lookback, settings.hindsight
        self.encoder = Encoder(settings.dimension, settings.layers, settings.pooling)
        self.times = nn.Parameter(torch.zeros(0, settings.dimension))  # τ
        self.inherited = nn.Parameter(torch.zeros(0, settings.dimension))  # u^b of the entities seen
        self.first_seen = nn.Buffer(torch.zeros(0, dtype=torch.int64))  # the snapshot that gave each its row
        self.calendar = nn.Buffer(torch.tensor([0, 1]))  # the first time and the step, for absolute times

    def grow(self, view: View) -> None:
        super().grow(view)
        self.extend("inherited", view.entities, scale=0.0 if self.settings.message_passing else 0.3)
        self.extend("first_seen", view.entities, mean=_NEVER)
        if self.settings.displacement:
            self.extend("times", min(self.lookback * self.reach + 1, GAP_ROWS), scale=0.1)
        elif len(view.facts):
            if not len(self.times):
                self.calendar.copy_(self.tensor(np.array([view.facts[0, TIME], view.step])))
            rows = (view.facts[-1, TIME] - int(self.calendar[0])) // view.step + 1
            self.extend("times", min(rows, _MOST_TIME_ROWS), scale=0.1)

    def known(self, view: View) -> Mask:
        if not self.settings.message_passing:
            return super().known(view)
        return self.first_seen[: view.entities].cpu().numpy() < view.snapshot

    def embed(self, view: View, context: Context, hidden: Tensor | None = None) -> Embeddings:
        """Entities seen in earlier snapshots inherit u^b, all but a share to `refresh`. Eq. 6 gives the rest."""
        inherited = lookup(self.inherited, context.members)
        if not self.settings.message_passing:
            return Embeddings(inherited, context.row, lambda source, relation, target: lookup(self.relations, relation))
        pool = self.encoder.pool(context, hidden)
        seen = lookup(self.first_seen, context.members)[:, None] < view.snapshot
        fresh = self.encoder.beginnings(self.relations, context, pool)
        beginnings = torch.where(seen, inherited.detach().lerp(fresh, self.settings.refresh), fresh)
        embeddings: Embeddings = self.encoder(beginnings, self.relations, context, pool)
        return embeddings

    def embed_times(self, arrival: Tensor, time: Tensor, asked: Tensor) -> tuple[Tensor, Tensor]:
        """τ of the displacement t_m - t'. A long window shares rows, more finely among short gaps."""
        if not self.settings.displacement:
            rows = (arrival - self.calendar[0]) // self.calendar[1]
        elif self.lookback * self.reach < GAP_ROWS:
            rows = time - arrival
        else:
            rows = gap_rows(time - arrival, self.lookback * self.reach)
        return self.times, rows.clamp_(0, len(self.times) - 1)

    def reward(self, lesson: Lesson, examples: Tensor, walks: WalkStates, relations: Tensor) -> Tensor:
        """Eq. 9: 1 for reaching the answer, plus the confidence of the walk's rule."""
        hit = (walks.entity == examples[:, OBJECT]).float()
        if not self.settings.rule_reward:
            return hit
        bodies = (relations - FIRST_RELATION).clamp(min=NO_STEP).cpu().numpy()
        return hit + self.tensor(lesson.rules.rewards(examples[:, RELATION].cpu().numpy().copy(), bodies)).float()

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        yield from super().fit(lesson)
        if self.settings.message_passing:
            self._hand_down(lesson.view)

    @torch.no_grad()
    def _hand_down(self, view: View) -> None:
        """Keep u^b of this snapshot's new entities, for later snapshots to inherit."""
        after_the_end = view.facts[-1:, TIME] + 1
        block = block_of(view, after_the_end, self.settings.window) if view.same_time else after_the_end
        context = self.context(view, int(block[0]))
        pool = self.encoder.pool(context)
        new = (pool.degree.view(-1, 2).sum(dim=1) > 0) & (self.first_seen[context.members] == _NEVER)
        self.inherited[context.members[new]] = self.encoder.beginnings(self.relations, context, pool)[new]
        self.first_seen[context.members[new]] = view.snapshot
