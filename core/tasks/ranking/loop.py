"""The snapshot loop: score the frozen model on what is new, learn it, score again, and store it all at once."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...data.addition import Addition, extended
from ...data.dataset import Dataset
from ...data.splits import TEST, TRAIN
from ...evaluation.ranks import Exam, Metrics, Ranked
from ...graph.facts import Ints, as_edges
from ...graph.view import View
from ...models.reasoner import Lesson, Reasoner
from ...models.recurrency import Recurrency, RecurrencySettings
from ...runs.reporter import Pace, Reporter
from ...runs.run import ADDITION_FILE, Run
from ...storage import JsonObject, move, save_arrays, write_atomically
from .fact_test import fact_test
from .ranks import ranks_file
from .teaching import calibrate, final_exam, load_model, make_lesson, rank_answers, scorer, teach, validation_exam

_KEPT_FACTS = 500_000


def learn_snapshots(run: Run, device: torch.device, reporter: Reporter) -> None:
    """The run's own, then whatever has been ordered."""
    SnapshotLoop(run, run.dataset, device, reporter).learn_all()
    if addition := run.pending():
        SnapshotLoop(run, extended(run.dataset, [addition]), device, reporter, addition).learn_all()
    run.update_file.unlink(missing_ok=True)
    if run.fill_file.exists():
        from .results import RankingResults  # loads pandas

        SnapshotLoop(run, run.dataset, device, reporter).fill(RankingResults(run).transfer.missing())
        run.fill_file.unlink()


