"""DeepPath (Xiong, Hoang and Wang, 2017): a policy that imitates a search, then learns by REINFORCE."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import Floats, Ints
from ...rules.rule import NO_STEP
from ...storage import Arrays
from ..adam import Adam
from .agent import PairAgent, restored, weights_of
from .environment import Policy
from .finder import PhaseProgress
from .search import shortest_walks
from .settings import DeepPathSettings
from .task import RelationTask
from .walks import Walks

_GLOBAL, _EFFICIENCY, _DIVERSITY = 0.1, 0.8, 0.1
_FAILURE, _INVALID = -0.05, -1.0
_WIDEST_ODDS = 20  # fainter chances would turn into subnormal numbers, on which a CPU crawls
_LESSONS = 2000  # paths that the teacher finds


class DeepPath(PairAgent[DeepPathSettings]):
    def learn_to_walk(self, task: RelationTask, random: np.random.Generator) -> Iterator[PhaseProgress]:
        settings, environment, network = self.settings, self.environment(task), self._network(task, {})
        policy = partial(_bounded_odds, network, self.states)
        optimiser = Adam(network.parameters(), settings.learning_rate)

        def reinforce(walks: Walks, targets: Ints, reward: Floats) -> Tensor:
            """-Σ reward · log π(action | state) for rewards [n, steps], as a mean over the walks."""
            walk, step = np.nonzero(reward)
            steps = np.stack([walks.entity[walk, step], targets[walk], walks.action[walk, step]])
            entity, target, action = environment.tensor(steps)
            odds = environment.offer(policy(entity, target), entity).log_softmax(dim=1)
            # The floor keeps penalties from pushing an unlikely action down without end.
            chosen = odds.gather(1, action[:, None])[:, 0].exp() + 1e-3
            return -(chosen.log() * environment.tensor(reward[walk, step])).sum() / len(targets)

        def imitate() -> Tensor:
            rows = random.integers(len(taught), size=settings.batch_size)
            walks = Walks._make(column[rows] for column in lessons)
            return reinforce(walks, taught[rows, 1], walks.valid.astype(np.float64))

        taught = random.choice(task.walkable, _LESSONS * settings.pretrain)
        lessons = shortest_walks(task, taught, settings.rule_steps, random)
        for update in range(settings.pretrain_updates * settings.pretrain):
            loss = optimiser.descend(imitate())
            yield PhaseProgress("imitation", (update + 1) / settings.pretrain_updates, {"loss": float(loss)})
        for epoch in range(settings.epochs):
            figures = np.zeros(2)
            for _ in range(settings.updates):
                pairs = random.choice(task.walkable, settings.batch_size)
                walks = environment.walk(policy, pairs, settings.training_steps, random)
                loss = reinforce(walks, pairs[:, 1], self._rewards(walks))
                if settings.pretrain:  # the teacher steps in as often as the agent fails
                    loss += (1 - walks.arrived.mean()) * imitate()
                figures += float(optimiser.descend(loss)), walks.arrived.mean()
            self.learned |= weights_of(network)
            mean_loss, success = (figures / settings.updates).tolist()
            yield PhaseProgress("target", (epoch + 1) / settings.epochs, {"loss": mean_loss, "agents": [success]})

    def _rewards(self, walks: Walks) -> Floats:
        """[n, steps]. A path is the better for being short, and unlike the others that its batch found."""
        bodies = walks.bodies()
        taken = bodies != NO_STEP
        path = (self.shared["relations"][bodies // 2] * (taken * (1 - 2 * (bodies % 2)))[..., None]).sum(axis=1)
        path /= np.linalg.norm(path, axis=1, keepdims=True) + 1e-9
        likeness = path @ path[walks.arrived].sum(axis=0) / max(walks.arrived.sum(), 1)
        success = _GLOBAL + _EFFICIENCY / np.maximum(taken.sum(axis=1), 1) - _DIVERSITY * likeness
        outcome = np.where(walks.arrived, success, _FAILURE)
        return np.asarray(np.where(walks.valid, outcome[:, None], _INVALID) * (walks.action != NO_STEP))

    def policy(self, task: RelationTask) -> Policy:
        return partial(_bounded_odds, self._network(task, self.learned), self.states)

    @torch.no_grad()
    def action_values(self, task: RelationTask, states: Ints) -> tuple[str, Floats]:
        environment = self.environment(task)
        entity, target = environment.tensor(states).unbind(dim=1)
        odds = environment.offer(self.policy(task)(entity, target), entity)
        return "Probability", odds.softmax(dim=1).double().cpu().numpy()

    def _network(self, task: RelationTask, checkpoint: Arrays) -> nn.Module:
        def build() -> nn.Module:
            state, hidden = 2 * self.settings.dimension, self.settings.hidden
            layers = nn.Linear(state, hidden), nn.ReLU(), nn.Linear(hidden, 2 * hidden), nn.ReLU()
            return nn.Sequential(*layers, nn.Linear(2 * hidden, task.actions))

        return restored(build, checkpoint, self.seed, self.device)


def _bounded_odds(network: nn.Module, states: Tensor, entity: Tensor, target: Tensor) -> Tensor:
    odds: Tensor = network(torch.cat([states[entity], states[target] - states[entity]], dim=1))
    return odds.clamp(min=odds.detach().amax(dim=1, keepdim=True) - _WIDEST_ODDS)
