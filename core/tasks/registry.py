"""Every kind of question, by the name that a model's entry gives it."""

from typing import NamedTuple

from ..errors import ChronopathError
from ..runs.run import Run
from ..storage import JsonObject
from .pairs.task import PairsTask
from .ranking.task import RankingTask
from .task import Results, Task

TASKS: dict[str, type[Task]] = {"ranking": RankingTask, "pairs": PairsTask}


def task_of(run: Run) -> Task:
    return TASKS[run.config.entry.task](run)


def results_of(run: Run) -> Results:
    return task_of(run).results()


class Overview(NamedTuple):
    run: Run
    status: str
    results: Results | None = None
    problem: str = ""  # why it has none

    def to_json(self) -> JsonObject:
        run, about = self.run, {"status": self.status}
        if not self.results:
            return about | {"run": run.name, "folder": str(run.folder), "problem": self.problem}
        made = {"seed": run.config.seed, "created": run.config.created.isoformat()}
        return self.results.to_json() | about | made | {"score": self.results.score}


def describe(run: Run) -> Overview:
    """A run that cannot be read says why, and does not hide the others."""
    try:
        return Overview(run, run.status(), results_of(run))
    except ChronopathError as error:
        return Overview(run, "unreadable", problem=str(error))