class SnapshotLoop:
    """Each snapshot starts from the stored checkpoint and its own seed, so a resumed run equals an unbroken one.

    Given the `addition` that is the data set's last snapshot, it skips the older test sets, whose cost would
    grow with the run.
    """

    def __init__(
        self, run: Run, dataset: Dataset, device: torch.device, reporter: Reporter, addition: Addition | None = None
    ) -> None:
        self.run, self.dataset, self.device, self.reporter, self.addition = run, dataset, device, reporter, addition
        # Every model sits every earlier test, so small views are kept with their indexes.
        self.view = cache(dataset.view) if sum(dataset.ends) <= _KEPT_FACTS else dataset.view
        self.to_learn = [i for i in range(dataset.snapshots) if not run.snapshot_folder(i).is_dir()]
        train, test = ([len(dataset.part(i, part)) for i in range(dataset.snapshots)] for part in (TRAIN, TEST))
        scored = sum(
            test[i] * (1 + (i > 0)) + (len(self._arrivals()) if addition else sum(test[:i])) for i in self.to_learn
        )
        self.pace = Pace({"train": sum(train[i] for i in self.to_learn), "evaluate": scored})

    def learn_all(self) -> None:
        for snapshot in self.to_learn:
            draft = self.run.draft_folder
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            try:
                self.learn(snapshot, draft)
                move(draft, self.run.snapshot_folder(snapshot))
            finally:
                shutil.rmtree(draft, ignore_errors=True)  # on a full disk, this leaves room to say so

    def fill(self, cells: Sequence[tuple[int, int]]) -> None:
        """Score (trained, tested) cells with the stored models. A cell exists once its summary lists it."""
        self.pace = Pace({"evaluate": sum(len(self.dataset.part(tested, TEST)) for _, tested in cells)})
        for trained, tested in cells:
            model, folder = load_model(self.run, trained, self.device), self.run.snapshot_folder(trained)
            summary, before = self.run.summary(trained), self.pace.seconds["evaluate"]
            summary["cells"] += self._score(model, self.view(tested), trained, trained, folder)
            summary["seconds"]["evaluate"] += self.pace.seconds["evaluate"] - before
            _save_summary(summary, folder)

    def learn(self, snapshot: int, folder: Path) -> None:
        self.reporter.log("snapshot", snapshot=snapshot)
        self._advance("train", 0, f"Learning {self._name(snapshot)}")
        before = dict(self.pace.seconds)
        model, view = load_model(self.run, snapshot - 1, self.device), self.view(snapshot)
        cells = self._score(model, view, snapshot - 1, snapshot, folder) if snapshot else []
        summary: JsonObject = {}
        if self.addition:
            self.addition.save(folder / ADDITION_FILE)  # so the facts and the model that knows them appear together
            summary["update"] = self.addition.report | {
                "snapshot": snapshot + 1,
                "before": self._foresight(view),
            }

        lesson = make_lesson(self.dataset, snapshot, model.settings.window, self.run.config.seed)
        self._train(model, lesson, view)
        calibrate(model, view, self.dataset)
        save_arrays(folder / "model.safetensors", model.state())
        self.pace.advance("train", 0)

        cells += self._score(model, view, snapshot, snapshot, folder)
        baseline = self._score_baseline(lesson, view, folder)
        if not (self.dataset.clock or snapshot):
            summary["tasks"] = self._test_facts(model, view)
        del lesson, view  # their indexes are most of the memory
        for earlier in range(0 if self.addition else snapshot):
            cells += self._score(model, self.view(earlier), snapshot, snapshot, folder)
        self.pace.advance("evaluate", 0)
        seconds = {kind: total - before[kind] for kind, total in self.pace.seconds.items()}
        _save_summary(summary | {"cells": cells, "baseline": baseline, "seconds": seconds}, folder)

    def _arrivals(self) -> Ints:
        """The added facts [n, 4] that are a fair test. Under completion, queries can see the others."""
        assert self.addition
        if self.dataset.protocol == "completion":
            return self.dataset.part(self.addition.snapshot, TEST)
        return self.addition.facts[int(self.addition.report["late"]) :]

    def _foresight(self, view: View) -> JsonObject | None:
        """How well the model that was giving the run's answers did on the added facts, having learned none of them."""
        if not len(facts := self._arrivals()):
            return None
        model = load_model(self.run, view.snapshot - 1, self.device, final=True)
        exam = Exam(as_edges(facts), self.dataset.facts)
        return vars(Metrics.of(self._rank(model, view, exam, "Scoring the new facts").rank))

    def _train(self, model: Reasoner[Any], lesson: Lesson, view: View) -> None:
        snapshot, done = view.snapshot, 0.0
        exam = validation_exam(self.dataset, snapshot, model.settings.validation_queries)

        def on_progress(share: float) -> None:
            nonlocal done
            self._advance("train", (share - done) * len(lesson.targets) / 2, f"Learning {self._name(snapshot)}")
            done = share

        for epoch, mrr in teach(model, replace(lesson, on_progress=on_progress), view, exam):
            words = f"{self._name(snapshot).capitalize()}, {epoch.done:.0%}" + (
                "" if mrr is None else f": validation MRR {mrr:.3f}"
            )
            position = snapshot + epoch.done
            self.reporter.log(
                "epoch", words=words, snapshot=snapshot, position=position, valid_mrr=mrr, **epoch.figures
            )
            on_progress(epoch.done)

    def _score(self, model: Reasoner[Any], view: View, trained: int, snapshot: int, folder: Path) -> list[JsonObject]:
        """One cell of the matrix, as part of the work on `snapshot`; none where the test set is empty."""
        exam = final_exam(self.dataset, view.snapshot)
        if not exam.size:
            return []
        ranked = self._rank(model, view, exam, f"Testing on {self._name(view.snapshot)}")
        cell = {"trained": trained, "tested": view.snapshot}
        cell |= _store(ranked, folder / ranks_file(trained, view.snapshot))
        self.reporter.log("cell", snapshot=snapshot, **cell)
        return [cell]

    def _rank(self, model: Reasoner[Any], view: View, exam: Exam, stage: str) -> Ranked:
        so_far = 0.0

        def on_batch(done: float) -> None:
            nonlocal so_far
            self._advance("evaluate", (done - so_far) * exam.size / 2, stage)
            so_far = done

        return rank_answers(model, view, exam, on_batch=on_batch, stated=model.calibration.stated_top)

    def _score_baseline(self, lesson: Lesson, view: View, folder: Path) -> JsonObject | None:
        """Recurrency on the same queries. Without dates nothing recurs, which leaves it the commonest answers."""
        exam = final_exam(self.dataset, view.snapshot)
        if not exam.size:
            return None
        baseline = Recurrency.create(settings := RecurrencySettings.model_validate({}), torch.device("cpu"), seed=0)
        validation = validation_exam(self.dataset, view.snapshot, settings.validation_queries)
        for _ in teach(baseline, lesson, view, validation):
            self.reporter.check_stop()
        return _store(rank_answers(baseline, view, exam), folder / ranks_file(None, view.snapshot))

    def _test_facts(self, model: Reasoner[Any], view: View) -> list[JsonObject]:
        tasks = []
        for task in fact_test(scorer(model, view), self.dataset):
            self._advance("evaluate", 0, "Telling true facts from false")
            tasks.append(task._asdict())
        return tasks

    def _name(self, snapshot: int) -> str:
        if self.dataset.clock:
            return f"snapshot {snapshot + 1}"
        return f"update {snapshot}" if snapshot else "the graph"

    def _advance(self, kind: str, facts: float, stage: str) -> None:
        self.pace.advance(kind, facts)
        self.reporter.progress(stage, *self.pace.estimate())


def _save_summary(summary: JsonObject, folder: Path) -> None:
    write_atomically(folder / "summary.json", json.dumps(summary).encode())


def _store(ranked: Ranked, path: Path) -> JsonObject:
    save_arrays(path, ranked._asdict() | {"top_probability": ranked.top_probability.astype(np.float32)})
    return vars(Metrics.of(ranked.rank))
