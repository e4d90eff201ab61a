"""The interface of a temporal model: it answers (subject, relation, ?, time)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ..errors import ChronopathError
from ..graph.facts import Ints, Query
from ..graph.view import View
from ..rules.counter import RuleCounter
from ..storage import Arrays
from .answers import Path, Scores, SearchState
from .calibration import Calibration
from .settings import ReasonerSettings

SettingsType = TypeVar("SettingsType", bound=ReasonerSettings)


@dataclass(frozen=True)
class Lesson:
    """One snapshot's training material. Targets are numbers of edges of the view."""

    view: View
    targets: Ints
    earlier_targets: Ints  # those of earlier snapshots, for replay
    rules: RuleCounter
    random: np.random.Generator
    on_progress: Callable[[float], None] = lambda done: None  # for long epochs: the share of training done
    final: bool = False  # the held-out facts, after the last test: a short lesson, whose model is never scored
    # Validation facts [n, 4]. They show what kind of queries will be asked, and are never targets.
    expected: Ints = field(default_factory=lambda: np.empty((0, 4), dtype=np.int64))


@dataclass(frozen=True)
class Epoch:
    done: float  # the share of this snapshot's training
    figures: dict[str, float] = field(default_factory=dict)  # such as the mean reward or loss


class Reasoner(nn.Module, ABC, Generic[SettingsType]):
    """All that a reasoner knows is in its parameters and buffers, which is what a checkpoint holds."""

    has_paths: ClassVar[bool] = True
    keeps_best: ClassVar[bool] = False  # keep the epoch with the best validation MRR rather than the last
    score_batch: ClassVar[int] = 512

    def __init__(self, settings: SettingsType, device: torch.device, seed: int) -> None:
        super().__init__()
        self.settings, self.device, self.seed = settings, device, seed
        self.validation_tally: Tensor = nn.Buffer(torch.from_numpy(Calibration().tally.copy()))

    @classmethod
    def create(cls, settings: SettingsType, device: torch.device, seed: int) -> "Reasoner[SettingsType]":
        """Weights are drawn on the CPU, so a seed starts from the same ones on every device."""
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            torch.manual_seed(seed)
            return cls(settings, device, seed).to(device)

    @abstractmethod
    def grow(self, view: View) -> None:
        """Make room for the view's entities and relations, learning nothing. Calling it again is harmless."""

    @abstractmethod
    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        """Learn one snapshot, yielding after each epoch so that the caller can validate, log and stop."""

    @abstractmethod
    def score(self, view: View, queries: Ints) -> Scores:
        """Distributions over the view's entities for queries [B, 3]. No query affects another."""

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        """The paths to these answers. Whatever else an answer's probability holds is its background."""
        return []

    def why_no_path(self, view: View, query: Query, entity: int) -> str:
        """For an entity to which `explain` gives none: a clause, in which {window} stands for T in the data's unit."""
        return "the model found none" if self.has_paths else "this model scores with embeddings, and follows none"

    def search_steps(self, view: View, query: Query) -> list[list[SearchState]]:
        """For a model that searches: its beam before each hop, likeliest first."""
        return []

    @property
    def calibration(self) -> Calibration:
        return Calibration(self.validation_tally.cpu().numpy())

    def state(self) -> Arrays:
        return {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def load_state(self, state: Arrays) -> None:
        """Tables take the stored sizes. Checkpoints of format 1 have no calibration."""
        state = {"validation_tally": Calibration().tally} | state
        for name, value in self.state_dict(keep_vars=True).items():
            value.data = self.tensor(state[name].copy())

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def extend(self, name: str, rows: int, scale: float = 0.0, mean: float = 0.0) -> None:
        """Grow the parameter or buffer `name` to at least `rows`. The new rows are normal, and fixed by the seed."""
        path, _, attribute = name.rpartition(".")
        table = getattr(owner := self.get_submodule(path), attribute)
        if rows > len(table):
            random = np.random.default_rng([self.seed, *name.encode(), len(table)])
            fresh = random.normal(mean, scale, (rows - len(table), *table.shape[1:]))
            grown = torch.cat([table.detach(), self.tensor(fresh).to(table.dtype)])
            setattr(owner, attribute, nn.Parameter(grown) if isinstance(table, nn.Parameter) else grown)

    def check_finite(self, loss: float) -> None:
        if not np.isfinite(loss):
            raise ChronopathError("Training diverged: the loss is not finite. Lower learning_rate and train again.")
