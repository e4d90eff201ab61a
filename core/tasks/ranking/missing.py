"""What is missing? The likeliest facts that a graph without dates lacks, and how such suggestions have fared.

In a trial, the tested model makes suggestions from the training facts. Validation facts fit the score that orders them,
and test facts give their record.
"""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ...data.splits import TEST, TRAIN, VALID
from ...errors import ChronopathError
from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Edge, Fact, Floats, Ints, Mask, Query
from ...storage import Arrays, cached_arrays
from .candidates import Candidates, Search, facts_of
from .prediction import Prediction
from .predictor import Predictor

_SEARCHING = 1  # raise it when the same model would give another list
_BEST, _OTHERS, _FILTERED = 1200, 600, 200  # candidates that are looked at from both ends
_FIRST = 100  # suggestions, whose record stands for the list
_ALIKE = 10, 50  # the fewest and most suggestions whose record stands for one that scores about as high
_UNFITTED = np.array([0, 0.5, 0.5, 0, 0])  # an intercept, and weights that take the mean of the two ends' counts
_FEW_FACTS = 10  # held-out ones; a relation with fewer is taken to lack facts at the usual rate


class Band(NamedTuple):
    """Of the trial's `suggestions` nearest in score, from `low` to `high`, how many a test fact `confirmed`."""

    low: float
    high: float
    suggestions: int
    confirmed: int


class Trial(NamedTuple):
    """Of its `first` suggestions that were no validation fact, how many a test fact `confirmed`."""

    first: int
    confirmed: int
    test_facts: int
    hidden: float  # the share of all facts that it could not see
    is_this_list: bool  # or else the list is made from all the facts


@dataclass(frozen=True)
class Suggestion:
    fact: Fact
    score: float
    band: Band
    prediction: Prediction  # of this one answer, asked from the end at which it is likelier


class Missing:
    """Keeps the trial and the whole graph's list, which are worked out when first asked for, and cached on disk."""

    def __init__(self, predictor: Predictor) -> None:
        self.predictor, self.dataset = predictor, predictor.dataset
        if self.dataset.clock:
            raise ChronopathError(
                f"Run {predictor.run.name} is on dated facts. For what is likely to come, ask for its outlook."
            )
        self._snapshot, self._final = predictor.run.checked_snapshot(None), predictor.is_final(0)
        self._search = cache(self._new_search)

    @property
    def trial(self) -> Trial:
        tests, hidden = int(np.sum(self.dataset.split == TEST)), float(np.mean(self.dataset.split != TRAIN))
        first = self._stored["confirmed"][: min(_FIRST, tests)]
        return Trial(len(first), int(first.sum()), tests, hidden, not self._final)

    def suggest(self, top: int = 20, entity: str | None = None, relation: str | None = None) -> list[Suggestion]:
        """The likeliest first. With `entity`, only facts that have it at either end."""
        about = None if entity is None else self.dataset.entities.find(entity, "entity")
        kind = None if relation is None else self.dataset.relations.find(relation, "relation")
        parts = [Candidates(self._stored["edges"], self._stored["evidence"])]
        if about is not None or kind is not None or top > _BEST // 2:
            parts.append(self._search(self._final).candidates(max(2 * top, _FILTERED), 0, about, kind))
        edges, evidence = map(np.concatenate, zip(*parts, strict=True))
        facts, rows = np.unique(facts_of(edges), axis=0, return_index=True)
        if about is not None:
            rows = rows[(facts[:, [SUBJECT, OBJECT]] == about).any(axis=1)]
        if kind is not None:
            rows = rows[edges[rows, RELATION] // 2 == kind]
        scores = _scores(self._stored["weights"], evidence)
        rows = rows[np.argsort(-scores[rows], kind="stable")[:top]]
        return [self._suggestion(Edge(*edges[row].tolist()), float(scores[row])) for row in rows]

    def _suggestion(self, edge: Edge, score: float) -> Suggestion:
        alike = np.clip(self._stored["confirmed"].sum() // 4, *_ALIKE)
        nearest = np.argsort(np.abs(np.log(self._stored["scores"] / score)), kind="stable")[:alike]
        scores, confirmed = self._stored["scores"][nearest].tolist(), int(self._stored["confirmed"][nearest].sum())
        band = Band(min(scores, default=score), max(scores, default=score), len(nearest), confirmed)
        prediction = self.predictor.predict(Query(edge.source, edge.relation, 0), 0, explain=[edge.target])
        return Suggestion(edge.fact, score, band, prediction)

    @cached_property
    def _stored(self) -> Arrays:
        states = (self.predictor.model(self._snapshot, final).state() for final in {False, self._final})
        recipe = repr((_SEARCHING, self.dataset.fingerprint(), self._final, self.predictor.run.config.settings))
        weights = (each.tobytes() for state in states for each in state.values())
        return cached_arrays("missing", [recipe.encode(), *weights], self._work_out)

    def _work_out(self) -> Arrays:
        tried = self._search(False).candidates(_BEST, _OTHERS)
        is_valid, is_test = map(partial(self._is_in, facts_of(tried.edges)), (VALID, TEST))
        weights = _fitted(tried.evidence, is_valid) if (self.dataset.split == VALID).any() else _UNFITTED
        scores = _scores(weights, tried.evidence[~is_valid])
        order = np.argsort(-scores, kind="stable")
        listed = self._search(True).candidates(_BEST) if self._final else tried
        return listed._asdict() | {"weights": weights, "scores": scores[order], "confirmed": is_test[~is_valid][order]}

    def _new_search(self, final: bool) -> Search:
        """A benchmark may hold out some relations alone, so each has its own rate."""
        facts, split, relations = self.dataset.facts, self.dataset.split, len(self.dataset.relations)
        seen, hidden = (np.bincount(facts[split == part, RELATION], minlength=relations) for part in (TRAIN, VALID))
        usual = hidden.sum() / seen.sum() or 0.1
        return Search(*self.predictor.scorer(final), (hidden + _FEW_FACTS) / (seen + _FEW_FACTS / usual))

    def _is_in(self, facts: Ints, split: int) -> Mask:
        held = set(map(tuple, self.dataset.facts[self.dataset.split == split, :TIME].tolist()))
        return np.array([tuple(fact) in held for fact in facts[:, :TIME].tolist()], dtype=np.bool_)


def _scores(weights: Floats, evidence: Floats) -> Floats:
    return np.asarray(expit(weights[0] + evidence @ weights[1:]))


def _fitted(evidence: Floats, is_valid: Mask) -> Floats:
    """A score is the odds of being a validation fact. They are 1 at most, since as many true ones are test facts."""

    def loss(weights: Floats) -> float:
        odds = _scores(weights, evidence)
        return float(np.log1p(odds).sum() - np.log(odds[is_valid] + 1e-12).sum() + np.square(weights - _UNFITTED).sum())

    return np.asarray(minimize(loss, _UNFITTED).x)
