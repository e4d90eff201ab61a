"""The Markov decision process of section 3.1.1, stepped for many walkers at once."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...graph.facts import Ints
from .task import RelationTask
from .walks import Walks

# Entities, targets and the walkers' numbers, all [B], to unnormalised log-odds [B, actions]
Policy = Callable[[Tensor, Tensor, Tensor], Tensor]
_BATCH = 1024  # walkers; larger tables of odds fall out of the cache
_CLOSED = -1e9


class Environment:
    """Chance comes from a numpy generator, so that a seed draws the same numbers on every device."""

    def __init__(self, task: RelationTask, device: torch.device, mask_invalid: bool = False) -> None:
        self.device, self.mask_invalid = device, mask_invalid
        self.actions, self.stop = task.actions, task.actions - 1
        self._hidden = self.tensor(np.flatnonzero(np.arange(self.stop) // 2 == task.relation))
        index = task.index
        keys = np.repeat(np.arange(task.graph.entities), np.diff(index.offsets)) * self.actions + index.relation
        first = np.flatnonzero(np.diff(keys, prepend=-1))
        # One group for each (entity, relation) with edges. A last one, which no action matches, ends the search.
        groups = np.append(keys[first], task.graph.entities * self.actions)
        self._groups = self.tensor(groups)
        self._first_edge = self.tensor(np.append(first, len(keys)))
        self._edge_count = self.tensor(np.append(np.diff(first, append=len(keys)), 0))
        self._first_group = self.tensor(np.searchsorted(groups, np.arange(task.graph.entities + 1) * self.actions))
        self._target = self.tensor(np.append(index.target, 0).astype(np.int64))

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def step(self, entity: Tensor, action: Tensor, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Eq. 6: the next entity [B], drawn among the relation's edges, and whether there was one [B]."""
        key = entity * self.actions + action
        group = torch.searchsorted(self._groups, key)
        valid = self._groups[group] == key
        edge = self._first_edge[group] + (self.tensor(random.random(len(key))) * self._edge_count[group]).long()
        return torch.where(valid, self._target[edge], entity), valid

    def valid_actions(self, entity: Tensor) -> Tensor:
        """Which relations [B, actions] each entity has."""
        first, stop = self._first_group[entity], self._first_group[entity + 1]
        owner = torch.repeat_interleave(stop - first)
        group = torch.arange(len(owner), device=self.device) + (stop - (stop - first).cumsum(0))[owner]
        valid = torch.zeros(len(entity), self.actions, dtype=torch.bool, device=self.device)
        valid[owner, self._groups[group] % self.actions] = True
        return valid

    def none_refused(self, walkers: int) -> Tensor:
        return torch.zeros(walkers, self.actions, device=self.device)

    def offer(self, odds: Tensor, entity: Tensor) -> Tensor:
        """Close the task's relation in values [B, actions], or with `mask_invalid` all that the entity lacks."""
        if not self.mask_invalid:
            return odds.index_fill(1, self._hidden, _CLOSED)
        closed = ~self.valid_actions(entity)
        closed[:, self.stop] = ~closed.all(dim=1)
        return odds.masked_fill(closed, _CLOSED)

    def advance(
        self, odds: Tensor, entity: Tensor, refused: Tensor, random: np.random.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Draw an action [B] and take it. Returns it, the entity reached, and whether it was valid.

        `refused` [B, actions] is kept up to date: it closes the invalid relations tried since a walker last moved.
        They have cost a step each, and are not drawn again.
        """
        cumulative = self.offer(odds, entity).add_(refused).softmax(dim=1).cumsum_(dim=1)
        chance = 1 - self.tensor(random.random((len(odds), 1), dtype=np.float32))
        action = torch.searchsorted(cumulative, chance * cumulative[:, -1:])[:, 0].clamp(max=self.stop)
        reached, valid = self.step(entity, action, random)
        refused.scatter_(1, action[:, None], _CLOSED).mul_((~valid[:, None]).float())
        return action, reached, valid

    def wander(self, entity: Tensor, random: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """`advance` with even odds among the entity's relations, which needs no table of all actions."""
        first, stop = self._first_group[entity], self._first_group[entity + 1]
        chance = 1 - self.tensor(random.random(len(entity), dtype=np.float32))
        group = first + (chance * (stop - first)).ceil().long() - 1
        action = torch.where(stop > first, self._groups[group] % self.actions, self.stop)
        return action, *self.step(entity, action, random)

    @torch.no_grad()
    def walk(self, policy: Policy | None, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        """One walk for each of pairs [n, 2]. It ends on arrival, on stop, or after `steps`. No policy wanders."""
        walks = Walks.unwalked(pairs[:, 0], steps)
        for start in range(0, len(pairs), _BATCH):
            rows = np.arange(start, min(start + _BATCH, len(pairs)))
            entity, target = self.tensor(pairs[rows]).unbind(dim=1)
            refused = self.none_refused(len(rows))
            for step in range(steps):
                if policy:
                    odds = policy(entity, target, self.tensor(rows))
                    action, entity, valid = self.advance(odds, entity, refused, random)
                else:
                    action, entity, valid = self.wander(entity, random)
                walks.action[rows, step], walks.valid[rows, step] = action.cpu().numpy(), valid.cpu().numpy()
                walks.entity[rows, step + 1 :] = entity.cpu().numpy()[:, None]
                going = ((entity != target) & (action != self.stop)).nonzero()[:, 0]
                if not len(going):
                    break
                entity, target, refused = (each.index_select(0, going) for each in (entity, target, refused))
                rows = rows[going.cpu().numpy()]
        walks.arrived[:] = walks.entity[:, -1] == pairs[:, 1]
        return walks


def memoryless(odds: Callable[[Tensor, Tensor], Tensor]) -> Policy:
    """The policy of odds that depend on the entity and the target alone. Walkers in one state share their row."""

    def policy(entity: Tensor, target: Tensor, walker: Tensor) -> Tensor:
        states, row = (entity << 32 | target).unique(return_inverse=True)
        return odds(states >> 32, states & 0xFFFFFFFF).index_select(0, row)

    return policy


environment_of = lru_cache(maxsize=3)(Environment)  # training, validation and the test all walk the same one
