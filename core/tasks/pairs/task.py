"""The way into this room. torch and pandas load only when they are needed."""

from typing import TYPE_CHECKING

from ...data.dataset import Dataset
from ...errors import ChronopathError
from ...models.registry import MODELS
from ...models.settings import Settings
from ...rules.rule import RuleTable
from ...runs.reporter import Reporter
from ..task import Results, Task
from .relations import choose_tasks

if TYPE_CHECKING:
    import torch


class PairsTask(Task):
    no_rules = "This model has learned no rules in this run. That says nothing of patterns in the facts."

    @staticmethod
    def check(dataset: Dataset, settings: Settings) -> None:
        chosen = settings.model_dump()
        choose_tasks(dataset, chosen["tasks"])
        if chosen.get("states") == "transd" and not MODELS["transd"].installed:
            raise ChronopathError("states=transd needs an extra. Install it with: pip install pykeen")

    def learn(self, device: "torch.device", reporter: Reporter) -> None:
        from .loop import RelationLoop

        if not self.run.learned():
            RelationLoop(self.run, device, reporter).learn_all()

    def results(self) -> Results:
        from .results import PairResults

        return PairResults(self.run)

    def is_ready(self) -> bool:
        return any(self.results().extent)

    def learned_rules(self, snapshot: int) -> RuleTable:
        return RuleTable.load(self.run.snapshot_folder(snapshot) / "rules.safetensors")
