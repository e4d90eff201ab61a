"""Training, scoring and explaining on a graph without dates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ....graph.facts import RELATION, Ints, Query, Singles, ranges
from ....graph.view import View
from ....rules.rule import NO_STEP
from ...answers import Path, Scores
from ...reasoner import Epoch, Lesson, Reasoner
from ...threads import ahead, shared_out, usable_threads
from ..training import SPREAD, batch_size, descend
from . import UndatedPathSumSettings
from .equation import Weighed, probabilities
from .evidence import TRIALS, Evidence, Gatherer
from .folds import FOLDS, Questions, likeness, rounds
from .graph import graph_of, targets, whole_graph
from .mining import LONGEST
from .network import TOKENS, EvidenceNetwork, Weights
from .paths import weighed_paths
from .rules import learn_rules
from .sources import Rules

_SCORED_TOGETHER = 128
_MOST_WEIGHT = 4  # of a query in training, however many answers it has


class _Batch(NamedTuple):
    gatherer: Gatherer
    questions: Questions
    chosen: Ints
    coefficients: Singles


class UndatedPathSum(Reasoner[UndatedPathSumSettings]):
    score_batch = 1024

    def __init__(self, settings: UndatedPathSumSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.network = EvidenceNetwork(settings.dimension)
        self.rule_body: Tensor = nn.Buffer(torch.zeros(0, settings.rules + LONGEST, LONGEST, dtype=torch.int64))
        self.rule_record: Tensor = nn.Buffer(torch.zeros(0, settings.rules + LONGEST, 2))

    def grow(self, view: View) -> None:
        relations = 2 * view.relations
        self.extend("rule_body", relations, mean=NO_STEP)
        self.extend("rule_record", relations)
        self.extend("network.own_formula", relations)
        self.extend("network.seen", (relations + 2) * TOKENS, SPREAD)
        for name in ("asked", "gates", "had"):
            self.extend(f"network.{name}", relations, SPREAD)

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        settings, view, random = self.settings, lesson.view, lesson.random
        fold = random.integers(FOLDS, size=len(view.facts))
        weight = likeness(view.facts, lesson.expected) if settings.match_validation else np.ones(len(fold))
        body, records = learn_rules(view, weight, fold, settings, random)
        self.rule_body, self.rule_record = self.tensor(body), self.tensor(records.sum(axis=0))
        plan = list(rounds(lesson, settings, weight, fold))
        sizes = np.array([len(each.questions.queries) for each in plan], dtype=np.int64)
        steps = -(-sizes // batch_size(settings, lesson, sizes.sum()))

        def batches() -> Iterator[_Batch]:
            for (each, hidden, questions), parts in zip(plan, steps, strict=True):
                rules = Rules(body, np.delete(records, each, axis=0).sum(axis=0))  # without these queries' own hits
                gatherer = Gatherer(graph_of(np.delete(view.facts, hidden, axis=0), view), rules, settings)
                for chosen in np.array_split(random.permutation(len(questions.queries)), parts):
                    coefficients = self.network.coefficients(questions.queries[chosen, RELATION])
                    yield _Batch(gatherer, questions, chosen, coefficients)

        losses = (self._loss(*each) for each in ahead(self._prepare, batches(), usable_threads()))
        yield from descend(self, self.network, lesson, losses, int(steps.sum()), int(sizes.sum()))

    def _prepare(self, batch: _Batch) -> tuple[Evidence[Tensor], Tensor]:
        """The evidence, and how much each candidate [B, C + 1] is an answer. The last place is for all the others."""
        gatherer, (queries, offsets, answers), chosen, coefficients = batch
        found = gatherer.gather(queries[chosen], coefficients, probe=answers[offsets[chosen]])
        query, position = ranges(offsets[chosen], offsets[chosen + 1])
        matches = found.candidate[query] == answers[position, None]
        matches = np.column_stack([matches, ~matches.any(axis=1)])
        counts = np.add.reduceat(matches, np.searchsorted(query, np.arange(len(chosen))), dtype=np.float32)
        counts *= np.minimum(_MOST_WEIGHT / counts.sum(axis=1, keepdims=True), 1)
        return Evidence(*map(self.tensor, found)), self.tensor(counts)

    def _loss(self, evidence: Evidence[Tensor], answers: Tensor) -> Tensor:
        """Cross-entropy among the candidates, and the shortlist's among all entities met, estimated by its trials."""
        weights: Weights = self.network(evidence)
        weight = torch.column_stack([weights.total, weights.remainder]) + 1e-20
        loss = -(answers * (weight / weight.sum(dim=1, keepdim=True)).log()).sum() / answers.sum()
        scores = (evidence.trial @ self.network.formulas(evidence.relation)[:, :, None])[:, :, 0]
        change, was_met = scores - evidence.trial_score.nan_to_num(posinf=0), evidence.trial_score[:, 0].isfinite()
        shortlist_loss: Tensor = (change[:, 1:].logsumexp(dim=1) - np.log(TRIALS) - change[:, 0]) * was_met
        return loss + shortlist_loss.mean()

    def score(self, view: View, queries: Ints) -> Scores:
        gatherer, parts = self._gatherer(view), np.array_split(queries, -(-len(queries) // _SCORED_TOGETHER))
        scored = shared_out(lambda part: self._weigh(gatherer, part).scores, parts, self.device)
        offsets, *columns, prior = zip(*scored, strict=True)
        listed = np.concatenate([[0], *map(np.diff, offsets)])
        entity, probability, rest = map(np.concatenate, columns)
        return Scores(listed.cumsum(), entity, probability, rest, prior[0])

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        gatherer = self._gatherer(view)
        return list(weighed_paths(gatherer, query, answers, self._weigh(gatherer, np.array([query]))))

    def why_no_path(self, view: View, query: Query, entity: int) -> str:
        if entity in targets(whole_graph(view), query.subject, query.relation):
            return "the graph holds this fact already, so it is no candidate"
        queries = np.array([query])
        found = self._gatherer(view).gather(queries, self.network.coefficients(queries[:, RELATION]))
        if entity in found.other_entity:
            return f"it is not among the {found.candidate.shape[1]} likeliest candidates, whose evidence is weighed"
        return "the model followed no chain or look-alike to it"

    def _weigh(self, gatherer: Gatherer, queries: Ints) -> Weighed:
        degree = np.diff(gatherer.graph.start[gatherer.graph.first_fan])
        return probabilities(gatherer, self.network, queries, prior=np.sqrt(1.0 + degree))

    def _gatherer(self, view: View) -> Gatherer:
        body = self.rule_body.cpu().numpy()
        if len(body) > 2 * view.relations:  # an earlier snapshot, which lacks some relations
            body = np.where((body >= 2 * view.relations).any(axis=2, keepdims=True), NO_STEP, body)
        return Gatherer(whole_graph(view), Rules(body, self.rule_record.cpu().numpy()), self.settings)
