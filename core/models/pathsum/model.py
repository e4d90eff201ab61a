"""Training, scoring and explaining with the weighed evidence."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import OBJECT, Ints, Mask, Query, as_queries, ranges
from ...graph.index import spans
from ...graph.view import View
from ...rules.mining import mine_rules
from ...rules.rule import LONGEST
from ..answers import Path, Scores
from ..links import edges_between
from ..reasoner import Epoch, Lesson, Reasoner
from ..threads import ahead, shared_out, usable_threads
from . import PathSumSettings
from .equation import probabilities, total_weight
from .evidence import Evidence, Gatherer
from .network import EvidenceNetwork, Weights, as_input
from .past import past_of
from .paths import weighed_paths
from .rule_chains import RULES_PER_HEAD, ChainRules, best_rules
from .training import SPREAD, batch_size, descend, queries_wanted

_FAINT, _REVIVAL = 5.0, 0.1  # a link's share, as minus its logarithm, and the weight of the pull up to it
_STEPS_PER_WINDOW = 300
_SCORED_TOGETHER = 256


class PathSum(Reasoner[PathSumSettings]):
    score_batch = 4096

    def __init__(self, settings: PathSumSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.network = EvidenceNetwork(settings.dimension)
        self.rule_body: Tensor = nn.Buffer(torch.zeros(0, RULES_PER_HEAD, LONGEST, dtype=torch.int64))
        self.rule_confidence: Tensor = nn.Buffer(torch.zeros(0, RULES_PER_HEAD, dtype=torch.float64))
        self.popularity = nn.Buffer(torch.zeros(0, dtype=torch.float64))  # orders the entities that are no candidate

    def grow(self, view: View) -> None:
        relations, roles = 2 * view.relations, int(view.groups.role.max()) + 1
        self.extend("popularity", view.entities, mean=1.0)
        self.extend("rule_body", relations)
        self.extend("rule_confidence", relations)
        for name in ("asked", "gates", "seen_latest"):
            self.extend(f"network.{name}", 1 + relations, SPREAD)
        for name in ("seen_in_link", "seen_first", "seen_second", "seen_third"):
            self.extend(f"network.{name}", 1 + relations, SPREAD, mean=1.0)
        for name in ("subject_role", "candidate_role"):
            self.extend(f"network.{name}", roles if self.settings.groups else 1)

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        settings, view = self.settings, lesson.view
        self.popularity[: view.entities] = self.tensor(np.sqrt(1 + np.diff(lesson.rules.view.by_source.offsets)))
        self.rule_body, self.rule_confidence = map(
            self.tensor, best_rules(mine_rules(lesson.rules), len(self.rule_body))
        )
        order = self._curriculum(lesson)
        batches = np.array_split(order, -(-len(order) // batch_size(settings, lesson, len(order))))
        gatherer = self._gatherer(view)

        def prepare(targets: Ints) -> tuple[Evidence[Tensor], Tensor, Tensor]:
            found = gatherer.gather(as_queries(view.edges[targets]), targets)
            is_answer = found.candidate == view.edges[targets, OBJECT, None]
            counts = ~_other_answers(view, targets, found.candidate)
            return as_input(found, self.device), self.tensor(is_answer), self.tensor(counts)

        prepared = ahead(prepare, batches, max(usable_threads() - 1, 1))
        losses = (self._loss(*each, revive=lesson.final) for each in prepared)
        yield from descend(self, self.network, lesson, losses, len(batches), len(order))

    def _curriculum(self, lesson: Lesson) -> Ints:
        """The targets in the order they are met, each pass with a fresh sample of old ones to replay."""
        settings, new, old = self.settings, lesson.targets, lesson.earlier_targets
        replay = settings.replay if len(old) and not lesson.final else 0
        wanted, passes = queries_wanted(settings, lesson, len(new)), []
        for start in range(0, wanted, len(new)):
            latest = new[-min(wanted - start, len(new)) :]
            replayed = lesson.random.choice(old, round(replay * len(latest)))
            passes.append(lesson.random.permutation(np.concatenate([latest, replayed])))
        return np.concatenate(passes)

    def _loss(self, evidence: Evidence[Tensor], is_answer: Tensor, counts: Tensor, revive: bool = False) -> Tensor:
        """Cross-entropy among the candidates [B, C] that count. An answer that is no candidate trains the remainder."""
        weights: Weights = self.network(evidence)
        weight = total_weight(weights, evidence) * counts
        mine = torch.where(is_answer.any(dim=1), (weight * is_answer).sum(dim=1), weights.remainder)
        log_total = (weight.sum(dim=1) + weights.remainder).log()
        loss = (log_total - mine.log()).mean()
        if revive:  # a link that has always meant nothing gets no gradient, so a rule that has just begun is missed
            place = evidence.link_place
            shortfall = (log_total.detach()[place // is_answer.shape[1]] - weights.link.log() - _FAINT).relu()
            loss = loss + _REVIVAL * (shortfall * is_answer.view(-1)[place]).sum() / len(log_total)
        return loss

    def score(self, view: View, queries: Ints) -> Scores:
        gatherer, prior = self._gatherer(view), self.popularity[: view.entities].cpu().numpy()

        def answer(part: Ints) -> tuple[Ints, Tensor, Tensor]:
            weighed = probabilities(gatherer, self.network, part)
            return weighed.evidence.candidate, weighed.probability, weighed.remainder

        parts = np.array_split(queries, -(-len(queries) // _SCORED_TOGETHER))
        candidates, *shares = zip(*shared_out(answer, parts, self.device), strict=True)
        candidate, (probability, remainder) = np.concatenate(candidates), (torch.cat(s).cpu().numpy() for s in shares)
        present = candidate >= 0
        rest = remainder / np.maximum(prior.sum() - (prior[candidate] * present).sum(axis=1), 1)
        return Scores(np.append(0, present.sum(axis=1).cumsum()), candidate[present], probability[present], rest, prior)

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        gatherer = self._gatherer(view)
        weighed = probabilities(gatherer, self.network, np.array([query]))
        return list(weighed_paths(view, gatherer.past, query, answers, weighed))

    def why_no_path(self, view: View, query: Query, entity: int) -> str:
        candidate = self._gatherer(view).gather(np.array([query])).candidate
        if entity not in candidate:
            return f"it is not among the candidates that the model weighed ({np.count_nonzero(candidate >= 0)} in all)"
        if len(edges_between(view, query, entity)):
            return "it is a candidate, but others took up all the links that the model weighs for one query"
        return "it is a candidate, but none of the links, chains and groups that the model weighed leads there"

    def _gatherer(self, view: View) -> Gatherer:
        settings = self.settings
        past = view.derived(past_of, max(view.step, settings.window / _STEPS_PER_WINDOW), settings.groups)
        rules = ChainRules(self.rule_body.cpu().numpy(), self.rule_confidence.cpu().numpy(), settings.window)
        return Gatherer(past, rules, settings.candidates, settings.chains)


def _other_answers(view: View, targets: Ints, candidate: Ints) -> Mask:
    """Which candidates [B, C] answer the query as well. Training neither rewards nor punishes them."""
    subject, relation, answer, time = view.edges[targets].T.copy()
    query, position = ranges(*spans(view.by_relation, relation, subject, time, time))
    other = view.by_relation.target[position]
    row, slot = np.nonzero((candidate[query] == other[:, None]) & (other != answer[query])[:, None])
    others = np.zeros(candidate.shape, dtype=np.bool_)
    others[query[row], slot] = True
    return others
