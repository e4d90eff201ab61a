"""The local agents' walkers, which step as one batch, and each agent's replay of its own steps."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .environment import Environment, Policy
from .settings import TmaPathSettings
from .task import Task


class Steps(NamedTuple):
    """All [B]."""

    entity: Tensor
    target: Tensor
    action: Tensor
    reached: Tensor
    valid: Tensor


class LocalAgents:
    """Walker w belongs to agent w mod `agents`, and so does training pair w."""

    def __init__(
        self, task: Task, environment: Environment, settings: TmaPathSettings, random: np.random.Generator
    ) -> None:
        self.environment, self.settings, self.random = environment, settings, random
        self.agents = settings.agents
        self._each = max(settings.batch_size // self.agents, 1)
        self.agent = np.arange(self._each * self.agents) % self.agents
        pairs = random.permutation(task.walkable)
        self._pairs = np.resize(pairs, (-(-len(pairs) // self.agents), self.agents, 2))
        self._entity, self._target = self._fresh_pairs()
        self._age = environment.tensor(random.integers(settings.training_steps, size=len(self.agent)))
        self._walk = torch.zeros_like(self._age)
        self._refused = environment.no_actions(len(self.agent))
        self._replay = self._age.new_zeros(settings.replay, len(self.agent), len(Steps._fields) + 1)
        self._stored = 0
        self._outcomes = self._age.new_zeros(2, len(self.agent))  # arrivals and ended walks

    @torch.no_grad()
    def step(self, policy: Policy) -> None:
        """Every walker takes one step. One whose walk has ended starts on another of its agent's pairs."""
        environment, entity, target = self.environment, self._entity, self._target
        action, reached, valid = environment.advance(policy, entity, target, self._refused, self.random)
        self._replay[self._stored % len(self._replay)] = torch.stack(
            [entity, target, action, reached, valid, self._walk], dim=1
        )
        self._stored += 1
        self._age += 1
        ended = (reached == target) | (action == environment.stop) | (self._age >= self.settings.training_steps)
        self._outcomes += torch.stack([reached == target, ended])
        source, goal = self._fresh_pairs()
        self._entity, self._target = torch.where(ended, source, reached), torch.where(ended, goal, target)
        self._refused &= ~ended[:, None]
        self._age *= ~ended
        self._walk += ended

    def sample(self, agent: int) -> Steps:
        """A batch drawn evenly from one agent's replay."""
        size, tensor = self.settings.batch_size, self.environment.tensor
        when = self._stored - 1 - self.random.integers(min(self._stored, len(self._replay)), size=size)
        walker = tensor(agent + self.agents * self.random.integers(self._each, size=size))
        entity, target, action, reached, valid, walk = self._replay[tensor(when % len(self._replay)), walker].unbind(1)
        later = np.minimum(when + self.random.geometric(0.4, size) - 1, self._stored - 1)
        *_, got_to, _, later_walk = self._replay[tensor(later % len(self._replay)), walker].unbind(1)
        in_hindsight = tensor(self.random.random(size) < self.settings.hindsight) & (later_walk == walk)
        target = torch.where(in_hindsight & (got_to != entity), got_to, target)
        return Steps(entity, target, action, reached, valid.bool())

    def take_success(self) -> list[float]:
        """Each agent's share of successful walks since the last call."""
        arrivals, walks = self._outcomes.view(2, self._each, self.agents).sum(dim=1)
        self._outcomes.zero_()
        return list((arrivals / walks.clamp(min=1)).tolist())

    def _fresh_pairs(self) -> tuple[Tensor, ...]:
        chosen = self._pairs[self.random.integers(len(self._pairs), size=len(self.agent)), self.agent]
        return self.environment.tensor(chosen).unbind(dim=1)
