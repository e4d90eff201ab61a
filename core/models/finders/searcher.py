"""What all models that walk have in common: their walks become rules, and the rules score pairs."""

from abc import abstractmethod
from collections.abc import Iterator
from copy import deepcopy
from typing import ClassVar, NamedTuple, TypeVar

import numpy as np
from scipy import sparse, special

from ...graph.facts import Floats, Ints, Mask
from ...graph.view import View
from ...rules.rule import NO_STEP
from .bodies import connects
from .environment import environment_of
from .finder import PathFinder, PhaseProgress
from .judge import Judge, learn_judges, set_aside
from .settings import SearcherSettings
from .task import RelationTask, among, false_pairs
from .walks import Walks
from .weighing import BASE_RATE, NOT_FOUND, confidences, logistic_regression

SettingsType = TypeVar("SettingsType", bound=SearcherSettings)

_WEIGHED_PAIRS, _JUDGED_PAIRS = 2000, 500  # true pairs that weigh the rules, and the judge's features
_NEARBY, _NEARBY_STEPS = 1 / 3, 3  # the share of the judge's false tails that lie near the head, and how near
_BASE_ODDS = special.logit(BASE_RATE)


class Scores(NamedTuple):
    """Of n pairs. The last two are None for a checkpoint that has no judge."""

    paths: Floats  # [reported rounds, n]
    tail: Floats | None  # [n]
    both: Floats | None  # [reported rounds, n]


