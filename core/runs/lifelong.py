"""The snapshot loop: score the frozen model on what is new, learn it, score again, and store it all at once."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..data.dataset import Dataset
from ..data.splits import TEST, TRAIN
from ..evaluation.metrics import Metrics
from ..evaluation.ranks import Ranked
from ..graph.view import View
from ..models.reasoner import Lesson, Reasoner
from ..models.recurrency import Recurrency, RecurrencySettings
from ..rules.mining import mine_rules
from ..storage import save_arrays, write_atomically
from .reporter import Pace, Reporter
from .results import ranks_file
from .run import Run
from .teaching import final_exam, load_model, make_lesson, sit, teach, validation_exam


class SnapshotLoop:
    """Each snapshot starts from the stored checkpoint and its own seed, so a resumed run equals an unbroken one."""

    def __init__(self, run: Run, dataset: Dataset, device: torch.device, reporter: Reporter) -> None:
        self.run, self.dataset, self.device, self.reporter = run, dataset, device, reporter
        self.to_learn = range(run.learned(), dataset.snapshots)
        train, test = ([len(dataset.part(i, part)) for i in range(dataset.snapshots)] for part in (TRAIN, TEST))
        scored = sum(sum(test[: i + 1]) + test[i] * (i > 0) for i in self.to_learn)
        self.pace = Pace({"train": sum(train[i] for i in self.to_learn), "evaluate": scored})

    def learn_all(self) -> None:
        for snapshot in self.to_learn:
            draft = self.run.folder / "snapshots" / "draft"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            self.learn(snapshot, draft)
            draft.rename(self.run.snapshot_folder(snapshot))

    def learn(self, snapshot: int, folder: Path) -> None:
        self.reporter.log("snapshot", snapshot=snapshot)
        self._advance("train", 0, f"Learning snapshot {snapshot + 1}")
        before = dict(self.pace.seconds)
        model, view = load_model(self.run, snapshot - 1, self.device), self.dataset.view(snapshot)
        cells = self._score(model, view, snapshot - 1, snapshot, folder) if snapshot else []

        lesson = make_lesson(self.dataset, snapshot, model.settings.window, self.run.config.seed)
        self._train(model, lesson, view)
        save_arrays(folder / "model.safetensors", model.state())
        self._advance("train", 0, f"Counting the rules of snapshot {snapshot + 1}")
        mine_rules(lesson.rules).save(folder / "rules.safetensors")
        self.pace.advance("train", 0)

        cells += self._score(model, view, snapshot, snapshot, folder)
        for earlier in range(snapshot):
            cells += self._score(model, self.dataset.view(earlier), snapshot, snapshot, folder)
        baseline = self._score_baseline(lesson, view, folder)
        self.pace.advance("evaluate", 0)
        seconds = {kind: total - before[kind] for kind, total in self.pace.seconds.items()}
        summary = {"cells": cells, "baseline": baseline, "seconds": seconds}
        write_atomically(folder / "summary.json", json.dumps(summary).encode())

    def _train(self, model: Reasoner[Any], lesson: Lesson, view: View) -> None:
        snapshot, done = view.snapshot, 0.0
        exam = validation_exam(self.dataset, snapshot, model.settings.validation_queries)
        for epoch, mrr in teach(model, lesson, view, exam):
            position = snapshot + epoch.done
            self.reporter.log("epoch", snapshot=snapshot, position=position, valid_mrr=mrr, **epoch.figures)
            self._advance("train", (epoch.done - done) * len(lesson.targets) / 2, f"Learning snapshot {snapshot + 1}")
            done = epoch.done

    def _score(
        self, model: Reasoner[Any], view: View, trained: int, snapshot: int, folder: Path
    ) -> list[dict[str, Any]]:
        """One cell of the matrix, as part of the work on `snapshot`; none where the test set is empty."""
        exam, so_far = final_exam(self.dataset, view.snapshot), 0.0
        if not exam.size:
            return []

        def on_batch(done: float) -> None:
            nonlocal so_far
            self._advance("evaluate", (done - so_far) * exam.size / 2, f"Testing on snapshot {view.snapshot + 1}")
            so_far = done

        ranked = sit(model, view, exam, on_batch=on_batch)
        cell = {"trained": trained, "tested": view.snapshot}
        cell |= _store(ranked, folder / ranks_file(trained, view.snapshot))
        self.reporter.log("cell", snapshot=snapshot, **cell)
        return [cell]

    def _score_baseline(self, lesson: Lesson, view: View, folder: Path) -> dict[str, Any] | None:
        """Recurrency on the same queries, which every result is shown beside."""
        exam = final_exam(self.dataset, view.snapshot)
        if not exam.size:
            return None
        baseline = Recurrency.create(settings := RecurrencySettings(), torch.device("cpu"), seed=0)
        validation = validation_exam(self.dataset, view.snapshot, settings.validation_queries)
        for _ in teach(baseline, lesson, view, validation):
            self.reporter.check_stop()
        return _store(sit(baseline, view, exam), folder / ranks_file(None, view.snapshot))

    def _advance(self, kind: str, facts: float, stage: str) -> None:
        self.pace.advance(kind, facts)
        self.reporter.progress(stage, *self.pace.estimate())


def _store(ranked: Ranked, path: Path) -> dict[str, Any]:
    save_arrays(path, ranked._asdict() | {"top_probability": ranked.top_probability.astype(np.float32)})
    return vars(Metrics.of(ranked.rank))
