"""The local agents' walkers, which step as one batch, and each agent's replay of its own steps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .environment import Environment
from .settings import TmaPathSettings
from .task import RelationTask


class Steps(NamedTuple):
    """All [B]."""

    entity: Tensor
    target: Tensor
    action: Tensor
    reached: Tensor
    valid: Tensor
    earned: Tensor  # the discounted reward that the rest of the walk went on to earn


class LocalAgents:
    """Walker w belongs to agent w mod `agents`, and so does training pair w."""

    def __init__(
        self, task: RelationTask, environment: Environment, settings: TmaPathSettings, random: np.random.Generator
    ) -> None:
        self.environment, self.settings, self.random = environment, settings, random
        self.agents = settings.agents
        self._each = max(settings.batch_size // self.agents, 1)
        self.agent = np.arange(self._each * self.agents) % self.agents
        kept = ~task.linked(task.walkable) | (random.random(len(task.walkable)) < task.linked_share)
        pairs = random.permutation(task.walkable[kept] if kept.any() else task.walkable)
        self._pairs = np.resize(pairs, (-(-len(pairs) // self.agents), self.agents, 2))
        self._entity, self._target = self._fresh_pairs()
        self._age = torch.zeros_like(self._entity)
        self._refused = environment.none_refused(len(self.agent))
        self._replay = self._age.new_zeros(settings.replay, len(self.agent), len(Steps._fields) - 1)
        self._earned = torch.zeros_like(self._replay[..., 0], dtype=torch.float32)
        self._stored = 0
        self._outcomes = self._age.new_zeros(2, len(self.agent))  # arrivals and ended walks

    @torch.no_grad()
    def step(self, odds: Callable[[Tensor, Tensor], Tensor]) -> None:
        """Every walker takes one step. One whose walk has ended starts on another of its agent's pairs."""
        environment, entity, target = self.environment, self._entity, self._target
        action, reached, valid = environment.advance(odds(entity, target), entity, self._refused, self.random)
        rows = len(self._replay)
        self._replay[self._stored % rows] = torch.stack([entity, target, action, reached, valid], dim=1)
        self._earned[self._stored % rows] = 0
        steps_ago = environment.tensor((self._stored - np.arange(rows)[:, None]) % rows)
        self._earned += ((steps_ago <= self._age) & (reached == target)) * self.settings.discount**steps_ago
        self._stored += 1
        self._age += 1
        ended = (reached == target) | (action == environment.stop) | (self._age >= self.settings.training_steps)
        self._outcomes += torch.stack([reached == target, ended])
        source, goal = self._fresh_pairs()
        self._entity, self._target = torch.where(ended, source, reached), torch.where(ended, goal, target)
        self._refused *= (~ended[:, None]).float()
        self._age *= ~ended

    def sample(self, agent: int) -> Steps:
        """A batch from one agent's replay. Rewards are rare, so a share of it is drawn from successful walks."""
        size, tensor = self.settings.batch_size, self.environment.tensor
        replay, earned = (table[: self._stored, agent :: self.agents] for table in (self._replay, self._earned))
        places = tensor(self.random.integers(earned.numel(), size=size))
        if len(successes := earned.flatten().nonzero()[:, 0]):
            favoured = round(size * self.settings.successes)
            places[:favoured] = successes[tensor(self.random.integers(len(successes), size=favoured))]
        row, walker = places // self._each, places % self._each
        entity, target, action, reached, valid = replay[row, walker].unbind(dim=1)
        return Steps(entity, target, action, reached, valid.bool(), earned[row, walker])

    def take_success(self) -> list[float]:
        """Each agent's share of successful walks since the last call."""
        arrivals, walks = self._outcomes.view(2, self._each, self.agents).sum(dim=1)
        self._outcomes.zero_()
        return list((arrivals / walks.clamp(min=1)).tolist())

    def _fresh_pairs(self) -> tuple[Tensor, ...]:
        chosen = self._pairs[self.random.integers(len(self._pairs), size=len(self.agent)), self.agent]
        return self.environment.tensor(chosen).unbind(dim=1)
