from dataclasses import replace

import numpy as np
import pytest
import torch

from core.data.splits import TRAIN
from core.models.finders import vectors
from core.models.finders.attnpath import AttnPath
from core.models.finders.divine import Divine
from core.models.finders.environment import Environment
from core.models.finders.network import QNetwork, double_dqn_target
from core.models.finders.replay import LocalAgents
from core.models.finders.settings import AttnPathSettings, DivineSettings, TmaPathSettings
from core.models.finders.walks import Walks
from core.models.registry import MODELS
from core.tasks.pairs.exam import PairExam
from core.tasks.rules import listed_rules
from tests.pairs.graphs import CPU, FINDERS, edge_set, fitted, random_graph, task_of
from tests.support import lacking, results

PAIRS = np.random.default_rng(0).integers(25, size=(60, 2))


@pytest.fixture(params=FINDERS)
def model(request):
    if not MODELS[request.param].installed:
        lacking(f"{request.param} needs {MODELS[request.param].extra}")
    return request.param


def test_double_dqn_target_of_a_worked_case():
    """The online network picks action 1, which the target network values at 0.4. Plain DQN would take its 0.9."""
    online = torch.tensor([[0.2, 0.7, 0.1], [0.2, 0.7, 0.1], [0.6, 0.1, 0.3]])
    target = torch.tensor([[0.9, 0.4, 0.3], [0.9, 0.4, 0.3], [0.2, 0.8, 0.5]])
    reward, ended = torch.tensor([0.0, 1.0, 0.0]), torch.tensor([False, True, False])
    y = double_dqn_target(reward, ended, online, lambda action: target[range(3), action], discount=0.5)
    assert y.tolist() == pytest.approx([0.2, 1.0, 0.1])


def test_the_value_of_one_action_is_its_entry_among_all():
    torch.manual_seed(0)
    network, (here, target), action = QNetwork(torch.randn(3, 8), 16), torch.randn(2, 7, 8), torch.arange(7)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    for one, every in zip(network.of(here, target, action), network(here, target), strict=True):
        assert torch.allclose(one, every.diagonal(), atol=1e-4)


def test_each_agent_has_its_own_pairs_and_replay(world):
    task = task_of(world, world.relations.ids["goal"])
    task = replace(task, pairs=task.pairs[:60])
    settings = TmaPathSettings(agents=3, batch_size=60, training_steps=2)
    agents = LocalAgents(task, Environment(task, CPU), settings, np.random.default_rng(0))
    for _ in range(10):
        agents.step(lambda entity, target: torch.zeros(len(entity), task.actions))
    targets = [set(agents.sample(agent).target.tolist()) for agent in range(3)]
    assert all(len(each) > 10 for each in targets)
    assert len(set.union(*targets)) == sum(map(len, targets))


def test_pairs_one_step_apart_are_trained_on_as_often_as_they_are_asked_about():
    task = task_of(random_graph(facts=400))
    near = {(head, tail) for head, _, tail in edge_set(task.graph)}
    linked = np.array([tuple(pair) in near for pair in task.pairs.tolist()])
    assert (task.linked(task.pairs) == linked).all()
    assert task.like(task.pairs).linked_share == task.like(task.pairs[:0]).linked_share == pytest.approx(1)
    sparing = task.like(task.pairs[~linked].repeat(10_000, axis=0))
    agents = LocalAgents(sparing, Environment(task, CPU), TmaPathSettings(), np.random.default_rng(0))
    agents.step(lambda entity, target: torch.zeros(len(entity), task.actions))
    steps = agents.sample(0)
    assert not near & set(zip(steps.entity.tolist(), steps.target.tolist(), strict=True))


def test_the_agent_learns_a_planted_three_hop_rule(learned_run):
    figures = results(learned_run)
    assert figures["success_rate"] > 0.6 > 0.1 > figures["chance"]["success_rate"]
    assert min(figures["fact_map"], figures["fact_map_paths"], figures["link_mrr"]) > 0.95
    assert figures["fact_map"] == figures["fact_map_both"]
    assert figures["training_success"] > 0.6
    assert list(figures["fact_map_by_rounds"]) == ["1", "10", "20", "50"]
    best = listed_rules(learned_run)[0].to_json(learned_run.dataset.relations)
    assert best["head"] == {"relation": "goal", "inverse": False}
    assert [tuple(step.values()) for step in best["body"]] == [("first", False), ("second", True), ("third", False)]
    assert (best["support"], best["body_support"]) == (150, 150)


def test_both_phases_and_each_agent_are_logged(learned_run):
    source, target = ([e for e in learned_run.events() if e.get("phase") == phase] for phase in ("source", "target"))
    assert source[-1]["valid_steps"] > 0.9
    assert [len(event["agents"]) for event in target] == [4] * 10
    assert min(target[-1]["agents"]) > max(target[0]["agents"]) / 2
    assert target[-1]["validation"] > 0.6


def test_the_ablations_leave_out_their_phase():
    dataset = random_graph()
    whole, unpretrained, untuned = (
        fitted("tmapath", dataset, **changes)[0] for changes in ({}, {"pretrain": False}, {"finetune": False})
    )
    name = "network.has.weight"
    assert name not in unpretrained.shared
    assert (untuned.learned[name] == whole.shared[name]).all()
    assert (whole.learned[name] != whole.shared[name]).any()


