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


class Stage(NamedTuple):
    success_rate: float  # on held-out pairs
    valid_steps: float
    walk: tuple[Step, ...]  # one, between the two ends of the given fact


def stages_of(run: Run, fact: Fact, steps: int) -> list[Stage]:
    """Untrained, pretrained and fine-tuned, on the fact's task, with walks of up to that many steps."""
    agent, folder = create_finder(run, torch.device("cpu")), checkpoint_folder(run)
    assert isinstance(agent, Searcher)
    agent.settings, agent.shared = (
        agent.settings.model_copy(update={"step_limit": steps}),
        load_arrays(folder / SHARED_FILE),
    )
    task = RelationTask.of(run.dataset.training_view(0), fact.relation)
    held_out, stages = pairs_of(run.dataset.part(0, TEST), fact.relation), []
    for checkpoint in ({}, agent.shared, load_arrays(folder / task_file(fact.relation))):
        agent.learned = checkpoint
        walked = agent.walk(task, np.array([[fact.subject, fact.object]]), steps, np.random.default_rng(0))
        stages.append(
            Stage(**search_figures(agent, task, held_out), walk=steps_of(agent, task, walked, 0, fact.object))
        )
    return stages
