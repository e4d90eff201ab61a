"""Each of the paper's equations against a small case, worked with plain loops."""

from itertools import product
from math import log

import numpy as np
import pytest
import torch

from core.data.dataset import assemble
from core.graph.clock import Clock
from core.graph.facts import Query, as_queries
from core.models.walker import WalkerSettings
from core.models.walker.actions import FIRST_RELATION, WAIT, Moves
from core.models.walker.agent import draw_actions, hindsight_objective, reinforce_objective
from core.models.walker.model import Walker
from core.models.walker.policy import Candidates, Memory, PolicyNetwork
from core.tasks.ranking.teaching import make_lesson
from tests.support import random_dataset

CPU = torch.device("cpu")
FACTS = [[0, 0, 1, 1], [2, 1, 0, 5], [0, 0, 1, 7], [0, 1, 2, 8], [1, 0, 3, 8], [0, 0, 3, 9]]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def world():
    facts, split = np.array(FACTS), np.zeros(len(FACTS), dtype=np.int8)
    return assemble("w", facts, "abcd", "pq", Clock("step"), protocol="completion", window=3, split=split)


def walker(view, **settings):
    model = Walker.create(WalkerSettings(**{"window": 3, "dimension": 4} | settings), CPU, seed=0)
    model.grow(view)
    return model


def offered(time, horizon, most=10, hidden=None):
    view = world().view(0)
    moves, hidden = Moves(view, CPU), [] if hidden is None else [torch.tensor([hidden])]
    actions = moves.offered(torch.tensor([0]), torch.tensor([time]), torch.tensor([horizon]), 3, most, *hidden)
    move = actions.move[actions.allowed]
    displacement = time - actions.time[actions.allowed]
    return torch.stack([moves.target[move], moves.relation[move] - FIRST_RELATION, displacement], dim=1).tolist()


def test_eq_1_offers_waiting_and_the_edges_in_the_window():
    wait = [0, WAIT - FIRST_RELATION, 0]
    assert offered(8, horizon=8) == [wait, [2, 2, 0], [1, 0, 1], [2, 3, 3]]
    assert offered(8, horizon=7) == [wait, [1, 0, 1], [2, 3, 3]]
    assert offered(8, horizon=8, most=1) == [wait, [2, 2, 0]]
    assert offered(8, horizon=8, hidden=1) == [wait, [2, 2, 0], [1, 0, 1]]  # its inverse is hidden too
    assert offered(0, horizon=0) == [wait]


def test_eq_2_is_an_lstm():
    policy, first, second, parent = PolicyNetwork(4), torch.randn(2, 12), torch.randn(3, 12), torch.tensor([1, 1, 0])
    start = policy.remember(first)
    torch.testing.assert_close(tuple(start), policy.lstm(first))
    expected = policy.lstm(second, (start.hidden[parent], start.cell[parent]))
    torch.testing.assert_close(tuple(policy.remember(second, start, parent)), expected)


def test_eq_3_mixes_entity_and_edge_scores():
    policy, query, history = PolicyNetwork(4), torch.randn(1, 12), torch.randn(1, 8)
    torch.nn.init.normal_(policy.mix_action)
    entity, edge, gap = torch.randn(3, 3, 4)
    rows = torch.arange(3)[None]
    candidates = Candidates(entity, rows, edge, rows, gap, rows, torch.tensor([[True, True, False]]))
    log_probability, mix = policy(policy.read(query), Memory(history, history), candidates)

    state = torch.cat([query[0], history[0]])
    by_entity, by_edge = policy.to_wanted(policy.to_query(state).relu()).chunk(2)
    w_lambda, scores = torch.cat([policy.mix_action.view(-1), policy.mix_state.weight[0]]), []
    for a in range(2):
        lam = torch.sigmoid(w_lambda @ torch.cat([entity[a], edge[a], gap[a], state]) + policy.mix_state.bias[0])
        torch.testing.assert_close(mix[0, a], lam)
        scores.append(
            lam * torch.cat([entity[a], gap[a]]) @ by_entity + (1 - lam) * torch.cat([edge[a], gap[a]]) @ by_edge
        )
    torch.testing.assert_close(log_probability[0, :2], torch.stack(scores).log_softmax(0))
    assert log_probability[0, 2].exp() == 0


def test_eq_4_and_5_weigh_each_step_by_its_discounted_advantage():
    log_probability = torch.zeros(2, 3, requires_grad=True)
    reinforce_objective(log_probability, torch.tensor([1.5, 0.5]), discount=0.95).backward()
    torch.testing.assert_close(
        log_probability.grad, torch.tensor([[0.25], [-0.25]]) / 0.52 * torch.tensor([0.9025, 0.95, 1])
    )