def test_the_paper_preset_trains():
    finder, _ = fitted(
        "tmapath", random_graph(), **TmaPathSettings.presets["paper"] | {"epochs": 1, "pretrain_epochs": 1}
    )
    assert (finder.learned["network.worth.weight"] != 0).any()


def test_held_out_facts_change_no_score_and_a_seed_repeats(model, tmp_path, monkeypatch):
    dataset = random_graph()
    first, task = fitted(model, dataset)
    facts = dataset.facts.copy()
    facts[dataset.split != TRAIN, 2] = np.roll(facts[dataset.split != TRAIN, 2], 1)
    monkeypatch.setenv("CHRONOPATH_HOME", str(tmp_path / "no cached vectors"))
    second, _ = fitted(model, replace(dataset, facts=facts))
    for scores in ("fact_scores", "link_scores"):
        expected = getattr(first, scores)(task, PAIRS)
        assert np.ptp(expected) > 0
        assert (getattr(second, scores)(task, PAIRS) == expected).all()
        assert getattr(first, scores)(task, PAIRS[7:9]) == pytest.approx(expected[7:9], abs=1e-5)


def test_no_tensor_is_made_on_the_default_device(model):
    """One that is would fail on a GPU. Here the default is meta, which holds no data."""
    dataset = random_graph()
    with torch.device("meta"):
        finder, task = fitted(model, dataset)
        figures = PairExam.of(dataset, 0).take(finder, task)
    assert 0 < figures["fact_map"] <= 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_a_gpu_learns_as_the_cpu_does(model):
    dataset = random_graph()
    figures = [
        PairExam.of(dataset, 0).take(*fitted(model, dataset, device=device)) for device in (CPU, torch.device("cuda"))
    ]
    for key in figures[0].keys() & {"success_rate", "fact_map"}:
        assert figures[1][key] == pytest.approx(figures[0][key], abs=0.15)


def test_transe_learns_its_facts_and_is_cached(world, monkeypatch):
    goal = world.relations.ids["goal"]
    finder, task = fitted("static-transe", world, goal, vector_epochs=3)
    true, false = (finder.fact_scores(task, pairs) for pairs in (task.pairs, PairExam.of(world, goal).false))
    assert np.mean(true[:, None] > false) > 0.95
    monkeypatch.setattr(vectors, "_descend", None)
    assert (fitted("static-transe", world, goal, vector_epochs=3)[0].shared["entity"] == finder.shared["entity"]).all()


def test_pra_features_are_the_chances_of_a_walk():
    finder, task = fitted("pra", random_graph(), rule_steps=2)
    steps = np.zeros((8, 25, 25))
    steps[tuple(task.graph.edges[:, [1, 0, 2]].T)] = 1
    steps /= np.maximum(steps.sum(axis=2, keepdims=True), 1)
    for body, column in zip(finder.learned["bodies"], finder.features(task, PAIRS).T, strict=True):
        assert column == pytest.approx(np.linalg.multi_dot([np.eye(25), *steps[body[body >= 0]]])[tuple(PAIRS.T)])


_TAUGHT = {"pretrain_updates": 60, "learning_rate": 0.01}
_UNTAUGHT = {"updates": 15, "training_steps": 4, "batch_size": 256}


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("deeppath", _TAUGHT),
        ("deeppath", _TAUGHT | {"states": "transd"}),
        ("divine", _TAUGHT),
        ("attnpath", _UNTAUGHT),
        ("attnpath", _UNTAUGHT | {"force": True}),
    ],
)
def test_the_other_agents_learn_the_planted_rule(world, name, changes):
    if "states" in changes and not MODELS["transd"].installed:
        lacking("TransD states need pykeen")
    goal = world.relations.ids["goal"]
    finder, task = fitted(name, world, goal, **{"vector_epochs": 5, "batch_size": 64} | changes)
    figures = PairExam.of(world, goal).take(finder, task)
    assert figures["success_rate"] > 3 * figures["chance"]["success_rate"]
    assert figures["fact_map"] == figures["fact_map_paths"] > 0.9


def test_attnpath_is_trained_on_the_odds_that_it_walked_by():
    task, visited, target = task_of(random_graph()), torch.tensor([[1, 2, 3], [4, 2, 3]]), torch.tensor([9, 9])
    network = AttnPath(AttnPathSettings(), CPU, 0).build(task, torch.randn(25, 8))
    policy, both = network.policy(2), torch.arange(2)
    for step in range(3):
        walked = policy(visited[:, step], target, both)
        assert torch.allclose(walked, network.along(visited, target, both, torch.full((2,), step)), atol=1e-5)
    assert not torch.allclose(*walked)  # it remembers where it came from


def test_divine_learns_to_reward_paths_like_its_demonstrations():
    def walks(action):
        return Walks(np.tile([0, 1], (20, 1)), np.full((20, 1), action), np.ones((20, 1), bool), np.ones(20, bool))

    agent, random = Divine(DivineSettings(hidden=16, learning_rate=0.02), CPU, 0), np.random.default_rng(0)
    agent.shared = {"relations": np.eye(2, 4, dtype=np.float32)}
    for shown, other in ((0, 2), (2, 0)):
        rewards = agent.rewarder(walks(shown), random)
        for _ in range(40):
            rewards(walks(other))
        assert rewards(walks(shown)).min() > rewards(walks(other)).max() + 0.1
