from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.splits import TEST, VALID
from core.errors import ChronopathError
from core.evaluation.pairs import average_precision, link_metrics
from core.models.finders.finder import PathFinder
from core.models.finders.settings import FinderSettings
from core.models.finders.task import false_pairs, pairs_of
from core.models.finders.weighing import confidences
from core.tasks.pairs.exam import PairExam
from tests.pairs.graphs import CPU, random_graph, task_of


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=5), st.integers(0, 2))
def test_average_precision_is_the_mean_over_all_orders_of_the_ties(rows, score):
    rows = [*rows, (score, True)]
    precisions = []
    for order in permutations(rows):
        places = np.flatnonzero([true for _, true in sorted(order, key=lambda row: -row[0])])
        precisions.append(np.mean((np.arange(len(places)) + 1) / (places + 1)))
    scores, true = map(np.array, zip(*rows, strict=True))
    assert average_precision(scores, true) == pytest.approx(np.mean(precisions))


def test_link_metrics_of_a_worked_case():
    """The first true tail is second. The other ties with one rival at the top."""
    figures = link_metrics(np.array([0.5, 0.7]), np.array([0.9, 0.1, 0.7, 0.2]), np.array([0, 0, 1, 1]))
    assert figures == pytest.approx({"link_mrr": (1 / 2 + 3 / 4) / 2, "link_hits1": 1 / 4, "link_hits10": 1})


def test_scores_that_are_not_numbers_are_refused():
    with pytest.raises(ChronopathError, match="not numbers"):
        average_precision(np.array([np.nan, 0]), np.array([True, False]))
    with pytest.raises(ChronopathError, match="not numbers"):
        link_metrics(np.array([np.nan]), np.array([0.0]), np.array([0]))


class Constant(PathFinder):
    def fact_scores(self, task, pairs):
        return np.full(len(pairs), 0.3)


def test_a_constant_scorer_gets_chance_whatever_the_order(world):
    goal = world.relations.ids["goal"]
    figures = PairExam.of(world, goal).take(Constant(FinderSettings(step_limit=3), CPU, 0), task_of(world, goal))
    assert figures["link_mrr"] == pytest.approx(np.mean(1 / np.arange(1, 12)))
    assert figures["link_hits10"] == pytest.approx(10 / 11)
    assert figures["fact_map"] == figures["chance"]["fact_map"] == pytest.approx(1 / 11, abs=0.02)
    true_first = np.arange(110) < 10
    orders = true_first, true_first[::-1], np.random.default_rng(0).permutation(true_first)
    assert len({average_precision(np.zeros(110), true) for true in orders}) == 1


@given(st.integers(0, 1000))
def test_false_pairs_are_false_distinct_and_of_the_range(seed):
    dataset = random_graph(seed)
    exam, truth = PairExam.of(dataset, 0), pairs_of(dataset.facts, 0)
    assert not set(map(tuple, exam.rivals.tolist())) & set(map(tuple, truth.tolist()))
    assert (exam.rivals[:, 0] == exam.true[exam.owner, 0]).all()
    assert np.isin(exam.rivals[:, 1], truth[:, 1]).all()
    assert len(np.unique(np.column_stack([exam.owner, exam.rivals]), axis=0)) == len(exam.rivals)
    assert np.bincount(exam.owner, minlength=1).max() <= 10


def test_a_relation_with_one_tail_gets_other_entities_as_false_ones():
    pairs = np.array([[0, 3], [1, 3]])
    _, false = false_pairs(pairs, pairs, 4, np.random.default_rng(0))
    assert sorted(false.tolist()) == [[0, 1], [0, 2], [1, 0], [1, 2]]


def test_validation_pairs_are_not_test_pairs(world):
    valid, test = (PairExam.of(world, world.relations.ids["goal"], split) for split in (VALID, TEST))
    assert not np.isin(np.concatenate([valid.true, valid.rivals]), test.true).any()


def test_a_vague_rule_gets_no_credit_for_what_a_sure_one_explains():
    true = np.arange(40) < 20
    sure, vague = np.arange(40) < 15, np.ones(40, dtype=bool)
    assert confidences(np.stack([vague, sure], axis=1), true) == pytest.approx([5 / (25 + 5), 15 / (15 + 5)])
