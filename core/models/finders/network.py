"""TMAPath's Q-network, and the target that Double DQN trains it towards."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_FIT_WEIGHT, _USUAL_MISS = 3.0, 0.7


class QNetwork(nn.Module):
    """Q(s, a) = has(e, a) · worth(s, a), for the state s = (e, target) of Eq. 4.

    `has` is the chance that the entity has the relation, which is all that the source task rewards. `worth` is the
    discounted reward if it does. It starts from how well TransE says the relation would land on the target,
    -‖e + r - target‖² / 2, and learns how far to trust that. Both are kept as logits.
    """

    def __init__(self, relations: Tensor, hidden: int) -> None:
        """`relations` [R, dimension] are TransE's, on the scale of the states."""
        super().__init__()
        moves = torch.cat([torch.stack([relations, -relations], dim=1).flatten(0, 1), torch.zeros_like(relations[:1])])
        actions, dimension = moves.shape
        # With the square multiplied out, one product gives the fit of every move.
        terms = moves / dimension, -moves.square().mean(dim=1, keepdim=True) / 2, torch.ones_like(moves[:, :1])
        self.moves = nn.Buffer(torch.cat(terms, dim=1), persistent=False)
        self.entity = nn.Sequential(nn.Linear(dimension, hidden), nn.ReLU())
        self.has = nn.Linear(hidden, actions)
        self.pair = nn.Sequential(
            nn.Linear(2 * hidden + dimension + 1, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()
        )
        self.worth, self.trust = nn.Linear(hidden, actions), nn.Linear(hidden, 1, bias=False)
        for table in (self.worth.weight, self.trust.weight):
            nn.init.zeros_(table)
        for bias in (self.has.bias, self.worth.bias):
            nn.init.constant_(bias, -3.0)  # hopeful values would be slow to unlearn

    def forward(self, here: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors [B, dimension] to `has` and `worth` [B, actions]."""
        entity, pair, fit = self._features(here, target)
        return self.has(entity), self.worth(pair).addmm_(fit, self.moves.T)

    def of(self, here: Tensor, target: Tensor, action: Tensor) -> tuple[Tensor, Tensor]:
        """`has` and `worth` [B] of one action each, at a fraction of the cost."""
        entity, pair, fit = self._features(here, target)
        worth = _one_output(self.worth, pair, action) + (fit * self.moves.index_select(0, action)).sum(dim=1)
        return _one_output(self.has, entity, action), worth

    def _features(self, here: Tensor, target: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        entity, gap, likeness = self.entity(here), target - here, 4 * (here * target).mean(dim=1, keepdim=True)
        pair = self.pair(torch.cat([entity, self.entity(target), gap, likeness], dim=1))
        unmoved = _USUAL_MISS - gap.square().mean(dim=1, keepdim=True) / 2
        fit = torch.cat([gap, torch.ones_like(unmoved), unmoved], dim=1)
        return entity, pair, (_FIT_WEIGHT + self.trust(pair)) * fit


def _one_output(layer: nn.Linear, features: Tensor, action: Tensor) -> Tensor:
    return (features * layer.weight.index_select(0, action)).sum(dim=1) + layer.bias.index_select(0, action)


def q_value(has: Tensor, worth: Tensor) -> Tensor:
    return has.sigmoid() * worth.sigmoid()


def double_dqn_target(
    reward: Tensor, ended: Tensor, online: Tensor, target: Callable[[Tensor], Tensor], discount: float
) -> Tensor:
    """Eq. 9: y = r + γ Q(s', argmax_a Q(s', a; θ); θ').

    The `online` values [B, actions] of s' choose an action, and the `target` network values that choice [B].
    """
    return reward + discount * target(online.argmax(dim=1)) * ~ended
