"""TMAPath's three experiments (section 4.4) on one task's held-out pairs, for every path finder alike."""

from typing import Any

import numpy as np
import torch

from ...evaluation.pairs import Pairs
from ...graph.facts import Ints
from ...models.finders.baselines import RandomWalker
from ...models.finders.finder import PathFinder
from ...models.finders.search import shortest_walks
from ...models.finders.searcher import Searcher
from ...models.finders.settings import RandomWalkerSettings
from ...models.finders.task import RelationTask
from ...rules.rule import NO_STEP
from ...storage import JsonObject

_WALKS, _MOST_REPEATS = 1000, 100  # a task with few pairs walks each several times, to steady the mean


class PairExam(Pairs):
    def take(self, finder: PathFinder[Any], task: RelationTask) -> JsonObject:
        """The model's figures, those of `chance`, and the `ceiling` of the success rate."""
        same_limit = RandomWalkerSettings.model_validate({"step_limit": finder.settings.step_limit})
        walker = RandomWalker(same_limit, torch.device("cpu"), seed=0)
        facts, links = np.concatenate([self.true, self.false]), np.concatenate([self.true, self.rivals])
        connected = shortest_walks(task, self.true, finder.settings.step_limit, np.random.default_rng(0)).arrived
        if isinstance(finder, Searcher):
            rounds, scores = finder.settings.reported_rounds, finder.fact_scores_by_rounds(task, facts)
            by_rounds = dict(zip(map(str, rounds), map(self.fact_map, scores), strict=True))
            figures = {"fact_map": by_rounds[str(rounds[-1])], "fact_map_by_rounds": by_rounds}
            figures |= search_figures(finder, task, self.true)
        else:
            figures = {"fact_map": self.fact_map(finder.fact_scores(task, facts))}
        return {
            **figures,
            **self.link_figures(finder.link_scores(task, links)),
            "chance": {
                **search_figures(walker, task, self.true),
                "fact_map": self.fact_map(np.zeros(len(facts))),
                **self.link_figures(np.zeros(len(links))),
            },
            "ceiling": float(connected.mean()),
        }


def search_figures(searcher: Searcher[Any], task: RelationTask, pairs: Ints, walks: int = _WALKS) -> dict[str, float]:
    """The share of pairs that one walk connects, and the share of its steps that were valid (Eq. 12)."""
    repeated = np.tile(pairs, (min(-(-walks // len(pairs)), _MOST_REPEATS), 1))
    random = np.random.default_rng([searcher.seed, task.relation])
    walked = searcher.walk(task, repeated, searcher.settings.step_limit, random)
    steps = np.count_nonzero((walked.action != NO_STEP) & (walked.action != task.actions - 1))
    return {"success_rate": float(walked.arrived.mean()), "valid_steps": float(walked.valid.sum() / max(steps, 1))}
