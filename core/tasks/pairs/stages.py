"""TMAPath's agent at each stage of its training, from one run's checkpoints. The lesson sets them side by side."""

from typing import NamedTuple

import numpy as np
import torch

from ...data.splits import TEST
from ...graph.facts import Fact
from ...models.finders.searcher import Searcher
from ...models.finders.task import RelationTask, pairs_of
from ...runs.run import Run
from ...storage import load_arrays
from .exam import search_figures
from .explorer import steps_of
from .findings import Step
from .loop import create_finder
from .results import SHARED_FILE, checkpoint_folder, task_file

_WALKS = 50


class Stage(NamedTuple):
    success_rate: float  # on held-out pairs
    valid_steps: float
    walk: tuple[Step, ...]  # the soonest to arrive, if any does


def stages_of(run: Run, relation: int, steps: int) -> tuple[Fact, list[Stage]]:
    """The held-out fact that the agent connects most often, and the agent untrained, pretrained and fine-tuned."""
    agent, folder = create_finder(run, torch.device("cpu")), checkpoint_folder(run)
    assert isinstance(agent, Searcher)
    agent.settings = agent.settings.model_copy(update={"step_limit": steps})
    agent.shared, agent.learned = (load_arrays(folder / file) for file in (SHARED_FILE, task_file(relation)))
    task, random = RelationTask.of(run.dataset.training_view(0), relation), np.random.default_rng(0)
    held_out, stages = pairs_of(run.dataset.part(0, TEST), relation), []
    arrived = agent.walk(task, held_out.repeat(_WALKS, axis=0), steps, random).arrived
    head, tail = held_out[arrived.reshape(-1, _WALKS).sum(axis=1).argmax()].tolist()
    for checkpoint in ({}, agent.shared, agent.learned):
        agent.learned = checkpoint
        walked = agent.walk(task, np.tile([head, tail], (_WALKS, 1)), steps, random)
        best = int((walked.entity == tail).sum(axis=1).argmax())
        stages.append(Stage(**search_figures(agent, task, held_out), walk=steps_of(agent, task, walked, best, tail)))
    return Fact(head, relation, tail, 0), stages
