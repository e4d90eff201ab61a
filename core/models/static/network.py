"""TMAPath's Q-network, and the target that Double DQN trains it towards."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class QNetwork(nn.Module):
    """Q(s, a) = has(e, a) · worth(s, a), for the state s = (e, target) of Eq. 4.

    `has` is the chance that the entity has the relation, which is all that the source task rewards. `worth` is the
    discounted reward if it does. Both are kept as logits.
    """

    def __init__(self, dimension: int, hidden: int, actions: int) -> None:
        super().__init__()
        self.entity = nn.Sequential(nn.Linear(dimension, hidden), nn.ReLU())
        self.has = nn.Linear(hidden, actions)
        self.pair = nn.Sequential(
            nn.Linear(2 * hidden + dimension + 1, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()
        )
        self.worth = nn.Linear(hidden, actions)
        nn.init.constant_(self.has.bias, -3.0)
        nn.init.zeros_(self.worth.weight)
        nn.init.constant_(self.worth.bias, -3.0)

    def forward(self, here: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors [B, dimension] to `has` and `worth` [B, actions]."""
        entity, pair = self._features(here, target)
        return self.has(entity), self.worth(pair)

    def of(self, here: Tensor, target: Tensor, action: Tensor) -> tuple[Tensor, Tensor]:
        """`has` and `worth` [B] of one action each, at a fraction of the cost."""
        entity, pair = self._features(here, target)
        return _row(self.has, entity, action), _row(self.worth, pair, action)

    def _features(self, here: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        entity = self.entity(here)
        likeness = 4 * (here * target).mean(dim=1, keepdim=True)
        return entity, self.pair(torch.cat([entity, self.entity(target), target - here, likeness], dim=1))


def _row(layer: nn.Linear, features: Tensor, action: Tensor) -> Tensor:
    return (features * layer.weight.index_select(0, action)).sum(dim=1) + layer.bias.index_select(0, action)


def q_value(has: Tensor, worth: Tensor) -> Tensor:
    return has.sigmoid() * worth.sigmoid()


def log_odds(has: Tensor, worth: Tensor, greed: Tensor | float) -> Tensor:
    """A relation is drawn in proportion to has · worth^greed."""
    return has.sigmoid().log() + greed * worth.sigmoid().log()


def double_dqn_target(
    reward: Tensor, ended: Tensor, online: Tensor, target: Callable[[Tensor], Tensor], discount: float
) -> Tensor:
    """Eq. 9: y = r + γ Q(s', argmax_a Q(s', a; θ); θ').

    The `online` values [B, actions] of s' choose an action, and the `target` network values that choice [B].
    """
    return reward + discount * target(online.argmax(dim=1)) * ~ended
