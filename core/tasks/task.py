"""What every kind of question offers, so that no caller has to ask which kind a run is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from ..data.dataset import Dataset
from ..graph.facts import Floats
from ..models.settings import Settings
from ..rules.rule import RuleTable
from ..runs.reporter import Reporter
from ..runs.run import Run
from ..storage import JsonObject

if TYPE_CHECKING:
    import pandas as pd
    import torch

Figures = dict[str, float | None]  # None where one is not measured


class Results(ABC):
    """A run's test figures so far. Reading them needs no facts, so it is quick."""

    columns: tuple[str, ...]  # the figures by which runs are compared
    headline: str  # the one among them that stands for the run
    baseline_name: str
    run: Run
    figures: Figures
    baseline: Figures  # on the same tests
    setting: str  # how it was tested, in words
    extent: tuple[int, ...]  # how far it has got; only runs that have got as far are averaged
    gaps: str = ""  # what the figures leave out
    qualifier: str = ""  # that, in a few words beside the run's name

    @property
    def score(self) -> float | None:
        return self.figures[self.headline]

    def by_case(self) -> Floats | None:
        """Values whose mean is the score, one for each test case, if runs can be paired on them."""
        return None

    @abstractmethod
    def to_json(self, detailed: bool = False) -> JsonObject:
        """The details may need the run's facts."""

    @abstractmethod
    def tables(self) -> "dict[str, pd.DataFrame]":
        """For an export, by name."""

    @abstractmethod
    def details(self) -> "list[tuple[pd.DataFrame, str]]":
        """The few tables that are printed under the scores, each with its caption."""


@dataclass(frozen=True)
class Task(ABC):
    """One run, as the kind of question that it answers."""

    run: Run
    no_rules: ClassVar[str]  # why a run may list none

    @staticmethod
    @abstractmethod
    def check(dataset: Dataset, settings: Settings) -> None:
        """Refuse data that is too little to train on, before anything is written."""

    @abstractmethod
    def learn(self, device: "torch.device", reporter: Reporter) -> None:
        """Do whatever the run has left. Work that was cut short goes on from its last checkpoint."""

    @abstractmethod
    def results(self) -> Results: ...

    def is_ready(self) -> bool:
        """Whether it can be asked anything yet."""
        return self.run.learned() > 0

    def is_done(self) -> bool:
        return self.run.status() == "finished"

    def learned_rules(self, snapshot: int) -> RuleTable | None:
        """None if the rules to list are mined from the facts, whatever the model."""
        return None
