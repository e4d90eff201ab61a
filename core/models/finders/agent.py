"""What all learning agents share: TransE states, a network, and sampled walks."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ...errors import ChronopathError
from ...graph.facts import Ints
from ...graph.view import View
from ...storage import Arrays
from .environment import Environment, Policy, environment_of
from .finder import PhaseProgress
from .searcher import Searcher
from .settings import AgentSettings
from .task import RelationTask
from .vectors import learn_vectors
from .walks import Walks

SettingsType = TypeVar("SettingsType", bound=AgentSettings)
Module = TypeVar("Module", bound=nn.Module)
_WEIGHTS = "network."


class PairAgent(Searcher[SettingsType]):
    @abstractmethod
    def policy(self, task: RelationTask, walkers: int) -> Policy:
        """The policy as learned so far, for that many fresh walkers."""

    def prepare(self, training: View) -> Iterator[PhaseProgress]:
        yield from super().prepare(training)
        vectors = yield from learn_vectors(training, self.settings, self.settings.near_misses, self.seed)
        scale = np.float32(self.settings.dimension**0.5)  # to unit variance
        self.shared |= {"states": vectors["entity"] * scale, "relations": vectors["relation"] * scale}

    def walk(self, task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        return self.environment(task).walk(self.policy(task, len(pairs)), pairs, steps, random)

    def environment(self, task: RelationTask) -> Environment:
        return environment_of(task, self.device, self.settings.mask_invalid)

    @property
    def states(self) -> Tensor:
        """[entities, dimension]"""
        return torch.from_numpy(self.shared["states"]).to(self.device)


def restored(build: Callable[[], Module], checkpoint: Arrays, seed: int, device: torch.device) -> Module:
    """A network with the checkpoint's weights, if it has any. Fresh ones are the same on every device."""
    with torch.random.fork_rng(devices=[]), torch.device("cpu"):
        torch.manual_seed(seed)
        network = build()
    if stored := {name.removeprefix(_WEIGHTS): each for name, each in checkpoint.items() if name.startswith(_WEIGHTS)}:
        network.load_state_dict({name: torch.from_numpy(array) for name, array in stored.items()})
    return network.to(device)


def weights_of(network: nn.Module) -> Arrays:
    weights = {_WEIGHTS + name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise ChronopathError("Training diverged: the weights are not finite. Lower learning_rate and train again.")
    return weights
