"""Test first, then learn: a final model, which has also learned the facts that were held out.

It answers past the end of the data. No cell of the matrix is its, and no scored model descends from it.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from ...data.splits import TRAIN
from ...evaluation.ranks import Exam
from ...graph.facts import RELATION, Ints, Mask
from ...models.reasoner import Lesson
from ...rules.counter import RuleCounter
from ...runs.run import Run
from ...storage import save_arrays
from .teaching import load_model, teach

_FOR_A_NEW_RELATION, _MOST_REPEATS = 4000, 100  # queries in each direction, and repeats of one


def learn_held_out(run: Run, device: torch.device, on_progress: Callable[[float], None]) -> None:
    """From whichever lacks fewer facts: the latest scored model, or the final model from before the latest update."""
    dataset = run.dataset
    last, unlearned = dataset.snapshots - 1, dataset.split != TRAIN
    arrived = np.arange(len(dataset.facts)) >= dataset.rows(last).start
    if last and run.final_file(last - 1).exists() and arrived.sum() < unlearned.sum():
        model, unlearned = load_model(run, last - 1, device, final=True), arrived
    else:
        model = load_model(run, last, device)
    lesson = replace(_lesson(run, unlearned, model.settings.window), on_progress=on_progress)
    no_exam = Exam(dataset.facts[:0], dataset.facts[:0])
    for epoch, _ in teach(model, lesson, lesson.view, no_exam):
        on_progress(epoch.done)
    save_arrays(run.final_file(last), model.state())


def _lesson(run: Run, unlearned: Mask, window: int) -> Lesson:
    dataset, everything = run.dataset, np.ones_like(unlearned)
    view = dataset.whole_view(dataset.snapshots - 1)
    is_target = np.repeat(unlearned[dataset.in_time_order(everything)], 2)
    return Lesson(
        view=view,
        targets=_with_repeats(view.edges[:, RELATION], np.flatnonzero(is_target)),
        earlier_targets=np.flatnonzero(~is_target),
        rules=RuleCounter(view, window, dataset.starts),
        random=np.random.default_rng([run.config.seed, view.snapshot, 1]),
        final=True,
    )


def _with_repeats(relation: Ints, targets: Ints) -> Ints:
    """One pass adjusts what is known, but cannot teach a `relation` [edges] whose facts are mostly new."""
    new = np.bincount(relation[targets])[relation[targets]]
    wanted = _FOR_A_NEW_RELATION * (new / np.bincount(relation)[relation[targets]]) ** 2
    extra = np.clip(wanted / new, 1, _MOST_REPEATS) - 1
    extra *= min(1, max(len(targets) / 2, 2 * _FOR_A_NEW_RELATION) / max(extra.sum(), 1))  # however many are new
    return np.repeat(targets, 1 + np.rint(extra).astype(np.int64))
