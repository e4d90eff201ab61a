"""The way into this room. torch and pandas load only when they are needed."""

from typing import TYPE_CHECKING

from ...data.dataset import Dataset
from ...errors import ChronopathError
from ...models.settings import Settings
from ...runs.reporter import Reporter
from ..task import Results, Task

if TYPE_CHECKING:
    import torch


class RankingTask(Task):
    no_rules = "No pattern has been borne out twice by the same relation between its two ends."

    @staticmethod
    def check(dataset: Dataset, settings: Settings) -> None:
        if shortage := dataset.shortage():
            raise ChronopathError(shortage)

    def learn(self, device: "torch.device", reporter: Reporter) -> None:
        from .held_out import learn_held_out
        from .loop import learn_snapshots

        learn_snapshots(self.run, device, reporter)
        if self._lacks_final_model():
            learn_held_out(self.run, device, lambda done: reporter.progress("Learning the held-out facts", done, None))

    def results(self) -> Results:
        from .results import RankingResults

        return RankingResults(self.run)

    def is_done(self) -> bool:
        return super().is_done() and not self._lacks_final_model()

    def _lacks_final_model(self) -> bool:
        """A benchmark is there to be scored, so it needs none until a user adds facts to it."""
        return self.run.has_own_facts() and not self.run.final_file(self.run.learned() - 1).exists()
