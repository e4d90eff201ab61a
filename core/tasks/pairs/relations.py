"""Which relations a run learns, and whether a graph is enough to learn any."""

import csv
import re

import numpy as np

from ...data.dataset import Dataset
from ...data.splits import TEST, TRAIN
from ...errors import ChronopathError
from ...graph.facts import OBJECT, RELATION, SUBJECT, Mask
from ...graph.names import Names


def choose_tasks(dataset: Dataset, chosen: str) -> list[int]:
    """The relations named in `chosen`, or else all of the data's tasks that have a training pair."""
    learnable, testable = _has_pairs(dataset, TRAIN), _has_pairs(dataset, TEST)
    if learnable.sum() < 2:
        raise ChronopathError(
            f"{dataset.name} is too small: a relation is explained by paths along the others, "
            "so the training facts need at least two relations."
        )
    if chosen := chosen.strip():
        names = [chosen] if chosen in dataset.relations else _split(chosen)
        tasks = list(dict.fromkeys(find_relation(dataset.relations, name) for name in names))
        if idle := [task for task in tasks if not learnable[task]]:
            raise ChronopathError(f"{dataset.relations[idle[0]]!r} has no training fact between two entities.")
        if tasks:
            return tasks
    tasks = [task for task in dataset.tasks or range(len(dataset.relations)) if learnable[task]]
    if not testable[tasks].any():
        raise ChronopathError(
            f"{dataset.name} is too small: no relation has both a training fact and a test fact. "
            "One fact in five is held out for the test, so give about ten facts of a relation or more."
        )
    return tasks


def find_relation(relations: Names, name: str) -> int:
    """NELL's own spelling, concept:worksfor, finds "works for" too."""

    def letters(text: str) -> str:
        return re.sub(r"^concept[:_]|[\W_]", "", text.casefold())

    alike = [number for number, relation in enumerate(relations) if letters(relation) == letters(name) != ""]
    return alike[0] if len(alike) == 1 and name not in relations.ids else relations.find(name, "relation")


def _split(chosen: str) -> list[str]:
    """A name that holds a comma goes in double quotes."""
    return [name.strip() for row in csv.reader(chosen.splitlines(), skipinitialspace=True) for name in row if name]


def _has_pairs(dataset: Dataset, split: int) -> Mask:
    facts = dataset.part(0, split)
    return np.bincount(facts[facts[:, SUBJECT] != facts[:, OBJECT], RELATION], minlength=len(dataset.relations)) > 0
