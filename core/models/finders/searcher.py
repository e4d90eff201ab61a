"""What all models that walk have in common: their walks become rules, and the rules score pairs."""

from abc import abstractmethod
from collections.abc import Iterator
from copy import deepcopy
from typing import TypeVar

import numpy as np
from scipy import optimize, sparse, special

from ...graph.facts import Floats, Ints, Mask
from ...rules.rule import NO_STEP
from .bodies import connects
from .finder import PathFinder, PhaseProgress
from .settings import SearcherSettings
from .task import FALSE_TAILS, RelationTask, false_pairs
from .walks import Walks

SettingsType = TypeVar("SettingsType", bound=SearcherSettings)

_WEIGHED_PAIRS = 2000  # training pairs that weigh the rules, each with its false pairs
_DOUBT = 5  # false pairs that every rule is taken to connect, so that 1 of 1 is no certainty
_PENALTY = 1.0
BASE_RATE = 1 / (1 + FALSE_TAILS)  # the support of a pair that no rule connects
NOT_FOUND = -1.0


class Searcher(PathFinder[SettingsType]):
    """Learns `bodies` [m, longest], their `weights` [reported rounds, m], and a `classifier` [m] of links."""

    @abstractmethod
    def walk(self, task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        """One walk for each of pairs [n, 2]."""

    def explore(self, task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        """The walks that look for rules, where variety counts for more than arriving."""
        return self.walk(task, pairs, steps, random)

    def learn_to_walk(self, task: RelationTask, random: np.random.Generator) -> Iterator[PhaseProgress]:
        yield from ()

    def action_values(self, task: RelationTask, states: Ints) -> tuple[str, Floats] | None:
        """For a model that judges actions: what its values are, and those [n, actions] of states [n, 2]."""
        return None

    def features(self, task: RelationTask, pairs: Ints) -> Mask | Floats:
        """What the classifier sees of pairs [n, 2]: one value for each body [n, m]."""
        return connects(task.graph, self.learned["bodies"], pairs)

    def fit(self, task: RelationTask, random: np.random.Generator) -> Iterator[PhaseProgress]:
        yield from self.learn_to_walk(task, deepcopy(random))  # so that every model's rules start from the same pairs
        yield PhaseProgress("rules", 0.0)
        self.learned["bodies"], found = self._find_bodies(task, random)
        yield PhaseProgress("rules", 0.5)
        true = random.permutation(task.pairs)[:_WEIGHED_PAIRS]
        _, false = false_pairs(true, task.pairs, task.graph.entities, random)
        features = self.features(task, np.concatenate([true, false]))
        label = np.arange(len(features)) < len(true)
        self.learned["weights"] = np.full(found.shape, NOT_FOUND)
        for weights, known in zip(self.learned["weights"], found, strict=True):
            weights[known] = confidences(features[:, known] > 0, label)
        self.learned["classifier"] = logistic_regression(features, label)
        yield PhaseProgress("rules", 1.0, {"rules": int(found[-1].sum())})

    def fact_scores(self, task: RelationTask, pairs: Ints) -> Floats:
        return self.fact_scores_by_rounds(task, pairs)[-1]

    def fact_scores_by_rounds(self, task: RelationTask, pairs: Ints) -> list[Floats]:
        """A pair's support is the weight of the surest rule that connects it."""
        pair, body = np.nonzero(connects(task.graph, self.learned["bodies"], pairs))
        scores = np.full((len(self.learned["weights"]), len(pairs)), NOT_FOUND)
        for support, weights in zip(scores, self.learned["weights"], strict=True):
            np.maximum.at(support, pair, weights[body])
        return list(np.where(scores == NOT_FOUND, BASE_RATE, scores))

    def link_scores(self, task: RelationTask, pairs: Ints) -> Floats:
        return np.asarray(sparse.csr_array(self.features(task, pairs)) @ self.learned["classifier"])

    def _find_bodies(self, task: RelationTask, random: np.random.Generator) -> tuple[Ints, Mask]:
        """Bodies [m, longest], and which [reported rounds, m] had by then joined the most training pairs."""
        settings = self.settings
        pairs = random.permutation(task.walkable)[: settings.rule_pairs]
        steps = min(settings.rule_steps, settings.step_limit)
        walks = self.explore(task, np.tile(pairs, (settings.rounds, 1)), steps, random)
        round_, pair = np.divmod(np.flatnonzero(walks.arrived), len(pairs))
        bodies, body = np.unique(walks.bodies()[walks.arrived], axis=0, return_inverse=True)
        length = np.count_nonzero(bodies != NO_STEP, axis=1)
        found = np.zeros((len(settings.reported_rounds), len(bodies)), dtype=np.bool_)
        for row, rounds in zip(found, settings.reported_rounds, strict=True):
            joined = np.unique((body * len(pairs) + pair)[round_ < rounds])
            votes = np.bincount(joined // len(pairs), minlength=len(bodies))
            best = np.lexsort((length, -votes))[: settings.rules]
            row[best] = votes[best] > 0
        kept = found.any(axis=0)
        return bodies[kept], found[:, kept]


def confidences(connected: Mask, true: Mask) -> Floats:
    """Each rule's share [m] of true pairs, among the pairs [n, m] that it connects and no surer rule does.

    Without that last condition, a vague rule would take credit for the pairs that a sure one explains.
    """
    connected = np.ascontiguousarray(connected)
    hits, tries = np.count_nonzero(connected[true], axis=0), np.count_nonzero(connected, axis=0)
    weights, unexplained = np.full(len(hits), NOT_FOUND), np.arange(len(true))
    for _ in weights:
        confidence = np.where(weights == NOT_FOUND, hits / (tries + _DOUBT), NOT_FOUND)
        surest = confidence.argmax()
        weights[surest], taken = confidence[surest], connected[unexplained, surest]
        explained, unexplained = unexplained[taken], unexplained[~taken]
        hits = hits - np.count_nonzero(connected[explained[true[explained]]], axis=0)
        tries = tries - np.count_nonzero(connected[explained], axis=0)
    return weights


def logistic_regression(features: Mask | Floats, label: Mask) -> Floats:
    """The coefficients [m] for features [n, m], with an L2 penalty. The intercept changes no rank, and is dropped."""
    table = sparse.csr_array(features).astype(np.float64)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        coefficients = parameters[1:]
        odds = table @ coefficients + parameters[0]
        error = special.expit(odds) - label
        value = (np.logaddexp(0, odds) - label * odds).sum() + _PENALTY / 2 * coefficients @ coefficients
        return value, np.append(error.sum(), table.T @ error + _PENALTY * coefficients)

    start = np.zeros(features.shape[1] + 1)
    return np.asarray(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 50}).x[1:])
