"""DIVINE (Li and Cheng, 2019): DeepPath, rewarded by a critic that tells its paths from the shortest ones."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import Floats
from ..adam import Adam
from .agent import restored
from .deeppath import DeepPath, step_rewards
from .settings import DivineSettings
from .walks import Walks

_PACKAGE = 5  # paths that the critic sees together
_SLOPE_PENALTY = 5.0


class Divine(DeepPath[DivineSettings]):
    def rewarder(self, lessons: Walks, random: np.random.Generator) -> Callable[[Walks], Floats]:
        demonstrations, hidden = self.path_vectors(lessons)[lessons.arrived], self.settings.hidden
        width = _PACKAGE * demonstrations.shape[1]

        def build() -> nn.Module:
            return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, 1), nn.Sigmoid())

        critic = restored(build, {}, self.seed, self.device)
        optimiser = Adam(critic.parameters(), self.settings.learning_rate)

        def tensor(rows: Floats) -> Tensor:
            return torch.from_numpy(rows).float().to(self.device)

        def rewards(walks: Walks) -> Floats:
            """A path earns what its package scores above noise. The critic first learns from this batch."""
            success, arrived = np.zeros(len(walks.arrived)), np.flatnonzero(walks.arrived)
            if len(arrived) and len(demonstrations):
                packages = np.resize(arrived, (-(-len(arrived) // _PACKAGE), _PACKAGE))
                found = tensor(self.path_vectors(walks)[packages].reshape(-1, width))
                noise = tensor(random.standard_normal(found.shape)) * found.std()
                real = tensor(random.choice(demonstrations, 2 * packages.size).reshape(-1, width))
                mix = tensor(random.random((len(real), 1)))
                optimiser.descend(critic_loss(critic, real, torch.cat([found, noise]), mix))
                with torch.no_grad():
                    success[packages] = (critic(found) - critic(noise).mean()).relu().cpu().numpy()
            return step_rewards(walks, success)

        return rewards


def critic_loss(critic: nn.Module, real: Tensor, made: Tensor, mix: Tensor) -> Tensor:
    """Wasserstein's loss for packages [n, width], with the slope held near 1 at shares `mix` [n, 1] of the way."""
    between = real.lerp(made, mix).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    loss: Tensor = critic(made).mean() - critic(real).mean() + _SLOPE_PENALTY * (slope.norm(dim=1) - 1).square().mean()
    return loss
