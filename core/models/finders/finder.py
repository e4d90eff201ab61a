"""The interface of a static model: it is told both ends of a pair, and looks for paths between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Generic, Literal, TypeVar

import numpy as np
import torch
from torch import Tensor

from ...graph.facts import Floats, Ints
from ...graph.view import View
from ...storage import Arrays
from .settings import FinderSettings
from .task import RelationTask

SettingsType = TypeVar("SettingsType", bound=FinderSettings)
Phase = Literal["judge", "rehearsal", "vectors", "source", "imitation", "target", "rules"]


@dataclass(frozen=True)
class PhaseProgress:
    phase: Phase
    done: float  # the share of this phase
    figures: dict[str, float | list[float]] = field(default_factory=dict)  # a list has one for each agent


class PathFinder(ABC, Generic[SettingsType]):
    """All that it knows is in `shared`, for every task, and `learned`, for one. Those are its checkpoints.

    It is handed training facts alone, and the pairs that it scores come without their labels.
    """

    def __init__(self, settings: SettingsType, device: torch.device, seed: int) -> None:
        self.settings, self.device, self.seed = settings, device, seed
        self.shared: Arrays = {}
        self.learned: Arrays = {}

    def prepare(self, training: View) -> Iterator[PhaseProgress]:
        """Fill `shared`, yielding often so that the caller can log and stop."""
        yield from ()

    def fit(self, task: RelationTask, random: np.random.Generator) -> Iterator[PhaseProgress]:
        """Fill `learned`, likewise."""
        yield from ()

    @abstractmethod
    def fact_scores(self, task: RelationTask, pairs: Ints) -> Floats:
        """How likely pairs [n, 2] are to be facts [n]."""

    def link_scores(self, task: RelationTask, pairs: Ints) -> Floats:
        """Scores [n] that rank the tails of one head."""
        return self.fact_scores(task, pairs)


class Embedding(PathFinder[SettingsType]):
    """One that can score every entity as an answer, and is therefore ranked against them all too."""

    @abstractmethod
    def translation(self, relation: int) -> tuple[Tensor, Tensor, float]:
        """Entities as points [entities, d], the shift [d] from a head to its tails, and the p of the distance."""

    @torch.no_grad()
    def answer_scores(self, relation: int, given: Ints) -> Floats:
        """[B, entities], in the order of `fact_scores`, for a directed relation asked of entities [B]."""
        points, shift, p = self._latest_translation(relation // 2)
        distance = torch.cdist(points[given] + (-shift if relation % 2 else shift), points, p)
        return (1 / (1 + distance.cpu().double())).numpy()

    @cached_property
    def _latest_translation(self) -> Callable[[int], tuple[Tensor, Tensor, float]]:
        """A relation's queries come a few at a time, and projecting every entity costs more than answering them."""
        return lru_cache(1)(self.translation)
