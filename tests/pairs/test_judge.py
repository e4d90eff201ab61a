import numpy as np
import pytest

from core.data.undated import static_dataset
from core.models.finders.judge import Judge, set_aside
from core.tasks.pairs.exam import PairExam
from tests.pairs.graphs import fitted, random_graph, task_of


def graph_of(tails, noise):
    """Entities from 100 on each have one tail of relation 0. Relation 1 is noise."""
    goal = np.column_stack([100 + np.arange(len(tails)), np.zeros_like(tails), tails])
    triples = np.unique(np.concatenate([goal, np.insert(noise, 1, 1, axis=1)]), axis=0)
    return static_dataset("tails", triples, list(map(str, range(triples.max() + 1))), ["goal", "noise"])


def figures_of(dataset):
    return PairExam.of(dataset, 0).take(*fitted("random-walker", dataset, vector_epochs=3))


def test_the_judge_learns_which_tails_are_likely_where_no_path_helps():
    random = np.random.default_rng(0)
    tails = np.where(random.random(600) < 0.8, 0, random.integers(40, size=600))
    figures = figures_of(graph_of(tails, 100 + random.integers(600, size=(600, 2))))
    assert figures["fact_map"] == figures["fact_map_paths"] == figures["chance"]["fact_map"]
    assert min(figures["fact_map_tail"], figures["fact_map_both"]) > 0.7


def test_on_random_facts_it_scores_chance_and_says_so():
    """TransE learns its own facts by heart, so weights fitted on those would be sure of every answer."""
    random = np.random.default_rng(0)
    dataset = graph_of(random.integers(40, size=1500), random.integers(1600, size=(3000, 2)))
    (finder, task), exam = fitted("random-walker", dataset, vector_epochs=3), PairExam.of(dataset, 0)
    scores = finder.scores(task, np.concatenate([exam.true, exam.false])).both[-1]
    assert exam.fact_map(scores) == pytest.approx(1 / 11, abs=0.04)
    assert 0.05 < np.quantile(scores, 0.05) < np.quantile(scores, 0.95) < 0.25


def test_the_facts_set_aside_change_no_rule_and_no_rehearsal_vector():
    dataset = random_graph()
    whole, _ = fitted("breadth-first", dataset)
    facts = dataset.training_view(0).facts[:, :3]
    aside = set_aside(*facts.T) & (facts[:, 1] == 0)
    assert aside.any()
    rest = static_dataset("rest", facts[~aside], dataset.entities, dataset.relations, np.zeros((~aside).sum(), np.int8))
    without, _ = fitted("breadth-first", rest)
    assert np.array_equal(whole.learned["bodies"], without.learned["bodies"])
    assert np.array_equal(whole.shared["rehearsal.entity"], without.shared["rehearsal.entity"])
    assert not np.array_equal(whole.shared["judge.entity"], without.shared["judge.entity"])


def test_the_features_of_a_worked_case():
    triples = np.array([[0, 0, 2], [1, 0, 2], [2, 1, 3], [4, 1, 3]])
    task = task_of(static_dataset("few", triples, "abcde", "rs", np.zeros(4, np.int8)))
    shared = {"judge.entity": np.arange(5.0)[:, None], "judge.relation": np.ones((2, 1))}
    nearness, share, often, never, typical, degree = (
        Judge(task, task.pairs, shared).features(np.array([[0, 4], [0, 3], [0, 2]])).T
    )
    assert nearness.tolist() == [-9, -4, -1]
    assert share == pytest.approx([-8, -3, -np.log(2) / 4], abs=1e-4)
    assert (np.expm1(often), never.tolist(), np.expm1(degree)) == (
        pytest.approx([0, 0, 2]),
        [1, 1, 0],
        pytest.approx([1, 2, 1]),
    )
    assert typical[0] == typical[2] > 0 > typical[1]  # e is of the same type as the one known tail
