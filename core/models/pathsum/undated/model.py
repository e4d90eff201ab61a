"""Training, scoring and explaining on a graph without dates."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ....graph.facts import RELATION, Floats, Ints, Query, Singles, ranges
from ....graph.view import View
from ....rules.rule import NO_STEP
from ...answers import Path, Scores
from ...reasoner import Epoch, Lesson, Reasoner
from ...threads import ahead, shared_out, usable_threads
from ..training import SPREAD, batch_size, descend, queries_wanted
from . import UndatedPathSumSettings
from .evidence import Evidence, Found, Gatherer
from .folds import FOLDS, Questions, likeness, rounds
from .graph import graph_of, whole_graph
from .mining import LONGEST
from .network import TOKENS, EvidenceNetwork, Weights
from .paths import targets, weighed_paths
from .rules import learn_rules
from .sources import Rules

_SCORED_TOGETHER = 64
_MOST_WEIGHT = 4  # of a query, however many answers it has
_UNMET = 0.3  # the share of the remainder that goes to entities that no evidence leads to


class _Batch(NamedTuple):
    gatherer: Gatherer
    questions: Questions
    chosen: Ints
    formula: Singles


class UndatedPathSum(Reasoner[UndatedPathSumSettings]):
    score_batch = 512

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
        facts, fold = view.facts, random.integers(FOLDS, size=len(view.facts))
        weight = likeness(facts, lesson.expected) if settings.match_validation else np.ones(len(facts))
        body, records = learn_rules(view, weight, fold, settings, random)
        self.rule_body, self.rule_record = self.tensor(body), self.tensor(records.sum(axis=0))

        plan = [
            (each, hidden, Questions.of(facts[hidden]))
            for each, hidden in rounds(fold, self._times(lesson, weight), random)
        ]
        total = sum(len(questions.queries) for *_, questions in plan)
        size = batch_size(settings, lesson, total)

        def batches() -> Iterator[_Batch]:
            for each, hidden, questions in plan:
                graph = graph_of(np.delete(facts, hidden, axis=0), view)
                others = Rules(body, np.delete(records, each, axis=0).sum(axis=0))
                gatherer = Gatherer(graph, others, settings)
                order = random.permutation(len(questions.queries))
                for chosen in np.array_split(order, -(-len(order) // size)):
                    yield _Batch(gatherer, questions, chosen, self._formula(questions.queries[chosen]))

        steps = sum(-(-len(questions.queries) // size) for *_, questions in plan)
        losses = (self._loss(*each) for each in ahead(self._prepare, batches(), usable_threads()))
        yield from descend(self, self.network, lesson, losses, steps, total)

    def _times(self, lesson: Lesson, weight: Floats) -> Floats:
        """How often to ask about each fact."""
        new, old = (
            np.bincount(each // 2, minlength=len(weight)) / 2 for each in (lesson.targets, lesson.earlier_targets)
        )
        new = new * weight if new @ weight else new
        wanted = queries_wanted(self.settings, lesson, 2 * np.count_nonzero(new)) / 2
        replayed = 0 if lesson.final else self.settings.replay * wanted
        return np.asarray(new * wanted / new.sum() + np.minimum(old * weight * replayed / max(old @ weight, 1), 1))

    def _prepare(self, batch: _Batch) -> tuple[Evidence[Tensor], Tensor]:
        """The evidence, and how much each candidate [B, C + 1] is an answer. The last place is for all the others."""
        questions, chosen = batch.questions, batch.chosen
        starts, stops = questions.offsets[chosen], questions.offsets[chosen + 1]
        found = batch.gatherer.gather(questions.queries[chosen], batch.formula, probe=questions.answers[starts])
        query, position = ranges(starts, stops)
        matches = found.candidate[query] == questions.answers[position, None]
        matches = np.column_stack([matches, ~matches.any(axis=1)])
        counts = np.add.reduceat(matches, np.searchsorted(query, np.arange(len(chosen))), dtype=np.float32)
        return self._as_input(found), self.tensor(counts * np.minimum(_MOST_WEIGHT / counts.sum(axis=1)[:, None], 1))

    def _loss(self, evidence: Evidence[Tensor], answers: Tensor) -> Tensor:
        """Cross-entropy among the candidates, and the shortlist's among all entities met, estimated by its trials."""
        weights: Weights = self.network(evidence)
        weight = torch.column_stack([weights.background + weights.kinds.sum(dim=2), weights.remainder]) + 1e-20
        loss = -(answers * (weight / weight.sum(dim=1, keepdim=True)).log()).sum() / answers.sum()
        met = evidence.trial_score[:, 0].isfinite()
        scores = (evidence.trial @ self.network.formulas(evidence.relation)[:, :, None])[:, :, 0]
        change = scores - evidence.trial_score.nan_to_num(posinf=0)
        return loss + ((change[:, 1:].logsumexp(dim=1) - change[:, 0] - np.log(16)) * met).mean()

    def score(self, view: View, queries: Ints) -> Scores:
        gatherer = self._gatherer(view)
        graph = gatherer.graph
        prior = np.sqrt(1.0 + np.diff(graph.start[graph.first_fan]))

        def answer(part: Ints) -> tuple[Ints, Ints, Floats, Floats]:
            found, weights = self._weigh(gatherer, part)
            own = (weights.background + weights.kinds.sum(dim=2)).cpu().numpy()
            remainder, odds = weights.remainder.cpu().numpy(), np.exp(found.other_score, dtype=np.float64)
            query, slot = np.nonzero(found.candidate >= 0)
            known = [targets(graph, subject, relation) for subject, relation, _ in part.tolist()]
            known_query = np.arange(len(part)).repeat(list(map(len, known)))
            owner = np.concatenate([query, found.other_query, known_query])
            entity = np.concatenate([found.candidate[query, slot], found.other_entity, *known])
            unmet = np.maximum(prior.sum() - np.bincount(owner, prior[entity], len(part)), 0).round(6)
            met = np.bincount(found.other_query, odds, len(part))
            to_unmet = np.where(met > 0, _UNMET, 1) * (unmet > 0) * remainder
            to_met = (met > 0) * (remainder - to_unmet)
            z = np.maximum(own.sum(axis=1) + to_met + to_unmet, 1e-300)
            weight = [own[query, slot], odds * (to_met / np.maximum(met, 1e-300))[found.other_query], 0.0 * known_query]
            order = np.argsort(owner, kind="stable")
            probability = (np.concatenate(weight) / z[owner])[order]
            return (
                np.bincount(owner, minlength=len(part)),
                entity[order],
                probability,
                to_unmet / z / np.maximum(unmet, 1),
            )

        parts = np.array_split(queries, -(-len(queries) // _SCORED_TOGETHER))
        sizes, *rest = map(np.concatenate, zip(*shared_out(answer, parts, self.device), strict=True))
        return Scores(np.append(0, sizes.cumsum()), *rest, prior)

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        gatherer = self._gatherer(view)
        found, weights = self._weigh(gatherer, np.array([query]))
        kinds, best = weights.kinds[0].cpu().numpy(), found.candidate[0, 0]
        if best < 0:
            return []
        per_weight = self.score(view, np.array([query])).dense(0)[best] / (
            float(weights.background[0, 0]) + kinds[0].sum()
        )
        claim = (weights.strength.T * weights.trust[self.tensor(found.item_source)]).sum(dim=1).cpu().numpy()
        return list(weighed_paths(gatherer, query, answers, found, kinds * per_weight, claim))

    def why_no_path(self, view: View, query: Query, entity: int) -> str:
        gatherer = self._gatherer(view)
        found = gatherer.gather(np.array([query]), self._formula(np.array([query])))
        if entity in targets(gatherer.graph, query.subject, query.relation):
            return "the graph holds this fact already, so it is no candidate"
        if entity in found.other_entity:
            return f"what points to it was too weak for the {found.candidate.shape[1]} candidates that the model weighs"
        if entity in found.candidate:
            return "it is a candidate, but none of the chains and look-alikes that the model followed leads there"
        return "none of the chains and look-alikes that the model followed leads there"

    def _weigh(self, gatherer: Gatherer, queries: Ints) -> tuple[Found, Weights]:
        found = gatherer.gather(queries, self._formula(queries))
        return found, Weights(*(part.double() for part in self.network(self._as_input(found))))

    def _as_input(self, found: Found) -> Evidence[Tensor]:
        return Evidence(*map(self.tensor, found))

    def _formula(self, queries: Ints) -> Singles:
        return self.network.formulas(self.tensor(queries[:, RELATION])).detach().cpu().numpy()

    def _gatherer(self, view: View) -> Gatherer:
        body = self.rule_body.cpu().numpy()
        later = (body >= 2 * view.relations).any(axis=2, keepdims=True)  # such a rule cannot fire in an earlier view
        known = Rules(np.where(later, NO_STEP, body) if later.any() else body, self.rule_record.cpu().numpy())
        return Gatherer(whole_graph(view), known, self.settings)
