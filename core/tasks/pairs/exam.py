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
_TRAINING_WALKS = 500  # DeepPath measures success on that many training pairs


class PairExam(Pairs):
    def take(self, finder: PathFinder[Any], task: RelationTask) -> JsonObject:
        """The model's figures, those of `chance`, and the `ceiling` of the success rate."""
        same_limit = RandomWalkerSettings.model_validate({"step_limit": finder.settings.step_limit})
        walker = RandomWalker(same_limit, torch.device("cpu"), seed=0)
        facts, links = np.concatenate([self.true, self.false]), np.concatenate([self.true, self.rivals])
        connected = shortest_walks(task, self.true, finder.settings.step_limit, np.random.default_rng(0)).arrived
        if isinstance(finder, Searcher):
            figures = self._fact_figures(finder, task, facts) | search_figures(finder, task, self.true)
            taught = np.random.default_rng(0).permutation(task.pairs)[:_TRAINING_WALKS]
            figures["training_success"] = search_figures(finder, task, taught, _TRAINING_WALKS)["success_rate"]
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

    def _fact_figures(self, searcher: Searcher[Any], task: RelationTask, facts: Ints) -> JsonObject:
        """By the model's own score; then by its paths alone, by the judgement of the tail alone, and by both."""
        scores, rounds = searcher.scores(task, facts), searcher.settings.reported_rounds
        figures: JsonObject = {} if scores.tail is None else {"fact_map_tail": self.fact_map(scores.tail)}
        kinds = {"fact_map": searcher.own(scores), "fact_map_paths": scores.paths, "fact_map_both": scores.both}
        for key, rows in kinds.items():
            if rows is not None:
                maps = list(map(self.fact_map, rows))
                figures |= {key: maps[-1], f"{key}_by_rounds": dict(zip(map(str, rounds), maps, strict=True))}
        return figures


def search_figures(searcher: Searcher[Any], task: RelationTask, pairs: Ints, walks: int = _WALKS) -> dict[str, float]:
    """The share of pairs that one walk connects, and the share of its steps that were valid (Eq. 12)."""
    repeated = np.tile(pairs, (min(-(-walks // len(pairs)), _MOST_REPEATS), 1))
    random = np.random.default_rng([searcher.seed, task.relation])
    walked = searcher.walk(task, repeated, searcher.settings.step_limit, random)
    steps = np.count_nonzero((walked.action != NO_STEP) & (walked.action != task.actions - 1))
    return {"success_rate": float(walked.arrived.mean()), "valid_steps": float(walked.valid.sum() / max(steps, 1))}
