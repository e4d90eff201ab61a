"""L-TLogic: TLogic's rule application (Liu et al., AAAI 2022), with rules carried from snapshot to snapshot."""

from collections.abc import Iterator

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Floats, Ints, Query, ranges
from ...graph.index import MAX_TIME, spans
from ...graph.view import View
from ...rules.mining import mine_rules
from ...rules.rule import LONGEST, NO_STEP
from ..answers import Path, Scores
from ..links import NO_RETURN, counts_as_answer
from ..reasoner import Epoch, Lesson, Reasoner
from ..settings import ReasonerSettings

_EDGES_PER_STEP = 100
_RULES_AT_ONCE = 8
_SPREAD = 1e-3


class TLogicSettings(ReasonerSettings):
    bodies: int = Field(20, ge=1, le=1000, description="Bodies of two hops, and of three, tried for each head")
    min_confidence: float = Field(0.01, ge=0, le=1, description="Weaker rules are dropped")
    enough: int = Field(20, ge=1, description="No further rule is applied once a query has this many candidates")
    balance: float = Field(0.5, ge=0, le=1, description="The weight of confidence, against recency")
    decay: float = Field(0.1, ge=0, description="How fast recency falls with each time step")


class TLogic(Reasoner[TLogicSettings]):
    """Rules are stored by head, the most confident first."""

    def __init__(self, settings: TLogicSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.rules: Tensor = nn.Buffer(torch.zeros(0, 1 + LONGEST, dtype=torch.int64))  # head, then body
        self.confidence: Tensor = nn.Buffer(torch.zeros(0, dtype=torch.float64))
        self.popularity = nn.Buffer(torch.zeros(0, dtype=torch.float64))  # orders the entities that no rule reaches

    def grow(self, view: View) -> None:
        self.extend("popularity", view.entities, mean=1.0)

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        self.popularity[: lesson.view.entities] = self.tensor(1.0 + np.diff(lesson.rules.view.by_source.offsets))
        mined = mine_rules(lesson.rules, self.settings.bodies)
        bodies = np.pad(mined.body, [(0, 0), (0, LONGEST - mined.body.shape[1])], constant_values=NO_STEP)
        rules = np.concatenate([np.column_stack([mined.head, bodies]), self.rules.cpu().numpy()])
        rules, newest = np.unique(rules, axis=0, return_index=True)
        confidence = np.concatenate([mined.confidence, self.confidence.cpu().numpy()])[newest]
        order = np.lexsort((-confidence, rules[:, 0]))
        order = order[confidence[order] >= self.settings.min_confidence]
        self.rules, self.confidence = self.tensor(rules[order]), self.tensor(confidence[order])
        yield Epoch(1.0, {"rules": len(order)})

    def score(self, view: View, queries: Ints) -> Scores:
        query, entity, weight, _ = self._fire(view, queries)
        popularity = self.popularity[: view.entities].cpu().numpy()
        return Scores.from_weights(query, entity, weight, np.full(len(queries), _SPREAD), popularity)

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        _, entity, weight, chains = self._fire(view, np.array([query]))
        share = weight / (weight.sum() + _SPREAD)
        return [
            Path(int(entity[row]), float(share[row]), "chain", tuple(view.edge(e) for e in chains[row] if e != NO_STEP))
            for row in np.flatnonzero(np.isin(entity, answers))
        ]

    def why_no_path(self, view: View, query: Query, entity: int) -> str:
        if entity == query.subject:
            return NO_RETURN
        if not (self.rules[:, 0] == query.relation).any():
            return "the model has no rule for this relation"
        return "none of the rules that the model applied leads there"

    def _fire(self, view: View, queries: Ints) -> tuple[Ints, Ints, Floats, Ints]:
        """Each rule's best chain to each candidate, as (query, entity, weight, edges [n, 3]).

        The weight is -log(1 - score), so adding weights ranks as TLogic's noisy-or does.
        """
        settings, rules, confidence = self.settings, self.rules.cpu().numpy(), self.confidence.cpu().numpy()
        next_rule, last_rule = (np.searchsorted(rules[:, 0], queries[:, RELATION], side) for side in ("left", "right"))
        found, candidates, size = [], np.empty(0, dtype=np.int64), _RULES_AT_ONCE
        while True:
            stop = np.minimum(next_rule + size, last_rule)
            query, rule = ranges(next_rule, stop)
            row, entity, oldest, chains = _ground(view, queries[query], rules[rule, 1:])
            query, rule = query[row], rule[row]
            recency = np.exp(-settings.decay * (queries[query, -1] - oldest) / view.step)
            score = settings.balance * confidence[rule] + (1 - settings.balance) * recency
            found.append((query, entity, -np.log1p(-np.minimum(score, 1 - 1e-9)), chains))
            candidates = np.union1d(candidates, query * view.entities + entity)
            satisfied = np.bincount(candidates // view.entities, minlength=len(queries)) >= settings.enough
            next_rule, size = np.where(satisfied, last_rule, stop), size + size // 2
            if (next_rule == last_rule).all():
                query, entity, weight, chains = map(np.concatenate, zip(*found, strict=True))
                kept = counts_as_answer(view, queries, query, entity)
                return query[kept], entity[kept], weight[kept], chains[kept]


def _ground(view: View, queries: Ints, bodies: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Follow bodies [n, 3] back in time from queries [n, 3].

    Returns (row, entity, oldest time, edges) of the most recent chain to each entity. Only the latest arrival
    at an entity is followed further, because it can go wherever an earlier one can.
    """
    row, entity, time = np.arange(len(queries)), queries[:, SUBJECT].copy(), view.horizon(queries[:, -1].copy())
    chains, finished = np.full((len(queries), LONGEST), NO_STEP), []
    for hop in range(LONGEST):
        going = (bodies[row, hop] != NO_STEP) & (bodies[row, hop] < 2 * view.relations)
        row, entity, time, chains = row[going], entity[going], time[going], chains[going]
        first, stop = spans(view.by_relation, bodies[row, hop], entity, np.full(len(row), -MAX_TIME), time)
        parent, position = ranges(np.maximum(first, stop - _EDGES_PER_STEP), stop)
        edge = view.by_relation.edge[position]
        order = np.argsort(-edge, kind="stable")  # edges are numbered in time order
        _, latest = np.unique((row[parent] * view.entities + view.edges[edge, OBJECT])[order], return_index=True)
        parent, edge = parent[order[latest]], edge[order[latest]]
        row, entity, time, chains = row[parent], view.edges[edge, OBJECT], view.edges[edge, TIME], chains[parent]
        chains[:, hop] = edge
        done = (bodies[row, hop + 1 :] == NO_STEP).all(axis=1)
        finished.append((row[done], entity[done], time[done], chains[done]))
    row, entity, time, chains = map(np.concatenate, zip(*finished, strict=True))
    return row, entity, time, chains