def test_hindsight_raises_every_move_that_ends_at_the_answer_and_no_other():
    score = torch.zeros(2, 4, requires_grad=True)
    hindsight_objective(score.softmax(dim=1), torch.tensor([[False, True, True, False], [False] * 4])).backward()
    expected = torch.tensor([[-0.125, 0.125, 0.125, -0.125], [0.0] * 4])
    torch.testing.assert_close(score.grad, expected, atol=1e-4, rtol=0)


@torch.no_grad()
@pytest.mark.parametrize(
    ("settings", "time", "times", "reason"),
    [
        ({"lookback": 1}, 12, [9], "older than the walker's window"),
        ({"lookback": 2}, 14, [9, 8], "older than 2 times the walker's window"),
        ({"lookback": 2}, 10, [9, 8, 7, 5], "a step to it was on offer"),
        ({"lookback": 2, "actions": 1}, 10, [9, 8], "the 2 latest that the first step"),
    ],
)
def test_only_the_first_step_looks_further_back(settings, time, times, reason):
    view, query = world().view(0), Query(0, 0, time)
    model = walker(view, **settings)
    (start,), *later = model.search_steps(view, query)
    assert sorted((action.edge.time for action in start.actions if action.edge), reverse=True) == times
    assert all(action.displacement <= 3 for beam in later for state in beam for action in state.actions)
    assert reason in model.why_no_path(view, query, 1)


def test_sampling_follows_the_policy():
    drawn = draw_actions(torch.tensor([[0.2, 0.0, 0.8, 0.0]]).repeat(5000, 1), torch.Generator().manual_seed(0))
    assert (drawn.bincount(minlength=4) / 5000).tolist() == [
        pytest.approx(0.2, abs=0.02),
        0,
        pytest.approx(0.8, abs=0.02),
        0,
    ]


@pytest.mark.parametrize("pooling", ["printed", "mean", "log"])
def test_eq_6_to_8_pass_messages(pooling):
    view = world().view(0)
    model = walker(view, layers=2, pooling=pooling)
    edges = sorted({tuple(edge[:3]) for edge in view.edges.tolist()})

    def pooled(weights, message, entity):
        counted = [edge[:3] for edge in view.edges.tolist()] if pooling == "log" else edges  # every date, or just one
        sides = [[message(*e) for e in counted if e[0] == entity and e[1] % 2 == side] for side in (0, 1)]
        divisor = {"printed": lambda n: 1, "mean": lambda n: n, "log": lambda n: n / log(1 + n)}[pooling]
        parts = [sum(side, torch.zeros(4)) / divisor(max(len(side), 1)) for side in sides]
        return weights.weight[:, :4] @ parts[0] + weights.weight[:, 4:] @ parts[1]

    u_g = {edge: model.relations[FIRST_RELATION + edge[1]] for edge in edges}
    u_e = [pooled(model.encoder.by_type, lambda *g: u_g[g], e).tanh() for e in range(4)]
    for layer in model.encoder.layers:
        messages = {g: u_e[g[2]] * u_g[g] for g in edges}
        u_e = [(layer.own(u_e[e]) + pooled(layer.neighbours, lambda *g, m=messages: m[g], e)).tanh() for e in range(4)]
        w_g = torch.cat([layer.by_edge.weight, layer.by_left.weight, layer.by_right.weight], dim=1)
        update = {g: torch.sigmoid(w_g @ torch.cat([u_g[g], u_e[g[0]], u_e[g[2]]]) + layer.by_edge.bias) for g in edges}
        u_g = {g: update[g] if pooling == "printed" else u_g[g] + update[g] - 0.5 for g in edges}

    embeddings = model.embed(view, model.context(view, view.start))
    source, relation, target = torch.tensor(edges).unbind(1)
    torch.testing.assert_close(embeddings.entity, torch.stack(u_e))
    torch.testing.assert_close(
        embeddings.edge(source, relation + FIRST_RELATION, target), torch.stack(list(u_g.values()))
    )


@pytest.mark.parametrize("fact", [5, 2])  # the second has a twin on another date
def test_a_training_fact_is_hidden_from_message_passing(fact):
    view = world().view(0)
    model, without = walker(view), view.edited([view.edge(2 * fact).fact])
    hidden = model.embed(view, model.context(view, view.start), torch.tensor([fact]))
    torch.testing.assert_close(hidden.entity, model.embed(without, model.context(without, view.start)).entity)


