"""How fast TMAPath is, and how well any walker could do.

python -m benchmarks.tmapath_limits speed
python -m benchmarks.tmapath_limits bound wn18rr
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import torch
from scipy import sparse

from core.data.catalogue import load_dataset
from core.data.splits import TEST
from core.graph.facts import Floats, Ints
from core.jobs.request import configure
from core.jobs.worker import work
from core.models.finders.agent import PairAgent
from core.models.finders.search import shortest_walks
from core.models.finders.settings import AgentSettings
from core.models.finders.task import RelationTask, pairs_of
from core.runs.library import create_run
from core.storage import load_arrays
from core.tasks.pairs.loop import create_finder
from core.tasks.pairs.relations import choose_tasks
from core.tasks.pairs.results import SHARED_FILE, task_file

STEP_LIMIT, PAIRS = 50, 50


def speed() -> None:
    """One NELL-995 task, twice: the second time TransE is cached. Then its agent's steps, alone and in a batch."""
    dataset, process, memory = load_dataset("nell-995"), psutil.Process(), [0]
    with TemporaryDirectory() as scratch:
        for attempt in ("first", "second"):
            config, _ = configure(dataset, "tmapath", settings={"tasks": "athlete plays for team"}, device="cpu")
            run, wall, cpu = create_run(config, dataset, Path(scratch) / attempt), time.time(), time.process_time()
            work(run, lambda _: memory.append(process.memory_info().rss), queue=False)
            print(f"One task, {attempt} run: {time.time() - wall:.1f} s ({time.process_time() - cpu:.1f} CPU seconds)")
        print(f"Most memory seen: {max(memory) / 1e9:.2f} GB")
        agent: PairAgent[AgentSettings] = create_finder(run, torch.device("cpu"))  # type: ignore[assignment]
        task = RelationTask.of(dataset.training_view(0), choose_tasks(dataset, agent.settings.tasks)[0])
        agent.shared = load_arrays(run.snapshot_folder(0) / SHARED_FILE)
        agent.learned = load_arrays(run.snapshot_folder(0) / task_file(task.relation))

    environment, policy, random = agent.environment(task), agent.policy(task, 1024), np.random.default_rng(0)
    for batch, repeats in ((1, 2000), (1024, 100)):
        entity, target = environment.tensor(random.choice(task.walkable, batch)).unbind(dim=1)
        action, started = torch.zeros_like(entity), time.process_time()
        with torch.no_grad():
            for _ in range(repeats):
                odds = policy(entity, target, torch.arange(batch))
                action, _, _ = environment.advance(odds, entity, environment.none_refused(batch), random)
        chosen = time.process_time()
        for _ in range(repeats):
            environment.step(entity, action, random)
        rates = batch * repeats / (chosen - started), batch * repeats / (time.process_time() - chosen)
        print("Batch of {}: {:,.0f} steps a CPU second with the network, {:,.0f} without".format(batch, *rates))


def best_chance(task: RelationTask, pairs: Ints, steps: int) -> Floats:
    """The chance of arrival [n] of the best possible policy, by value iteration on the whole graph.

    Like every walker it chooses relations, and the next entity is drawn for it.
    """
    index, columns = task.index, np.arange(len(pairs))
    source = np.repeat(np.arange(task.graph.entities), np.diff(index.offsets))
    choices, choice, edges = np.unique(source * task.actions + index.relation, return_inverse=True, return_counts=True)
    moves = sparse.csr_array((1 / edges[choice], (choice, index.target)), shape=(len(choices), task.graph.entities))
    entities, first = np.unique(choices // task.actions, return_index=True)
    value = np.zeros((task.graph.entities, len(pairs)))
    for _ in range(steps):
        value[pairs[:, 1], columns] = 1
        value[entities] = np.maximum.reduceat(moves @ value, first)
    return np.asarray(value[pairs[:, 0], columns])


def bound(data: str) -> None:
    """Means over the tasks, each with up to 50 of its held-out pairs."""
    dataset, random, rows = load_dataset(data), np.random.default_rng(0), []
    training = dataset.training_view(0)
    for relation in choose_tasks(dataset, ""):
        if len(pairs := random.permutation(pairs_of(dataset.part(0, TEST), relation))[:PAIRS]):
            task = RelationTask.of(training, relation)
            near = [shortest_walks(task, pairs, hops, random).arrived.mean() for hops in (4, STEP_LIMIT)]
            rows.append([*near, best_chance(task, pairs, STEP_LIMIT).mean()])
    figures = np.mean(rows, axis=0)
    print("Within 4 hops {:.3f}; connected {:.3f}; success of the best possible policy {:.3f}".format(*figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("speed", "bound"))
    parser.add_argument("data", nargs="?", default="wn18rr")
    asked = parser.parse_args()
    speed() if asked.measure == "speed" else bound(asked.data)
