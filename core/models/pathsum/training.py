"""How long `pathsum` trains and by what steps, with dates or without."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..adam import Adam
from ..reasoner import Epoch, Lesson, Reasoner
from ..threads import single_threaded
from . import PathSumSettings
from .undated import UndatedPathSumSettings

SPREAD = 0.1  # of a new relation's vectors
_MOST_EPOCHS = 20
_LATER_SHARE = 1 / 8  # of max_queries: adjusting a small network takes less than teaching it
_UPDATES, _MIN_BATCH = 300, 96  # few queries make smaller batches, towards this many updates
_FINAL_UPDATES, _FINAL_RATE = 100, 0.6  # for the held-out facts
_SECOND_DECAY, _LAYER_DECAY = 0.99, 0.01
_QUERIES_PER_REPORT, _MOST_REPORTS = 15_000, 10


def queries_wanted(settings: PathSumSettings | UndatedPathSumSettings, lesson: Lesson, targets: int) -> int:
    """Of a lesson's new targets, before any replay."""
    wanted = settings.epochs * targets
    if len(lesson.earlier_targets) or lesson.final:
        wanted = min(wanted, settings.max_queries * _LATER_SHARE)
    else:
        wanted = max(wanted, min(settings.min_queries, _MOST_EPOCHS * targets))
    return max(min(round(wanted), settings.max_queries), 1)


def batch_size(settings: PathSumSettings | UndatedPathSumSettings, lesson: Lesson, queries: int) -> int:
    return min(settings.batch, max(queries // (_FINAL_UPDATES if lesson.final else _UPDATES), _MIN_BATCH))


def descend(
    model: Reasoner[Any], network: nn.Module, lesson: Lesson, losses: Iterator[Tensor], steps: int, queries: int
) -> Iterator[Epoch]:
    """A step of AdamW for each of the losses, at a rate that rises briefly and then falls to nothing."""
    settings = model.settings
    share = _FINAL_RATE if lesson.final else settings.later_rate if len(lesson.earlier_targets) else 1
    rate = settings.learning_rate * share
    # A table's rows are seldom met, so they take longer steps, and decay towards saying nothing.
    tables = Adam(network.parameters(recurse=False), 2 * rate, _SECOND_DECAY, settings.weight_decay)
    in_layers = (weight for layer in network.children() for weight in layer.parameters())
    layers = Adam(in_layers, rate, _SECOND_DECAY, _LAYER_DECAY)
    reports = min(int(np.clip(queries // _QUERIES_PER_REPORT, 2, _MOST_REPORTS)), steps)
    for first, stop in pairwise(np.linspace(0, steps, reports + 1).round().astype(int).tolist()):
        total = torch.zeros((), device=model.device)
        with single_threaded():  # these tensors are too small to share out, and idle threads would spin
            for step in range(first + 1, stop + 1):
                loss, done = next(losses), step / steps
                loss.backward()
                for optimiser in (tables, layers):
                    optimiser.step(min(10 * done, (1 - done) / 0.9 + 0.01))
                total += loss.detach()
                lesson.on_progress(done)
        model.check_finite(mean_loss := float(total) / (stop - first))
        yield Epoch(stop / steps, {"loss": mean_loss})
