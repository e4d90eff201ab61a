"""AttnPath (Wang, Li, Pan and Mao, 2019): DeepPath with a memory of its walk, and attention over neighbours."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, leaky_relu

from ...graph.facts import Ints
from .deeppath import DeepPath, PolicyNetwork
from .environment import Environment, Policy, environment_of
from .settings import AttnPathSettings
from .task import RelationTask

_NEIGHBOURS = 16
_VALIDITY = 0.01  # the weight of the pull towards valid relations


class AttentiveNetwork(PolicyNetwork):
    """The state gains an LSTM's memory of the states so far, and a weighted mean of the entity's neighbours."""

    def __init__(self, states: Tensor, neighbours: Tensor, hidden: int, actions: int) -> None:
        dimension, memory = states.shape[1], hidden // 2
        super().__init__(states, hidden, actions, more=memory + dimension)
        self.neighbours = nn.Buffer(neighbours, persistent=False)
        self.memory, self.attention = nn.LSTM(2 * dimension, memory), nn.Linear(dimension, 2, bias=False)

    def policy(self, walkers: int) -> Policy:
        kept = self.states.new_zeros(2, 1, walkers, self.memory.hidden_size)

        def remembering(entity: Tensor, target: Tensor, walker: Tensor) -> Tensor:
            state = self.state(entity, target)
            recalled, after = self.memory(state[None], kept[:, :, walker].unbind())
            kept[:, :, walker] = torch.stack(after)
            return self.odds(torch.cat([state, recalled[0], self._around(entity)], dim=1))

        return remembering

    def along(self, visited: Tensor, target: Tensor, walk: Tensor, step: Tensor) -> Tensor:
        states = self.state(visited.T, target)
        recalled, _ = self.memory(states)
        return self.odds(
            torch.cat([states[step, walk], recalled[step, walk], self._around(visited[walk, step])], dim=1)
        )

    def _around(self, entity: Tensor) -> Tensor:
        """[B, dimension]. One head of graph attention, whose linear map is left to the layers on either side."""
        neighbours = self.neighbours[entity]
        distinct, place = torch.cat([entity[:, None], neighbours], dim=1).unique(return_inverse=True)
        own, other = self.attention(self.states.index_select(0, distinct)).unbind(dim=1)
        weights = leaky_relu(own[place[:, :1]] + other[place[:, 1:]], 0.2).softmax(dim=1)
        return embedding_bag(neighbours, self.states, per_sample_weights=weights, mode="sum")


class AttnPath(DeepPath[AttnPathSettings]):
    def build(self, task: RelationTask, states: Tensor) -> PolicyNetwork:
        return AttentiveNetwork(states, torch.from_numpy(_neighbours(task)), self.settings.hidden, task.actions)

    def environment(self, task: RelationTask) -> Environment:
        """To draw again among the valid relations after an invalid one is to draw among them at once."""
        return environment_of(task, self.device, self.settings.force or self.settings.mask_invalid)

    def loss(self, task: RelationTask, odds: Tensor, entity: Tensor, action: Tensor, reward: Tensor) -> Tensor:
        """An invalid choice is not punished alone: each step pulls the policy towards all of its valid relations.

        That also keeps it exploring, and teaches a forced agent, which makes no invalid move to learn from.
        """
        valid = self.environment(task).valid_actions(entity).float()
        spread = (odds.log_softmax(dim=1) * valid).sum(dim=1) / valid.sum(dim=1).clamp(min=1)
        return super().loss(task, odds, entity, action, reward.relu()) - _VALIDITY * spread.sum()


def _neighbours(task: RelationTask) -> Ints:
    """[entities, 16], evenly spread over each entity's edges. One with no edge is its own neighbour."""
    index, entities = task.index, np.arange(task.graph.entities)
    degree = np.diff(index.offsets)[:, None]
    edge = index.offsets[:-1, None] + degree * np.arange(_NEIGHBOURS) // _NEIGHBOURS
    return np.where(degree > 0, np.append(index.target, 0)[edge], entities[:, None])