def test_seen_entities_inherit_their_beginnings():
    dataset = random_dataset()
    first, second = dataset.view(0), dataset.view(1)
    model = walker(first, epochs=1, min_updates=0, refresh=0)
    list(model.fit(make_lesson(dataset, 0, 3, seed=0)))
    context = model.context(first, first.start)
    expected = model.encoder.beginnings(model.relations, context, model.encoder.pool(context))
    torch.testing.assert_close(model.inherited.detach(), expected.detach())

    before = model.embed(second, model.context(second, second.start)).entity
    torch.nn.init.zeros_(model.encoder.by_type.weight)  # Eq. 6 no longer has a say
    torch.testing.assert_close(model.embed(second, model.context(second, second.start)).entity, before)

    model.settings = model.settings.model_copy(update={"refresh": 0.75})  # and now it gives 0 to three quarters
    refreshed = model.embed(second, model.context(second, second.start)).entity
    model.settings = model.settings.model_copy(update={"refresh": 0})
    model.inherited.data /= 4
    torch.testing.assert_close(model.embed(second, model.context(second, second.start)).entity, refreshed)


def test_messages_tell_a_busy_newcomer_from_a_quiet_one():
    """A mean cannot: both have one relation, with neighbours that are alike."""
    facts = np.array([[0, 0, 1, 0], *([2, 0, other, 0] for other in range(3, 9))])
    split = np.zeros(len(facts), dtype=np.int8)
    view = assemble("w", facts, "abcdefghi", "p", Clock("step"), protocol="completion", window=3, split=split).view(0)
    for model, same in ((walker(view), False), (walker(view, pooling="mean"), True)):
        quiet, _, busy = model.embed(view, model.context(view, view.start)).entity[:3]
        assert torch.allclose(quiet, busy, atol=1e-6) == same


@pytest.mark.parametrize("rule_reward", [True, False])
def test_eq_9_pays_the_confidence_on_a_hit_and_on_a_miss(rule_reward):
    lesson = make_lesson(random_dataset(entities=6), 0, 3, seed=0)
    model = walker(lesson.view, rule_reward=rule_reward)
    examples, relations = (
        torch.tensor([[0, 2, 1, 9]] * 2),
        torch.tensor([[FIRST_RELATION, WAIT, FIRST_RELATION + 3]] * 2),
    )
    walks = type("Walks", (), {"entity": torch.tensor([1, 4])})
    confidence = lesson.rules.table([((0, 3), [2])]).confidence[0]
    assert confidence > 0
    paid = confidence * rule_reward
    assert model.reward(lesson, examples, walks, relations).tolist() == pytest.approx([1 + paid, paid])


@torch.no_grad()
def test_a_wide_beam_is_the_sum_over_all_walks():
    view, query = world().view(0), Query(0, 0, 9)
    model = walker(view, hops=2, actions=5, lookback=1)
    moves, embeddings, expected = Moves(view, CPU), model.embed(view, model.context(view, view.start)), np.zeros(4)
    for columns in product(range(6), repeat=2):
        walks, probability = model.begin(view, embeddings, torch.tensor([query])), 1.0
        for column in columns:
            hop = model.options(moves, embeddings, walks)
            if column >= hop.log_probability.shape[1]:
                probability = 0
                break
            probability *= float(hop.log_probability[0, column].exp())
            walks = model.advance(moves, hop, torch.tensor([column]), last=False)
        expected[walks.entity] += probability
    shared = np.append(0, expected[1:]) + expected[0] / 4  # the walks that end at the subject have found nobody
    np.testing.assert_allclose(model.score(view, np.array([query])).dense(0), shared, atol=1e-6)

    paths = model.explain(view, query, [1, 2, 3])
    assert all(len({edge.fact for edge in path.edges}) == len(path.edges) for path in paths)
    assert len({path.edges for path in paths}) == len(paths)
    assert sum(path.probability for path in paths) == pytest.approx(expected[1:].sum(), abs=1e-6)
    (start,), _ = model.search_steps(view, query)
    assert sum(action.probability for action in start.actions) == pytest.approx(1)


def test_entities_without_edges_share_a_row_and_lose_nothing_by_it():
    dataset = random_dataset(entities=200, protocol="forecast")
    view, queries = dataset.view(0), as_queries(dataset.view(0).edges[-40:])
    shared, separate = walker(view), walker(view)
    separate.known = lambda view: np.ones(view.entities, dtype=np.bool_)
    assert len(shared.context(view, int(queries[0, -1])).members) < view.entities
    with torch.no_grad():
        ours, theirs = (model.score(view, queries) for model in (shared, separate))
    np.testing.assert_allclose([ours.dense(n) for n in range(40)], [theirs.dense(n) for n in range(40)], atol=1e-6)