class Searcher(PathFinder[SettingsType]):
    """Learns `bodies` [m, longest] and, for each reported round, their `weights` and a `classifier` [rounds, m].

    The `judge` [1 + rounds, 9] weighs these with the tail's features. Its first row has no rules to go by.
    """

    judges: ClassVar[bool] = False  # whether its own score includes the judgement of the tail

    @abstractmethod
    def walk(self, task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        """One walk for each of pairs [n, 2]."""

    def explore(self, task: RelationTask, pairs: Ints, steps: int, random: np.random.Generator) -> Walks:
        """The walks that look for rules, where variety counts for more than arriving."""
        return self.walk(task, pairs, steps, random)

    def learn_to_walk(self, task: RelationTask, random: np.random.Generator) -> Iterator[PhaseProgress]:
        yield from ()

    def action_values(self, task: RelationTask, states: Ints) -> tuple[str, Floats] | None:
        """For a model that judges actions: what its values are, and those [n, actions] of one walk's states [n, 2]."""
        return None

    def features(self, task: RelationTask, pairs: Ints) -> Mask | Floats:
        """What the classifier sees of pairs [n, 2]: one value for each body [n, m]."""
        return connects(task.graph, self.learned["bodies"], pairs)

    def prepare(self, training: View) -> Iterator[PhaseProgress]:
        self.shared |= yield from learn_judges(training, self.settings, self.seed)

    def fit(self, task: RelationTask, random: np.random.Generator) -> Iterator[PhaseProgress]:
        yield from self.learn_to_walk(task, deepcopy(random))  # so that every model's rules start from the same pairs
        yield PhaseProgress("rules", 0.0)
        aside = set_aside(task.pairs[:, 0], task.relation, task.pairs[:, 1])
        aside &= not aside.all()
        seen = random.permutation(task.pairs[~aside])
        self.learned["bodies"], found = self._find_bodies(task, seen, random)
        yield PhaseProgress("rules", 0.5)
        self._weigh_rules(task, seen[:_WEIGHED_PAIRS], found, random)
        if "judge.entity" in self.shared:  # a run of format 2 that is resumed has none
            rehearsal = Judge(task, seen, self.shared, "rehearsal")
            self._weigh_judge(task, rehearsal, random.permutation(task.pairs[aside])[:_JUDGED_PAIRS], random)
        yield PhaseProgress("rules", 1.0, {"rules": int(found[-1].sum())})

    def scores(self, task: RelationTask, pairs: Ints) -> Scores:
        """Of pairs [n, 2]. By the paths alone, it is the weight of the surest rule that connects the pair."""
        surest, together = self._by_rules(task, pairs)
        if "judge" not in self.learned:
            return Scores(surest, None, None)
        tail = Judge(task, task.pairs, self.shared).features(pairs)
        evidence = zip(_evidence(surest, together, tail), self.learned["judge"], strict=True)
        judged = special.expit([offset + each[0] + features @ each[1:] for (features, offset), each in evidence])
        return Scores(surest, judged[0], judged[1:])

    def own(self, scores: Scores) -> Floats:
        """The scores [reported rounds, n] that the model's paper gives."""
        return scores.both if self.judges and scores.both is not None else scores.paths

    def fact_scores(self, task: RelationTask, pairs: Ints) -> Floats:
        return np.asarray(self.own(self.scores(task, pairs))[-1])

    def link_scores(self, task: RelationTask, pairs: Ints) -> Floats:
        return np.asarray(self._by_rules(task, pairs)[1][-1])

    def _by_rules(self, task: RelationTask, pairs: Ints) -> tuple[Floats, Floats]:
        """The weight of the surest connecting rule, and the classifier's sum over them all. Both [rounds, n]."""
        features = sparse.coo_array(self.features(task, pairs))
        surest = np.full((len(self.learned["weights"]), len(pairs)), NOT_FOUND)
        for row, weights in zip(surest, self.learned["weights"], strict=True):
            np.maximum.at(row, features.row, weights[features.col])
        together = features.tocsr() @ np.atleast_2d(self.learned["classifier"]).T
        return np.where(surest == NOT_FOUND, BASE_RATE, surest), together.T

    def _weigh_rules(self, task: RelationTask, true: Ints, found: Mask, random: np.random.Generator) -> None:
        _, false = false_pairs(true, task.pairs, task.graph.entities, random)
        features = self.features(task, np.concatenate([true, false]))
        label = np.arange(len(features)) < len(true)
        weights, classifier = np.full(found.shape, NOT_FOUND), np.zeros(found.shape)
        for row, known in enumerate(found):
            weights[row, known] = confidences(features[:, known] > 0, label)
            classifier[row, known] = logistic_regression(features[:, known], label, _BASE_ODDS)[1:]
        self.learned |= {"weights": weights, "classifier": classifier}

    def _weigh_judge(self, task: RelationTask, rehearsal: Judge, true: Ints, random: np.random.Generator) -> None:
        """With false tails of the relation's range alone, it would learn nothing of types, nor to doubt a mere path."""
        _, false = false_pairs(true, task.pairs, task.graph.entities, random)
        walks = environment_of(task, self.device, False).walk(None, false, _NEARBY_STEPS, random)
        nearby = np.column_stack([false[:, 0], random.permuted(walks.entity[:, 1:], axis=1)[:, 0]])
        usable = (nearby[:, 0] != nearby[:, 1]) & ~among(nearby, task.pairs)
        pairs = np.concatenate(
            [true, np.where((usable & (random.random(len(false)) < _NEARBY))[:, None], nearby, false)]
        )
        label = np.arange(len(pairs)) < len(true)
        evidence = _evidence(*self._by_rules(task, pairs), rehearsal.features(pairs))
        self.learned["judge"] = np.array([logistic_regression(each, label, offset) for each, offset in evidence])

    def _find_bodies(self, task: RelationTask, seen: Ints, random: np.random.Generator) -> tuple[Ints, Mask]:
        """Bodies [m, longest], and which [reported rounds, m] had by then joined the most training pairs."""
        settings = self.settings
        pairs = task.walkable_of(seen)[: settings.rule_pairs]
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


def _evidence(surest: Floats, together: Floats, tail: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Features [n, 8] and the log-odds [n] that they correct: with no rules, then with those of each round.

    The log-odds are the surest rule's, so with few pairs to learn from, the score stays close to its weight.
    """
    for weight, total in [(np.full(len(tail), BASE_RATE), np.zeros(len(tail))), *zip(surest, together, strict=True)]:
        odds = special.logit(weight.clip(0.01, 0.99))
        yield np.column_stack([odds - _BASE_ODDS, total, tail]), odds
