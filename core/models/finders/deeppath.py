"""DeepPath (Xiong, Hoang and Wang, 2017): a policy that imitates a search, then learns by REINFORCE."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import Floats, Ints
from ...graph.view import View
from ...rules.rule import NO_STEP
from ...storage import Arrays
from ..adam import Adam
from ..tensors import lookup
from .agent import PairAgent, restored, weights_of
from .environment import Policy, memoryless
from .finder import PhaseProgress
from .search import shortest_walks
from .settings import DeepPathSettings, ProjectionSettings
from .task import RelationTask
from .walks import Walks

if TYPE_CHECKING:
    from .projections import TransD

SettingsType = TypeVar("SettingsType", bound=DeepPathSettings)

_GLOBAL, _EFFICIENCY, _DIVERSITY = 0.1, 0.8, 0.1
_FAILURE, _INVALID = -0.05, -1.0
_WIDEST_ODDS = 20  # fainter chances would turn into subnormal numbers, on which a CPU crawls
_LESSONS = 2000  # paths that the teacher finds


class PolicyNetwork(nn.Sequential):
    """Log-odds of the actions, from the state (e, target - e) and `more` features that a subclass adds."""

    def __init__(self, states: Tensor, hidden: int, actions: int, more: int = 0) -> None:
        first = nn.Linear(2 * states.shape[1] + more, hidden)
        super().__init__(first, nn.ReLU(), nn.Linear(hidden, 2 * hidden), nn.ReLU(), nn.Linear(2 * hidden, actions))
        self._layers = list(self)
        self.states = nn.Buffer(states, persistent=False)

    def state(self, entity: Tensor, target: Tensor) -> Tensor:
        here = lookup(self.states, entity)
        return torch.cat([here, lookup(self.states, target) - here], dim=-1)

    def odds(self, features: Tensor) -> Tensor:
        for layer in self._layers:
            features = layer(features)
        return features.clamp(min=features.detach().amax(dim=1, keepdim=True) - _WIDEST_ODDS)

    def policy(self, walkers: int) -> Policy:
        return memoryless(lambda entity, target: self.odds(self.state(entity, target)))

    def along(self, visited: Tensor, target: Tensor, walk: Tensor, step: Tensor) -> Tensor:
        """The odds [k, actions] at some steps [k] of walks that visited entities [n, steps] for targets [n]."""
        return self.odds(self.state(visited[walk, step], target[walk]))


class DeepPath(PairAgent[SettingsType]):
    def prepare(self, training: View) -> Iterator[PhaseProgress]:
        yield from super().prepare(training)
        if self.settings.states == "transd":
            yield from self._transd().prepare(training)

    def learn_to_walk(self, task: RelationTask, random: np.random.Generator) -> Iterator[PhaseProgress]:
        settings, environment, network = self.settings, self.environment(task), self._network(task, {})
        optimiser = Adam(network.parameters(), settings.learning_rate)

        def reinforce(walks: Walks, targets: Ints, reward: Floats) -> Tensor:
            """For rewards [n, steps], as a mean over the walks."""
            steps = np.nonzero(reward)
            odds = network.along(*map(environment.tensor, (walks.entity, targets, *steps)))
            entity, action, earned = (environment.tensor(each[steps]) for each in (walks.entity, walks.action, reward))
            return self.loss(task, odds, entity, action, earned) / len(targets)

        def imitate() -> Tensor:
            rows = random.integers(len(taught), size=settings.batch_size)
            walks = Walks._make(column[rows] for column in lessons)
            return reinforce(walks, taught[rows, 1], walks.valid.astype(np.float64))

        taught = random.choice(task.walkable, _LESSONS)
        lessons = shortest_walks(task, taught, settings.rule_steps, random)
        rewards = self.rewarder(lessons, random)
        for update in range(settings.pretrain_updates * settings.pretrain):
            loss = optimiser.descend(imitate())
            yield PhaseProgress("imitation", (update + 1) / settings.pretrain_updates, {"loss": float(loss)})
        for epoch in range(settings.epochs):
            figures = np.zeros(2)
            for _ in range(settings.updates):
                pairs = random.choice(task.walkable, settings.batch_size)
                walks = environment.walk(network.policy(len(pairs)), pairs, settings.training_steps, random)
                loss = reinforce(walks, pairs[:, 1], rewards(walks))
                if settings.pretrain:  # the teacher steps in as often as the agent fails
                    loss += (1 - walks.arrived.mean()) * imitate()
                figures += float(optimiser.descend(loss)), walks.arrived.mean()
            self.learned |= weights_of(network)
            mean_loss, success = (figures / settings.updates).tolist()
            yield PhaseProgress("target", (epoch + 1) / settings.epochs, {"loss": mean_loss, "agents": [success]})

    def loss(self, task: RelationTask, odds: Tensor, entity: Tensor, action: Tensor, reward: Tensor) -> Tensor:
        """-Σ reward · log π(action | state), over steps [k] with odds [k, actions]."""
        chance = self.environment(task).offer(odds, entity).softmax(dim=1).gather(1, action[:, None])[:, 0]
        # The floor keeps penalties from pushing an unlikely action down without end.
        return -((chance + 1e-3).log() * reward).sum()

    def rewarder(self, lessons: Walks, random: np.random.Generator) -> Callable[[Walks], Floats]:
        """What gives a batch of walks its rewards [n, steps]. `lessons` are the teacher's walks."""
        return self._rewards

    def _rewards(self, walks: Walks) -> Floats:
        """A path is the better for being short, and unlike the others that its batch found."""
        path, hops = self.path_vectors(walks), np.count_nonzero(walks.bodies() != NO_STEP, axis=1)
        path /= np.linalg.norm(path, axis=1, keepdims=True) + 1e-9
        likeness = path @ path[walks.arrived].sum(axis=0) / max(walks.arrived.sum(), 1)
        return step_rewards(walks, _GLOBAL + _EFFICIENCY / np.maximum(hops, 1) - _DIVERSITY * likeness)

    def path_vectors(self, walks: Walks) -> Floats:
        """[n, dimension]: the sum of the relations along each walk's path."""
        bodies = walks.bodies()
        sign = (bodies != NO_STEP) * (1 - 2 * (bodies % 2))
        return np.asarray((self.shared["relations"][bodies // 2] * sign[..., None]).sum(axis=1))

    def policy(self, task: RelationTask, walkers: int) -> Policy:
        return self._network(task, self.learned).policy(walkers)

    @torch.no_grad()
    def action_values(self, task: RelationTask, states: Ints) -> tuple[str, Floats]:
        environment, step = self.environment(task), torch.arange(len(states), device=self.device)
        entity, target = environment.tensor(states).unbind(dim=1)
        odds = self._network(task, self.learned).along(entity[None], target[:1], torch.zeros_like(step), step)
        return "Probability", environment.offer(odds, entity).softmax(dim=1).double().cpu().numpy()

    def build(self, task: RelationTask, states: Tensor) -> PolicyNetwork:
        return PolicyNetwork(states, self.settings.hidden, task.actions)

    def _network(self, task: RelationTask, checkpoint: Arrays) -> PolicyNetwork:
        transd = self.settings.states == "transd"
        states = task.graph.derived(self._projected, task.relation) if transd else self.states
        return restored(partial(self.build, task, states), checkpoint, self.seed, self.device)

    @torch.no_grad()
    def _projected(self, graph: View, relation: int) -> Tensor:
        """[entities, d]: TransD's entities in the space of the task's relation, with unit variance."""
        points = self._transd().translation(relation)[0]
        return points / points.std()

    def _transd(self) -> "TransD":
        from .projections import TransD

        model = TransD(
            ProjectionSettings.model_validate({"near_misses": self.settings.near_misses}), self.device, self.seed
        )
        model.shared = self.shared
        return model


def step_rewards(walks: Walks, success: Floats) -> Floats:
    """[n, steps]. Each valid step of a walk that arrived earns its `success` [n]."""
    outcome = np.where(walks.arrived, success, _FAILURE)
    return np.asarray(np.where(walks.valid, outcome[:, None], _INVALID) * (walks.action != NO_STEP))
