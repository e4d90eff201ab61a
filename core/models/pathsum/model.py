"""Training, scoring and explaining with the weighed evidence."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from ...graph.facts import OBJECT, RELATION, SUBJECT, Ints, Mask, Query, as_queries, ranges
from ...graph.index import spans
from ...graph.view import View
from ...rules.mining import mine_rules
from ..answers import Path, Scores
from ..reasoner import Epoch, Lesson, Reasoner
from . import PathSumSettings
from .evidence import Evidence, gather
from .history import History, history_of
from .network import Network, Weights
from .paths import weighed_paths
from .ruled import LONGEST, RULES_PER_HEAD, Guides, best_rules
from .shortlist import Tallies, new_tallies

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_EPOCHS = 20
_LATER_SHARE = 1 / 8  # of max_queries: adjusting a small network takes less than teaching it
_UPDATES, _MIN_BATCH = 300, 96  # few queries make smaller batches, towards this many updates
_SPREAD = 0.1  # of a new relation's vectors
_QUERIES_PER_REPORT, _MOST_REPORTS = 15_000, 10
_STEPS_PER_WINDOW = 300


class PathSum(Reasoner[PathSumSettings]):
    score_batch = 256

    def __init__(self, settings: PathSumSettings, device: torch.device, seed: int) -> None:
        super().__init__(settings, device, seed)
        self.network = Network(settings.dimension)
        self.rule_body: Tensor = nn.Buffer(torch.zeros(0, RULES_PER_HEAD, LONGEST, dtype=torch.int64))
        self.rule_confidence: Tensor = nn.Buffer(torch.zeros(0, RULES_PER_HEAD, dtype=torch.float64))
        self.popularity = nn.Buffer(torch.zeros(0, dtype=torch.float64))  # orders the entities that are no candidate

    def grow(self, view: View) -> None:
        relations, roles = 2 * view.relations, int(view.groups.role.max()) + 1
        self.extend("popularity", view.entities, mean=1.0)
        self.extend("rule_body", relations)
        self.extend("rule_confidence", relations)
        for name in ("asked", "gates", "seen_latest"):
            self.extend(f"network.{name}", 1 + relations, _SPREAD)
        for name in ("seen_in_link", "seen_first", "seen_second", "seen_third"):
            self.extend(f"network.{name}", 1 + relations, _SPREAD, mean=1.0)
        for name in ("subject_role", "candidate_role"):
            self.extend(f"network.{name}", roles if self.settings.groups else 1)

    def fit(self, lesson: Lesson) -> Iterator[Epoch]:
        """On one torch thread: these tensors are too small to share out, and idle threads would spin."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield from self._fit(lesson)
        finally:
            torch.set_num_threads(threads)

    def _fit(self, lesson: Lesson) -> Iterator[Epoch]:
        settings, view = self.settings, lesson.view
        self.popularity[: view.entities] = self.tensor(np.sqrt(1 + np.diff(lesson.rules.view.by_source.offsets)))
        self.rule_body, self.rule_confidence = map(
            self.tensor, best_rules(mine_rules(lesson.rules), len(self.rule_body))
        )
        order = self._curriculum(lesson)
        size = min(settings.batch, max(len(order) // _UPDATES, _MIN_BATCH))
        batches = np.array_split(order, -(-len(order) // size))
        rate = settings.learning_rate * (settings.later_rate if len(lesson.earlier_targets) else 1)
        # A table's rows are seldom met, so they take longer steps, and decay towards saying nothing.
        tables = {"params": self.network.parameters(recurse=False), "weight_decay": settings.weight_decay, "pace": 2}
        layers = {"params": [weight for layer in self.network.children() for weight in layer.parameters()], "pace": 1}
        optimiser = torch.optim.AdamW([tables, layers], rate, betas=(0.9, 0.99), fused=True)
        reports = min(int(np.clip(len(order) // _QUERIES_PER_REPORT, 2, _MOST_REPORTS)), len(batches))
        report_after = set(np.linspace(0, len(batches), reports + 1).round().astype(int).tolist())
        tallies, losses = new_tallies(view.entities, settings.candidates), []

        def prepare(targets: Ints) -> tuple[Evidence[np.ndarray], Mask]:
            evidence = self._gather(view, as_queries(view.edges[targets]), targets, tallies)
            return evidence, _other_answers(view, targets, evidence.candidate)

        self._history(view)  # before two threads could both build it
        for step, (targets, (found, others)) in enumerate(zip(batches, _ahead(prepare, batches), strict=True), 1):
            done = step / len(batches)
            for group in optimiser.param_groups:
                group["lr"] = rate * group["pace"] * min(10 * done, (1 - done) / 0.9 + 0.01)
            loss = self._loss(view, view.edges[targets], found, others)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.detach())
            lesson.on_progress(done)
            if step in report_after:
                self.check_finite(mean_loss := float(torch.stack(losses).mean()))
                losses.clear()
                yield Epoch(done, {"loss": mean_loss})

    def _curriculum(self, lesson: Lesson) -> Ints:
        """The targets in the order they are met, each pass with a fresh sample of old ones to replay."""
        settings, new, old = self.settings, lesson.targets, lesson.earlier_targets
        wanted = settings.epochs * len(new)
        if len(old):
            wanted = min(wanted, settings.max_queries * _LATER_SHARE)
        else:
            wanted = max(wanted, min(settings.min_queries, _MOST_EPOCHS * len(new)))
        wanted, passes = max(min(round(wanted), settings.max_queries), 1), []
        for start in range(0, wanted, len(new)):
            latest = new[-min(wanted - start, len(new)) :]
            replayed = lesson.random.choice(old, round(settings.replay * len(latest)) if len(old) else 0)
            passes.append(lesson.random.permutation(np.concatenate([latest, replayed])))
        return np.concatenate(passes)

    def _loss(self, view: View, examples: Ints, found: Evidence[np.ndarray], others: Mask) -> Tensor:
        """Cross-entropy. An answer that is no candidate trains the remainder."""
        evidence, weights = self._weigh(view, as_queries(examples), found)
        weight = weights.by_candidate(evidence) * self.tensor(~others)
        is_answer = self.tensor(found.candidate == examples[:, [OBJECT]])
        mine = torch.where(is_answer.any(dim=1), (weight * is_answer).sum(dim=1), weights.remainder)
        return ((weight.sum(dim=1) + weights.remainder).log() - mine.log()).mean()

    def score(self, view: View, queries: Ints) -> Scores:
        found, evidence, weights, total = self._answer(view, queries)
        present, prior = found.candidate >= 0, self.popularity[: view.entities].cpu().numpy()
        unlisted = np.maximum(prior.sum() - (prior[found.candidate] * present).sum(axis=1), 1)
        probability = (weights.by_candidate(evidence) / total[:, None]).cpu().numpy()
        rest = (weights.remainder / total).cpu().numpy() / unlisted
        return Scores(
            np.append(0, present.sum(axis=1).cumsum()), found.candidate[present], probability[present], rest, prior
        )

    def explain(self, view: View, query: Query, answers: list[int]) -> list[Path]:
        found, _, weights, total = self._answer(view, np.array([query]))
        shares = ((part / total).cpu().numpy().ravel() for part in (weights.link, weights.chain, weights.group))
        return list(weighed_paths(view, self._history(view), query, answers, found, *shares))

    def _answer(self, view: View, queries: Ints) -> tuple[Evidence[np.ndarray], Evidence[Tensor], Weights, Tensor]:
        """The evidence, its weights in double precision, and Z [B]."""
        tallies = view.derived(_tallies, self.settings.candidates)
        found = self._gather(view, queries, np.full(len(queries), -1), tallies)
        evidence, weights = self._weigh(view, queries, found)
        weights = Weights(*(part.double() for part in weights))
        anyone_left = (evidence.candidate >= 0).sum(dim=1) < view.entities
        weights = weights._replace(remainder=weights.remainder * anyone_left)
        return found, evidence, weights, weights.by_candidate(evidence).sum(dim=1) + weights.remainder

    def _history(self, view: View) -> History:
        step = max(view.step, self.settings.window / _STEPS_PER_WINDOW)
        return view.derived(history_of, step, self.settings.groups)

    def _gather(self, view: View, queries: Ints, hidden: Ints, tallies: Tallies) -> Evidence[np.ndarray]:
        settings = self.settings
        guides = Guides(self.rule_body.cpu().numpy(), self.rule_confidence.cpu().numpy(), settings.window)
        return gather(
            self._history(view), guides, tallies, view.edges, queries, hidden, settings.candidates, settings.chains
        )

    def _weigh(self, view: View, queries: Ints, found: Evidence[np.ndarray]) -> tuple[Evidence[Tensor], Weights]:
        evidence = Evidence(*map(self.tensor, found))
        roles = (view.groups.role[who] * self.settings.groups for who in (queries[:, SUBJECT], found.candidate))
        return evidence, self.network(evidence, self.tensor(queries[:, RELATION]), *map(self.tensor, roles))


def _tallies(view: View, candidates: int) -> Tallies:
    return new_tallies(view.entities, candidates)


def _other_answers(view: View, targets: Ints, candidate: Ints) -> Mask:
    """Which candidates [B, C] answer the query as well. Training neither rewards nor punishes them."""
    subject, relation, answer, time = view.edges[targets].T.copy()
    query, position = ranges(*spans(view.by_relation, relation, subject, time, time))
    other = view.by_relation.target[position]
    row, slot = np.nonzero((candidate[query] == other[:, None]) & (other != answer[query])[:, None])
    others = np.zeros(candidate.shape, dtype=np.bool_)
    others[query[row], slot] = True
    return others


def _ahead(prepare: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """map(prepare, items), with the next result made on another thread while this one is used."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(prepare, items[0])
        for item in items[1:]:
            ready, coming = coming.result(), thread.submit(prepare, item)
            yield ready
        yield coming.result()
