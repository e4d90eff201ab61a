"""The path finders' test of fact prediction, on their own true and false pairs, taken by a model that ranks answers."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...data.dataset import Dataset
from ...data.splits import TEST, TRAIN
from ...evaluation.pairs import Pairs
from ...evaluation.ranks import Scorer
from ...graph.facts import OBJECT, RELATION, SUBJECT, Ints
from .probabilities import probabilities

MAY_WALK = "In the fact test, pathsum may walk the task's own relation, and the path finders may not."


class TaskScore(NamedTuple):
    task: str
    relation: int
    test_pairs: int
    fact_map: float
    chance: float


def fact_test(score: Scorer, dataset: Dataset) -> Iterator[TaskScore]:
    """Each of the data's tasks that has both a training pair and a test pair.

    A pair's score is the probability of its tail given its head.
    """
    training, tested = (_relations_with_pairs(dataset.part(0, part)) for part in (TRAIN, TEST))
    for relation in dataset.tasks or range(len(dataset.relations)):
        if relation in training and relation in tested:
            exam = Pairs.of(dataset, relation)
            pairs = np.concatenate([exam.true, exam.false])
            scores = probabilities(score, np.insert(pairs, (1, 2), (2 * relation, 0), axis=1))
            figures = exam.fact_map(scores), exam.fact_map(np.zeros_like(scores))
            yield TaskScore(dataset.relations[relation], relation, len(exam.true), *figures)


def _relations_with_pairs(facts: Ints) -> set[int]:
    return set(np.unique(facts[facts[:, SUBJECT] != facts[:, OBJECT], RELATION]).tolist())
