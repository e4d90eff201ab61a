"""The terms on which a probability is stated: what it takes for granted, and how such statements have fared."""

from dataclasses import dataclass

import numpy as np

from ...data.dataset import Dataset
from ...data.splits import TEST
from ...graph.facts import Floats, Ints, Query
from ...runs.run import Run
from .ranks import load_ranks

_BANDS = 10
_WHEN = {"year": "in", "month": "in", "day": "on", "hour": "in the hour from", "step": "at step"}


def condition_of(dataset: Dataset, query: Query) -> str:
    """A model shares out one event among the entities. It does not say whether there will be one."""
    given, relation = dataset.entities[query.subject], dataset.relations[query.relation // 2]
    if not dataset.clock:
        fact = f"… {relation} {given}" if query.relation % 2 else f"{given} {relation} …"
        return f"If the graph lacks a fact “{fact}”, which is it? Several that it lacks share the probability."
    this = f"does this (“{relation}”)"
    when = f"{_WHEN.get(dataset.clock.unit, 'at')} {dataset.label(query.time)}"
    return f"If someone {this} to {given} {when}, who?" if query.relation % 2 else f"If {given} {this} {when}, to whom?"


@dataclass(frozen=True)
class Record:
    """Of the test `queries` whose first answer was stated from `low` to `high`, how many it got `right`."""

    low: float = 0.0
    high: float = 1.0
    queries: int = 0
    right: int = 0
    saw_more: bool = False  # whether they could see facts of their own time, while the query at hand cannot

    @classmethod
    def at(cls, stated: float, tally: Ints, saw_more: bool) -> "Record":
        band = int(_band(np.array(stated)))
        return cls(band / _BANDS, (band + 1) / _BANDS, int(tally[band].sum()), int(tally[band, 1]), saw_more)

    @property
    def words(self) -> str:
        stated = f"stated at {self.low:.0%} to {self.high:.0%}"
        if not self.queries:
            return f"In this run's tests no first answer was {stated}, so there is no record to go by."
        return (
            f"In this run's tests, first answers {stated} were right {self.right / self.queries:.0%} of the time "
            f"({self.right:,} of {self.queries:,})."
        ) + " Unlike this forecast, those could draw on facts of their own time." * self.saw_more


def tally_tests(run: Run, dataset: Dataset, snapshot: int) -> Ints:
    """Wrong and right first answers in each band [bands, 2], by each model so far on its own test set."""
    tally = np.zeros((_BANDS, 2), dtype=np.int64)
    for tested in range(snapshot + 1):
        if len(dataset.part(tested, TEST)):
            ranked = load_ranks(run, tested, tested)
            np.add.at(tally, (_band(ranked.top_probability), ranked.top_correct.astype(np.int64)), 1)
    return tally


def _band(stated: Floats) -> Ints:
    return np.asarray(np.minimum(stated * _BANDS, _BANDS - 1), dtype=np.int64)
