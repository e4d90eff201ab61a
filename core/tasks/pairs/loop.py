"""The task loop: prepare once, then learn, test and store one task after another."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from ...data.splits import TEST, VALID
from ...evaluation.ranks import rank_dense
from ...graph.facts import Floats, Ints
from ...models.finders.finder import Embedding, PathFinder, PhaseProgress
from ...models.finders.searcher import Searcher
from ...models.finders.task import RelationTask, pairs_of
from ...models.finders.weighing import BASE_RATE
from ...rules.counter import RuleCounter
from ...rules.rule import NO_STEP, Body
from ...runs.reporter import Pace, Reporter
from ...runs.run import Run
from ...storage import load_arrays, move, save_arrays, write_atomically
from .exam import PairExam, search_figures
from .relations import choose_tasks
from .results import FIGURES, SHARED_FILE, SUMMARY_FILE, read_summary, task_file

_VALIDATION_WALKS = 64
_LISTED_RULES = 50  # of each task
_STAGES = {
    "judge": "Learning vectors that judge a tail",
    "rehearsal": "Learning them again, with facts set aside",
    "vectors": "Learning entity vectors",
    "source": "Pretraining on single steps",
}
_TASK_SHARES = {"imitation": (0.0, 0.1), "target": (0.1, 0.7), "rules": (0.8, 0.2)}  # where each begins, and its size


def create_finder(run: Run, device: torch.device) -> PathFinder[Any]:
    finder: PathFinder[Any] = run.config.entry.model(run.config.typed_settings(), device, run.config.seed)
    return finder


class RelationLoop:
    """Each task starts from the shared checkpoint and its own seed, so a resumed run equals an unbroken one."""

    def __init__(self, run: Run, device: torch.device, reporter: Reporter) -> None:
        self.run, self.reporter, self.folder, self.dataset = run, reporter, run.draft_folder, run.dataset
        self.finder, self.training = create_finder(run, device), self.dataset.training_view(0)
        self.tasks = choose_tasks(self.dataset, self.finder.settings.tasks)
        self.summary = read_summary(run)
        self._earlier_seconds = self.summary["seconds"]
        left = len(self.tasks) - len(self.summary["tasks"])
        self.pace = Pace({"prepare": 0, "train": left, "evaluate": left / 5})

    def learn_all(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._prepare()
        for relation in self.tasks[len(self.summary["tasks"]) :]:
            self._learn(RelationTask.of(self.training, relation))
        if isinstance(self.finder, Embedding) and len(self.dataset.part(0, TEST)):
            self.summary["ranking"] = vars(rank_dense(self.dataset, self._answer_scores))
            self.pace.advance("evaluate", 0)
        RuleCounter(self.training, window=1).table(self._best_rules()).best_first().save(
            self.folder / "rules.safetensors"
        )
        self._save_summary()
        move(self.folder, self.run.snapshot_folder(0))

    def _prepare(self) -> None:
        if (checkpoint := self.folder / SHARED_FILE).exists():
            self.finder.shared = load_arrays(checkpoint)
            return
        for progress in self.finder.prepare(self.training):
            self._log(progress, None)
            self._advance("prepare", 0, _STAGES[progress.phase])
        save_arrays(checkpoint, self.finder.shared)
        self._save_summary()

    def _learn(self, task: RelationTask) -> None:
        finder, name, done = self.finder, self.dataset.relations[task.relation], 0.0
        place = {"number": len(self.summary["tasks"]) + 1, "of": len(self.tasks)}
        stage = "task {number} of {of}: ".format(**place) + name
        validation = pairs_of(self.dataset.part(0, VALID), task.relation)
        task = task.like(validation)
        validation = np.random.default_rng(0).permutation(validation)[:_VALIDATION_WALKS]
        self._advance("train", 0, f"Learning {stage}")
        finder.learned = {}
        for progress in finder.fit(task, np.random.default_rng([self.run.config.seed, task.relation])):
            if progress.phase == "target" and isinstance(finder, Searcher) and len(validation):
                figures = search_figures(finder, task, validation, _VALIDATION_WALKS)
                progress.figures["validation"] = figures["success_rate"]
            self._log(progress, name)
            start, size = _TASK_SHARES[progress.phase]
            self._advance("train", (now := start + size * progress.done) - done, f"Learning {stage}")
            done = now
        save_arrays(self.folder / task_file(task.relation), finder.learned)
        self._advance("train", 1 - done, f"Testing {stage}")

        exam = PairExam.of(self.dataset, task.relation)
        row = {"task": name, "relation": task.relation, "training_pairs": len(task.pairs), "test_pairs": len(exam.true)}
        row |= dict.fromkeys((*FIGURES, "ceiling")) | {"fact_map_by_rounds": {}, "chance": dict.fromkeys(FIGURES)}
        row |= exam.take(finder, task) if len(exam.true) else {}
        self.summary["tasks"].append(row)
        self.pace.advance("evaluate", 1 / 5)
        self._save_summary()
        words = f"Finished {stage}" + ("" if row["fact_map"] is None else f"; fact MAP {row['fact_map']:.3f}")
        self.reporter.log("task", words=words, **place, **row)

    def _answer_scores(self, relation: int, given: Ints) -> Floats:
        assert isinstance(self.finder, Embedding)
        self._advance("evaluate", 0, "Ranking all entities")
        return self.finder.answer_scores(relation, given)

    def _best_rules(self) -> Iterator[tuple[Body, Sequence[int]]]:
        """Those that raise a pair's support, the surest first."""
        for relation in self.tasks if isinstance(self.finder, Searcher) else ():
            learned = load_arrays(self.folder / task_file(relation))
            weights = learned["weights"][-1]
            for row in np.argsort(-weights, kind="stable")[: min(np.count_nonzero(weights > BASE_RATE), _LISTED_RULES)]:
                self._advance("train", 0, "Counting the rules")
                yield tuple(step for step in learned["bodies"][row].tolist() if step != NO_STEP), [2 * relation]

    def _save_summary(self) -> None:
        self.pace.advance("train", 0)
        earlier, spent = self._earlier_seconds, self.pace.seconds
        self.summary["seconds"] = {
            "train": earlier["train"] + spent["prepare"] + spent["train"],
            "evaluate": earlier["evaluate"] + spent["evaluate"],
        }
        write_atomically(self.folder / SUMMARY_FILE, json.dumps(self.summary).encode())

    def _log(self, progress: PhaseProgress, task: str | None) -> None:
        self.reporter.log("phase", phase=progress.phase, task=task, done=progress.done, **progress.figures)

    def _advance(self, kind: str, tasks: float, stage: str) -> None:
        self.pace.advance(kind, tasks)
        self.reporter.progress(stage, *self.pace.estimate())
