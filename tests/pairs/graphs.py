"""Small static graphs, and settings that learn them in a moment."""

import numpy as np
import torch

from core.data.undated import static_dataset
from core.models.finders.task import RelationTask
from core.models.registry import MODELS

CPU = torch.device("cpu")
FINDERS = [entry.name for entry in MODELS.values() if not entry.dated]
TINY = {
    "step_limit": 8,
    "dimension": 32,
    "vector_epochs": 1,
    "hidden": 32,
    "epochs": 2,
    "updates": 4,
    "batch_size": 16,
    "pretrain_epochs": 1,
    "pretrain_batch_size": 64,
    "rounds": 3,
    "rule_pairs": 40,
}


def tiny(model, **changes):
    known = MODELS[model].settings.model_fields
    return {key: value for key, value in (TINY | {"pretrain_updates": 3} | changes).items() if key in known}


def planted(size=150):
    """goal(x, y) <= first(x, a), second(b, a), third(b, y), among two relations of noise. Only goal is held out."""
    random = np.random.default_rng(0)
    x, a, b, y = (layer * size + random.permutation(size) for layer in range(4))
    links = [(x, a), (b, a), (b, y), (x, y)]
    links += [(np.arange(4 * size), (np.arange(4 * size) * step + 1) % (4 * size)) for step in (7, 11)]
    triples = np.concatenate([np.stack([s, np.full_like(s, r), o], axis=1) for r, (s, o) in enumerate(links)])
    split = np.where(triples[:, 1] == 3, random.choice(3, len(triples), p=(0.6, 0.1, 0.3)), 0).astype(np.int8)
    relations = ["first", "second", "third", "goal", "noise 1", "noise 2"]
    return static_dataset("planted", triples, [f"e{i}" for i in range(4 * size)], relations, split)


def random_graph(seed=0, facts=150, entities=25, relations=4):
    triples = np.unique(np.random.default_rng(seed).integers([entities, relations, entities], size=(facts, 3)), axis=0)
    return static_dataset("random", triples, [f"e{i}" for i in range(entities)], [f"r{i}" for i in range(relations)])


def task_of(dataset, relation=0):
    return RelationTask.of(dataset.training_view(0), relation)


def edge_set(view):
    return {tuple(edge[:3]) for edge in view.edges.tolist()}


def fitted(model, dataset, relation=0, seed=0, device=CPU, **changes):
    entry = MODELS[model]
    finder, task = entry.model(entry.settings(**tiny(model, **changes)), device, seed), task_of(dataset, relation)
    list(finder.prepare(dataset.training_view(0)))
    list(finder.fit(task, np.random.default_rng(seed)))
    return finder, task
