from dataclasses import replace

import numpy as np
import pytest

from core.data.splits import TEST, TRAIN
from core.data.undated import static_dataset
from core.models.finders.judge import Judge, set_aside
from core.tasks.pairs.exam import PairExam
from tests.pairs.graphs import fitted, random_graph, task_of


def graph_of(tails, noise):
    """Entities from 100 on each have one tail of the goal."""
    goal = np.column_stack([100 + np.arange(len(tails)), np.zeros_like(tails), tails])
    triples = np.unique(np.concatenate([goal, np.insert(noise, 1, 1, axis=1)]), axis=0)
    return static_dataset("tails", triples, list(map(str, range(triples.max() + 1))), ["goal", "noise"])


def sitting(dataset):
    goal = dataset.relations.ids["goal"]
    return PairExam.of(dataset, goal), *fitted("random-walker", dataset, goal, vector_epochs=3)


def test_the_judge_learns_which_tails_are_likely_where_no_path_helps():
    random = np.random.default_rng(0)
    tails = np.where(random.random(600) < 0.8, 0, random.integers(40, size=600))
    exam, finder, task = sitting(graph_of(tails, 100 + random.integers(600, size=(600, 2))))
    figures = exam.take(finder, task)
    assert figures["fact_map"] == figures["fact_map_paths"] == figures["chance"]["fact_map"]
    assert min(figures["fact_map_tail"], figures["fact_map_both"]) > 0.7


def test_on_random_facts_it_scores_chance_and_says_so():
    """TransE learns its own facts by heart, so weights fitted on those would put all unseen pairs near 0."""
    random = np.random.default_rng(0)
    dataset = graph_of(random.integers(40, size=1500), random.integers(1600, size=(3000, 2)))
    exam, finder, task = sitting(dataset)
    scores = finder.scores(task, np.concatenate([exam.true, exam.false])).both[-1]
    assert exam.fact_map(scores) == pytest.approx(1 / 11, abs=0.04)
    assert scores[: len(exam.true)].mean() == pytest.approx(scores[len(exam.true) :].mean(), abs=0.02)
    assert scores.mean() == pytest.approx(1 / 11, abs=0.05)


def test_the_facts_set_aside_change_no_rule_and_no_rehearsal_vector():
    dataset = random_graph()
    whole, _ = fitted("breadth-first", dataset)
    aside = set_aside(*dataset.facts[:, :3].T) & (dataset.facts[:, 1] == 0) & (dataset.split == TRAIN)
    assert aside.any()
    without, _ = fitted("breadth-first", replace(dataset, split=np.where(aside, TEST, dataset.split).astype(np.int8)))
    assert np.array_equal(whole.learned["bodies"], without.learned["bodies"])
    assert np.array_equal(whole.shared["rehearsal.entity"], without.shared["rehearsal.entity"])
    assert not np.array_equal(whole.shared["judge.entity"], without.shared["judge.entity"])


def test_the_features_of_a_worked_case():
    triples = np.array([[0, 0, 1], [2, 0, 1], [1, 1, 3], [4, 1, 3]])
    task = task_of(static_dataset("few", triples, "abcde", "rs", np.zeros(4, np.int8)))
    shared = {"judge.entity": np.arange(5.0)[:, None], "judge.relation": np.full((2, 1), 2.0)}
    features = Judge(task, task.pairs, shared).features(np.array([[0, 4], [0, 3], [0, 1]]))
    nearness, share, often, never, typical, degree = features.T
    assert nearness.tolist() == [-4, -1, -1]
    assert share == pytest.approx([-3, -np.log(2) / 4, -np.log(2) / 4], abs=1e-4)
    assert (*np.expm1(often), *never, *np.expm1(degree)) == pytest.approx([0, 0, 2, 1, 1, 0, 1, 2, 1])
    assert typical[0] == typical[2] > 0 > typical[1]  # e is of the same type as the one known tail
