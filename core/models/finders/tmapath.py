"""TMAPath (He and Hu): single-step pretraining, transfer, and Double DQN with several agents."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from ...graph.facts import Floats, Ints
from ...graph.view import View
from ...storage import Arrays
from ..adam import Adam
from ..tensors import lookup
from .agent import PairAgent, restored, weights_of
from .environment import Environment, Policy, memoryless
from .finder import PhaseProgress
from .network import QNetwork, double_dqn_target, q_value
from .replay import LocalAgents, Steps
from .settings import TmaPathSettings
from .task import RelationTask
from .walks import Walks

_FEWEST_BATCHES = 50  # in an epoch of the source task; a small graph is gone through several times
_RATE_FALL = 0.9  # the share of the step size that is gone by the last update
_GREED_RANGE = (0.25, 1.67)  # the local agents', as multiples of the global agent's; rules are sought at the lowest


class TmaPath(PairAgent[TmaPathSettings]):
    judges = True

    def prepare(self, training: View) -> Iterator[PhaseProgress]:
        yield from super().prepare(training)
        if self.settings.pretrain:
            yield from self._learn_source_task(RelationTask.of(training, training.relations))  # which hides no relation

    def _learn_source_task(self, whole: RelationTask) -> Iterator[PhaseProgress]:
        """Section 3.2.1: one step, with reward 1 for a relation that the entity has."""
        settings, random, states = self.settings, np.random.default_rng(self.seed), self.states
        environment, network = Environment(whole, self.device), self._network({})
        known, size = np.flatnonzero(np.diff(whole.index.offsets)), settings.pretrain_batch_size
        batches = max(len(known) // size, _FEWEST_BATCHES)
        optimiser = Adam(network.parameters(), settings.pretrain_learning_rate)
        for epoch in range(settings.pretrain_epochs):
            figures = states.new_zeros(2)
            entities = environment.tensor(np.resize(random.permutation(known), (batches, size)))
            for update, entity in enumerate(entities, epoch * batches):
                has, reward = network.has(network.entity(states[entity])), environment.valid_actions(entity).float()
                share = 1 - _RATE_FALL * update / (settings.pretrain_epochs * batches)
                loss = optimiser.descend(cross_entropy(has, reward, reduction="sum") / size, share)
                figures += torch.stack([loss, reward.gather(1, has.argmax(dim=1, keepdim=True)).mean()])
            mean, valid = (figures / batches).tolist()
            yield PhaseProgress("source", (epoch + 1) / settings.pretrain_epochs, {"loss": mean, "valid_steps": valid})
        self.shared |= weights_of(network)

    def learn_to_walk(self, task: RelationTask, random: np.random.Generator) -> Iterator[PhaseProgress]:
        """Section 3.2.2. Agents take turns: a gradient from one's replay updates the global network, which all copy."""
        settings, states, environment = self.settings, self.states, self.environment(task)
        online = self._network(self.shared)  # the transfer
        self.learned |= weights_of(online)
        if not settings.finetune:
            return
        target, agents = deepcopy(online), LocalAgents(task, environment, settings, random)
        greed = settings.greed * np.geomspace(*_GREED_RANGE, 2 * settings.agents + 1)[2 * agents.agent + 1]
        policy = partial(_odds, online, states, settings.caution, environment.tensor(greed[:, None].astype(np.float32)))
        optimiser = Adam(online.parameters(), settings.learning_rate)
        for epoch in range(settings.epochs):
            loss = states.new_zeros(())
            for update in range(epoch * settings.updates, (epoch + 1) * settings.updates):
                agents.step(policy)
                steps = agents.sample(update % settings.agents)
                share = 1 - _RATE_FALL * update / (settings.epochs * settings.updates)
                loss += optimiser.descend(self._loss(online, target, states, environment, steps), share)
                if (update + 1) % settings.target_period == 0:
                    target.load_state_dict(online.state_dict())
            self.learned |= weights_of(online)
            mean_loss, success = float(loss) / settings.updates, agents.take_success()
            yield PhaseProgress("target", (epoch + 1) / settings.epochs, {"loss": mean_loss, "agents": success})

    def _loss(
        self, online: QNetwork, target: QNetwork, states: Tensor, environment: Environment, steps: Steps
    ) -> Tensor:
        """Eq. 10, or the cross-entropy that has the same minimum."""
        goal = lookup(states, steps.target)
        with torch.no_grad():
            reached, arrived = lookup(states, steps.reached), steps.reached == steps.target
            choice = environment.offer(q_value(*online(reached, goal)), steps.reached)
            # A greedy agent would repeat an invalid step for ever, so nothing follows from one.
            ended = arrived | ~steps.valid
            y = double_dqn_target(
                arrived.float(), ended, choice, lambda a: q_value(*target.of(reached, goal, a)), self.settings.discount
            )
            # The state cannot tell a walk that is following a rule from one that strayed there; its outcome can.
            y = y.lerp(steps.earned, self.settings.monte_carlo)
        has, worth = online.of(lookup(states, steps.entity), goal, steps.action)
        if self.settings.loss == "squared":
            return (y - q_value(has, worth)).square().mean()
        valid = steps.valid.float()
        return cross_entropy(has, valid) + cross_entropy(worth, y, weight=valid)

    def policy(self, task: RelationTask, walkers: int, greed_factor: float = 1.0) -> Policy:
        network, greed = self._network(self.learned), self.settings.greed * greed_factor
        return memoryless(partial(_odds, network, self.states, self.settings.caution, greed))

    def explore(self, task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        return self.environment(task).walk(self.policy(task, len(pairs), _GREED_RANGE[0]), pairs, steps, random)

    @torch.no_grad()
    def action_values(self, task: RelationTask, states: Ints) -> tuple[str, Floats]:
        here, goal = self.states[self.environment(task).tensor(states)].unbind(dim=1)
        return "Q-value", q_value(*self._network(self.learned)(here, goal)).double().cpu().numpy()

    def _network(self, checkpoint: Arrays) -> QNetwork:
        build = partial(QNetwork, torch.from_numpy(self.shared["relations"]), self.settings.hidden)
        return restored(build, checkpoint, self.seed, self.device)


def _odds(
    network: QNetwork, states: Tensor, caution: float, greed: Tensor | float, entity: Tensor, target: Tensor
) -> Tensor:
    """A relation is drawn in proportion to has^caution · worth^greed."""
    has, worth = network(lookup(states, entity), lookup(states, target))
    odds: Tensor = has.sigmoid_().log_().mul_(caution).add_(worth.sigmoid_().log_().mul_(greed))
    return odds
