from collections import Counter
from itertools import product

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from core.data.undated import static_dataset
from core.models.finders.bodies import chain, connects
from core.models.finders.environment import Environment, memoryless
from core.models.finders.search import shortest_walks
from core.models.finders.walks import Walks
from core.rules.rule import NO_STEP
from tests.pairs.graphs import CPU, edge_set, fitted, random_graph, task_of

seeds = st.integers(0, 1000)


def all_pairs(dataset):
    return np.array([pair for pair in product(range(len(dataset.entities)), repeat=2) if pair[0] != pair[1]])


def star():
    """Entity 0 has three edges of relation 1, and the task relation 0 to entity 1."""
    triples = np.array([[0, 0, 1], [0, 1, 1], [0, 1, 2], [0, 1, 3], [3, 2, 4]])
    return task_of(static_dataset("star", triples, "abcde", "rst", np.zeros(5, dtype=np.int8)))


def test_the_next_entity_is_drawn_evenly_among_the_edges():
    at_hub = torch.zeros(3000, dtype=torch.int64)
    reached, valid = Environment(star(), CPU).step(at_hub, at_hub + 2, np.random.default_rng(0))
    assert valid.all()
    assert Counter(reached.tolist()) == pytest.approx({1: 1000, 2: 1000, 3: 1000}, rel=0.1)


def test_an_invalid_relation_costs_a_step_and_is_not_tried_twice():
    def policy(entity, target, walker):  # prefers the task's relation, then one that the hub lacks
        return torch.tensor([90.0, 90, 0, -50, 50, -50, -50]).expand(len(entity), -1)

    walks = Environment(star(), CPU).walk(policy, np.array([[0, 4]]), 2, np.random.default_rng(0))
    assert walks.action.tolist() == [[4, 2]]
    assert walks.valid.tolist() == [[False, True]]
    assert walks.entity[0, 1] == 0


def test_wandering_is_walking_with_even_odds_among_valid_relations():
    dataset = random_graph(facts=40)  # some entities have no edge
    task, pairs = task_of(dataset), all_pairs(dataset)
    evenly = memoryless(lambda entity, target: torch.zeros(len(entity), task.actions))
    one, other = (
        Environment(task, CPU, True).walk(each, pairs, 4, np.random.default_rng(0)) for each in (None, evenly)
    )
    assert (one.action == task.actions - 1).any()
    assert all(map(np.array_equal, one, other))


def test_stop_ends_a_walk():
    def policy(entity, target, walker):
        return torch.tensor([0.0, 0, 0, 0, 0, 0, 90]).expand(len(entity), -1)

    walks = Environment(star(), CPU).walk(policy, np.array([[0, 4]]), 3, np.random.default_rng(0))
    assert walks.action.tolist() == [[6, NO_STEP, NO_STEP]]
    assert not walks.arrived[0]


@pytest.mark.parametrize(
    ("model", "changes"),
    [
        ("tmapath", {}),
        ("tmapath", {"mask_invalid": True}),
        ("deeppath", {}),
        ("divine", {}),
        ("attnpath", {}),
        ("attnpath", {"force": True}),
        ("random-walker", {}),
        ("random-walker", {"mask_invalid": False}),
        ("breadth-first", {}),
    ],
)
def test_walks_follow_training_edges_and_never_the_task_relation(model, changes):
    dataset = random_graph()
    finder, task = fitted(model, dataset, relation=1, **changes)
    pairs, edges = all_pairs(dataset), edge_set(dataset.training_view(0))
    walks = finder.walk(task, pairs, 8, np.random.default_rng(0))
    assert walks.arrived.any()
    assert not np.isin(walks.action, [2, 3]).any()
    assert not np.isin(finder.learned["bodies"], [2, 3]).any()
    assert (walks.entity[:, 1:] == walks.entity[:, :-1])[~walks.valid].all()
    if getattr(finder.settings, "mask_invalid", False) or changes.get("force"):
        assert walks.valid[(walks.action != NO_STEP) & (walks.action != task.actions - 1)].all()
    for (head, tail), path, arrived in zip(pairs.tolist(), walks.paths(), walks.arrived, strict=True):
        assert {edge[:3] for edge in path} <= edges
        stops = [head, *(edge.target for edge in path)]
        assert [edge.source for edge in path] == stops[:-1]
        assert len(set(stops)) == len(stops)
        assert arrived == (stops[-1] == tail)


def test_loops_and_invalid_steps_are_erased():
    entity, action = np.array([[0, 1, 1, 2, 1, 3]]), np.array([[4, 9, 6, 7, 2]])
    walks = Walks(entity, action, np.array([[True, False, True, True, True]]), np.array([True]))
    assert walks.bodies().tolist() == [[4, 2, NO_STEP, NO_STEP, NO_STEP]]


@given(seeds, st.integers(1, 6))
def test_breadth_first_search_agrees_with_networkx(seed, limit):
    dataset = random_graph(seed, facts=50, entities=15)
    task, pairs = task_of(dataset), all_pairs(dataset)
    graph = nx.Graph(task.graph.facts[:, [0, 2]].tolist())
    distances = dict(nx.all_pairs_shortest_path_length(graph, cutoff=limit))
    walks = shortest_walks(task, pairs, limit, np.random.default_rng(seed))
    assert walks.valid.sum(axis=1).tolist() == [distances.get(h, {}).get(t, 0) for h, t in pairs.tolist()]
    assert (walks.arrived == walks.valid.any(axis=1)).all()


@given(seeds)
def test_the_pairs_that_a_body_connects_agree_with_matrix_products(seed):
    dataset, random = random_graph(seed, facts=400, entities=70), np.random.default_rng(seed)  # over 64 heads
    graph, size = task_of(dataset).graph, len(dataset.entities)
    adjacent = np.zeros((8, size, size))
    adjacent[tuple(graph.edges[:, [1, 0, 2]].T)] = 1
    bodies = np.where(np.arange(3) < random.integers(1, 4, (5, 1)), random.integers(8, size=(5, 3)), NO_STEP)
    pairs = random.integers(size, size=(2000, 2))
    for body, connected in zip(bodies, connects(graph, bodies, pairs).T, strict=True):
        steps = body[body != NO_STEP]
        assert (connected == (np.linalg.multi_dot([np.eye(size), *adjacent[steps]])[tuple(pairs.T)] > 0)).all()
        for row in (connected.argmax(), connected.argmin()):
            edges = chain(graph, tuple(steps), *pairs[row])
            assert [edge.relation for edge in edges] == (steps.tolist() if connected[row] else [])


def test_more_heads_than_one_pass_holds():
    heads = np.arange(1500)
    triples = np.concatenate([[[0, 0, 1]], np.stack([heads, np.ones_like(heads), heads + 1], axis=1)])
    dataset = static_dataset("line", triples, list(map(str, range(1501))), "rs", np.zeros(1501, dtype=np.int8))
    pairs = np.stack([heads[:-1], heads[:-1] + 1 + heads[:-1] % 2], axis=1)
    connected = connects(task_of(dataset).graph, np.array([[2, 2]]), pairs)
    assert (connected[:, 0] == heads[:-1] % 2).all()
