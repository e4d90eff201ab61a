"""What the protocol gives a model to learn from, and to be examined on."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from ...data.dataset import Dataset
from ...data.splits import TEST, TRAIN, VALID
from ...evaluation.ranks import Exam, Metrics, Ranked, Scorer
from ...graph.facts import TIME, Ints
from ...graph.view import View
from ...models.reasoner import Epoch, Lesson, Reasoner
from ...rules.counter import RuleCounter
from ...runs.run import Run
from ...storage import load_arrays
from .breakdown import hits

_CALIBRATION_FACTOR, _LEAST_CALIBRATION = 4, 1000  # it is done once, so it can afford more queries than an epoch


def load_model(run: Run, snapshot: int, device: torch.device, final: bool = False) -> Reasoner[Any]:
    """The checkpoint of a snapshot; -1 is the untrained model. With `final`, its final model if it has one."""
    config = run.config
    model: Reasoner[Any] = config.entry.model.create(config.typed_settings(), device, config.seed)
    if final and run.final_file(snapshot).exists():
        model.load_state(load_arrays(run.final_file(snapshot)))
    elif snapshot >= 0:
        model.load_state(load_arrays(run.snapshot_folder(snapshot) / "model.safetensors"))
    return model


def make_lesson(dataset: Dataset, snapshot: int, window: int, seed: int) -> Lesson:
    """Under forecast, earlier held-out facts are history, but nothing after the last target is in view."""
    end = dataset.ends[snapshot]
    last_target = dataset.facts[:end, TIME][dataset.split[:end] == TRAIN].max()
    chosen = dataset.visible(snapshot) & (dataset.facts[:end, TIME] <= last_target)
    rows = dataset.in_time_order(chosen)
    is_target, is_new = dataset.split[rows] == TRAIN, rows >= dataset.rows(snapshot).start
    return Lesson(
        view=dataset.view_of(snapshot, chosen),
        targets=np.flatnonzero(np.repeat(is_target & is_new, 2)),
        earlier_targets=np.flatnonzero(np.repeat(is_target & ~is_new, 2)),
        rules=RuleCounter(dataset.training_view(snapshot), window, dataset.starts[: snapshot + 1]),
        random=np.random.default_rng([seed, snapshot]),
        expected=dataset.part(snapshot, VALID),
    )


def final_exam(dataset: Dataset, snapshot: int) -> Exam:
    return Exam(dataset.examples(snapshot, TEST), dataset.facts[: dataset.ends[snapshot]])


def validation_exam(dataset: Dataset, snapshot: int, size: int) -> Exam:
    """Test facts are not even in its filter."""
    so_far = slice(dataset.ends[snapshot])
    return Exam(_validation_sample(dataset, snapshot, size), dataset.facts[so_far][dataset.split[so_far] != TEST])


def _validation_sample(dataset: Dataset, snapshot: int, size: int) -> Ints:
    examples = dataset.examples(snapshot, VALID)
    return np.asarray(examples[np.random.default_rng(snapshot).permutation(len(examples))[:size]])


def scorer(model: Reasoner[Any], view: View) -> Scorer:
    model.grow(view)
    return torch.no_grad()(partial(model.score, view))


def rank_answers(model: Reasoner[Any], view: View, exam: Exam, **options: Any) -> Ranked:
    return exam.take(scorer(model, view), model.score_batch, **options)


def calibrate(model: Reasoner[Any], view: View, dataset: Dataset) -> None:
    """On the snapshot's validation queries. With none, the model keeps the calibration that it has."""
    size = max(_CALIBRATION_FACTOR * model.settings.validation_queries, _LEAST_CALIBRATION)
    ranked = rank_answers(model, view, validation_exam(dataset, view.snapshot, size))
    right = hits(dataset, view.snapshot, VALID, _validation_sample(dataset, view.snapshot, size), ranked.top_correct)
    calibration = model.calibration.learned(ranked.top_probability, right)
    model.validation_tally = model.tensor(calibration.tally.copy())


def teach(model: Reasoner[Any], lesson: Lesson, view: View, exam: Exam) -> Iterator[tuple[Epoch, float | None]]:
    """Fit one snapshot, yielding each epoch with its validation MRR, beginning with the model as it was."""

    def validate() -> float | None:
        return Metrics.of(rank_answers(model, view, exam).rank).mrr if exam.size else None

    model.grow(lesson.view)
    yield Epoch(0.0), validate()
    best_mrr, best_state = -1.0, None
    for epoch in model.fit(lesson) if len(lesson.targets) else ():
        mrr = validate()
        if model.keeps_best and mrr is not None and mrr > best_mrr:
            best_mrr, best_state = mrr, model.state()
        yield epoch, mrr
    if best_state:
        model.load_state(best_state)
