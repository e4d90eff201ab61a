from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.demo import PLANTED
from core.graph.facts import Edge
from core.rules.counter import FEW_OCCASIONS, RuleCounter
from core.rules.mining import mine_rules
from core.rules.rule import NO_STEP, body_of, wilson
from tests.support import random_dataset

bodies = st.lists(st.integers(0, 3), min_size=1, max_size=3).map(tuple)
protocols = st.sampled_from(["completion", "forecast"])


def on_training_facts(dataset, window):
    return RuleCounter(dataset.training_view(dataset.snapshots - 1), window, dataset.starts)


def brute_force(view, window, head, body):
    """Every occasion, and whether it is confirmed, straight from the definition."""
    edges = [Edge(*row) for row in view.edges.tolist()]
    chains = [[edge] for edge in edges if edge.relation == body[0]]
    for relation in body[1:]:
        chains = [
            [*chain, edge]
            for chain in chains
            for edge in edges
            if (edge.source, edge.relation) == (chain[-1].target, relation)
            and 0 <= chain[-1].time - edge.time <= window
        ]
    confirmed = defaultdict(bool)
    for chain in chains:
        x, y, t1 = chain[0].source, chain[-1].target, chain[0].time
        confirmed[x, y, t1] |= any(
            edge[:3] == (x, head, y)
            and (t1 if view.same_time else t1 + 1) <= edge.time <= t1 + window
            and edge.fact not in [link.fact for link in chain]
            for edge in edges
        )
    return confirmed


def small_counter(seed, protocol, times=12):
    dataset = random_dataset(seed, facts=90, entities=5, relations=2, times=times, protocol=protocol, cuts=(6,))
    return on_training_facts(dataset, window=2)


@given(st.integers(0, 99), protocols, st.integers(0, 3), bodies, st.sampled_from([3, 12]))
def test_counts_match_brute_force(seed, protocol, head, body, times):
    counter = small_counter(seed, protocol, times)
    expected, rule = brute_force(counter.view, 2, head, body), counter.table([(body, [head])])
    assert (rule.support[0], rule.body_support[0], rule.coverage[0]) == (sum(expected.values()), len(expected), 1)

    waiting = np.array([[body[0], NO_STEP, *body[1:]]])
    earned = rule.confidence[0] if rule.body_support[0] >= FEW_OCCASIONS else 0
    assert counter.rewards(np.array([head]), waiting)[0] == pytest.approx(earned)


@given(st.integers(0, 99), protocols, st.integers(0, 3), bodies)
def test_listed_occasions_are_real(seed, protocol, head, body):
    counter = small_counter(seed, protocol)
    expected, listed = brute_force(counter.view, 2, head, body), counter.occasions(head, body, limit=1000)
    assert len(listed) == len(expected)
    for occasion in listed:
        chain = occasion.chain
        assert expected[chain[0].source, chain[-1].target, chain[0].time] == (occasion.confirmation is not None)
        assert body_of(chain, chain[0].time, 2) == body
        assert all(one.target == other.source for one, other in pairwise(chain))


def test_counts_are_kept_for_each_snapshot():
    counter = small_counter(3, "completion")
    expected, table = brute_force(counter.view, 2, 0, (1, 2)), counter.table([((1, 2), [0])])
    assert table.examined[0].tolist() == [sum((t1 >= 6) == later for _, _, t1 in expected) for later in (False, True)]


def test_a_walk_that_never_moves_earns_nothing():
    assert small_counter(0, "completion").rewards(np.array([0]), np.full((1, 3), NO_STEP))[0] == 0


def test_a_sample_is_near_the_exact_count_whatever_the_order_of_calls(monkeypatch):
    view = random_dataset(facts=30_000, entities=100, relations=2, times=60).training_view(1)

    def counted(counter, body):
        return counter.table([(body, [0])])

    first, second = RuleCounter(view, 4), RuleCounter(view, 4)
    counted(second, (2, 2))
    sampled, again = counted(first, (1, 2)), counted(second, (1, 2))
    assert (sampled.support, sampled.body_support) == (again.support, again.body_support)
    assert sampled.coverage < 1 == counted(first, (1,)).coverage

    monkeypatch.setattr("core.rules.counter.SMALL_GRAPH", 10**9)
    exact = counted(RuleCounter(view, 4), (1, 2))
    assert sampled.interval[0] < exact.confidence < sampled.interval[1]
    assert sampled.body_support == pytest.approx(exact.body_support, rel=0.15)


def test_three_of_three_does_not_outrank_263_of_412():
    assert wilson(1, 3)[0] == pytest.approx(0.4385, abs=1e-4)
    assert wilson(263 / 412, 412) == pytest.approx((0.5909, 0.6833), abs=1e-4)


@pytest.mark.parametrize("protocol", ["completion", "forecast"])
@pytest.mark.parametrize("planted", PLANTED, ids=lambda rule: rule.head)
def test_each_planted_rule_is_among_the_top_three_for_its_head(demo, planted, protocol):
    table = mine_rules(on_training_facts(demo.under(protocol), demo.window))
    best = table.select(table.head == 2 * demo.relations.ids[planted.head])
    body = tuple(2 * demo.relations.ids[name] + backwards for name, backwards in planted.body)
    assert body in [body for _, body in best.signatures()[:3]]
