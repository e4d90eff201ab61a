"""The path finders' test of fact prediction, on their own true and false pairs, taken by a model that ranks answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...data.dataset import Dataset
from ...data.splits import TEST, TRAIN
from ...evaluation.pairs import Pairs
from ...evaluation.ranks import Scorer
from ...graph.facts import OBJECT, RELATION, SUBJECT, Floats, Ints, as_edges
from .probabilities import probabilities

MAY_WALK = "pathsum may use the other facts of the task's own relation, and the path finders may not."


class TaskScore(NamedTuple):
    task: str
    relation: int
    test_pairs: int
    fact_map: float
    chance: float


def fact_test(score: Scorer, dataset: Dataset, split: int = TEST) -> Iterator[TaskScore]:
    """Each of the data's tasks that has both a training pair and a held-out one."""
    training, held_out = (_relations_with_pairs(dataset.part(0, part)) for part in (TRAIN, split))
    for relation in dataset.tasks or range(len(dataset.relations)):
        if relation in training and relation in held_out:
            exam = Pairs.of(dataset, relation, split)
            scores = pair_scores(score, relation, np.concatenate([exam.true, exam.false]))
            figures = exam.fact_map(scores), exam.fact_map(np.zeros_like(scores))
            yield TaskScore(dataset.relations[relation], relation, len(exam.true), *figures)


def pair_scores(score: Scorer, relation: int, pairs: Ints) -> Floats:
    """For pairs [n, 2]: the probability of the tail given the head, times that of the head given the tail."""
    edges = as_edges(np.insert(pairs, (1, 2), (relation, 0), axis=1))
    return np.asarray(probabilities(score, edges).reshape(-1, 2).prod(axis=1))


def _relations_with_pairs(facts: Ints) -> set[int]:
    return set(np.unique(facts[facts[:, SUBJECT] != facts[:, OBJECT], RELATION]).tolist())
