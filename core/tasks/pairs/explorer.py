"""Questions put to a static run, through the same walking and scoring code as its evaluation."""

import threading
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch

from ...data.splits import TEST
from ...errors import ChronopathError
from ...graph.facts import RELATION, Edge, Fact, Ints
from ...graph.index import span
from ...models.finders.baselines import Pra
from ...models.finders.bodies import chain, connects
from ...models.finders.finder import PathFinder
from ...models.finders.judge import Judge
from ...models.finders.searcher import Searcher
from ...models.finders.task import RelationTask, pairs_of
from ...models.finders.walks import Walks
from ...models.finders.weighing import BASE_RATE, NOT_FOUND
from ...rules.census import Census
from ...rules.rule import NO_STEP, Body
from ...runs.run import Run
from ...storage import Arrays, load_arrays
from .findings import Findings, FoundPath, Option, Parts, Step
from .loop import create_finder
from .relations import find_relation
from .results import SHARED_FILE, PairResults, checkpoint_folder, task_file

_OPTIONS = 8
_SPLITS = ("train", "valid", "test")


class Explorer:
    """Keeps a run's graph and models loaded. A task can be asked about as soon as it is finished."""

    def __init__(self, run: Run) -> None:
        if run.config.entry.task != "pairs":
            finder = "" if run.config.entry.dated else " For paths between two entities, train with --model tmapath."
            raise ChronopathError(f"Run {run.name} is no path finder's. Ask it to predict instead.{finder}")
        self.run, self.dataset = run, run.dataset
        self._training = self.dataset.training_view(0)
        self._rule = lru_cache(10_000)(Census(self.dataset.whole_view(0), window=0).rule)
        self._load = lru_cache(2)(self._read_task)
        self._lock = threading.Lock()  # the app's tabs share an explorer, and its finder holds one task at a time

    def tasks(self) -> list[int]:
        """The relations that the run has learned."""
        return PairResults(self.run).relations

    def fact(self, source: str, relation: str, target: str) -> Fact:
        head, tail = (self.dataset.entities.find(name, "entity") for name in (source, target))
        return Fact(head, find_relation(self.dataset.relations, relation), tail, 0)

    def examples(self, relation: int, limit: int = 10) -> list[Fact]:
        """Held-out facts worth asking about, the best supported first. Training facts if none is held out."""
        with self._lock:
            finder, task = self._turn_to(relation)
            pairs = pairs_of(self.dataset.part(0, TEST), relation)
            pairs = np.random.default_rng(0).permutation(pairs if len(pairs) else task.pairs)[:200]
            best = np.argsort(-finder.fact_scores(task, pairs), kind="stable")[:limit]
        return [Fact(head, relation, tail, 0) for head, tail in pairs[best].tolist()]

    def walkable_facts(self, relation: int) -> Ints:
        """The training facts [n, 4] but those of the relation in question."""
        facts = self._training.facts
        return facts.compress(facts[:, RELATION] != relation, axis=0)

    def explore(self, fact: Fact, walks: int = 50, top: int = 10, seed: int = 0) -> Findings:
        """Send `walks` walks from the subject to the object. Lists up to `top` paths, and as many rules."""
        if fact.subject == fact.object:
            raise ChronopathError("The source and the target are the same entity. Choose two different ones.")
        pair = np.array([[fact.subject, fact.object]])
        with self._lock:
            finder, task = self._turn_to(fact.relation)
            rows = np.flatnonzero((self.dataset.facts == fact).all(axis=1))
            known: dict[str, Any] = {
                "fact": fact,
                "recorded": _SPLITS[self.dataset.split[rows[0]]] if len(rows) else None,
                "support": float(finder.fact_scores(task, pair)[0]),
                "parts": _parts(finder, task, pair) if isinstance(finder, Searcher) and finder.judges else None,
                "base_rate": BASE_RATE if isinstance(finder, Searcher) and not isinstance(finder, Pra) else None,
            }
            if not isinstance(finder, Searcher):
                note = f"{self.run.config.model} scores with vectors, so it has no paths to show."
                return Findings(
                    **known, walks=0, arrivals=0, paths=(), rules=(), failed_walk=(), value_name=None, notes=(note,)
                )
            random = np.random.default_rng([seed, *fact])
            walked = finder.walk(task, pair.repeat(walks, axis=0), finder.settings.step_limit, random)
            weights, failures = _connecting_rules(finder, task, pair), np.flatnonzero(~walked.arrived)
            valued = finder.action_values(task, pair)
            return Findings(
                **known,
                walks=walks,
                arrivals=walks - len(failures),
                paths=tuple(self._paths(finder, task, walked, fact, weights, top)),
                rules=tuple(
                    FoundPath(chain(task.graph, body, *pair[0]), self._rule(2 * fact.relation, body), weight, 0, ())
                    for body, weight in list(weights.items())[:top]
                ),
                failed_walk=steps_of(finder, task, walked, failures[0], fact.object) if len(failures) else (),
                value_name=valued[0] if valued else None,
                notes=tuple(self._notes(task, fact, known["recorded"], max(weights.values(), default=0) > BASE_RATE)),
            )

    def _paths(
        self, finder: Searcher[Any], task: RelationTask, walked: Walks, fact: Fact, weights: dict[Body, float], top: int
    ) -> Iterator[FoundPath]:
        paths, taken = walked.paths(), np.count_nonzero(walked.action != NO_STEP, axis=1)
        arrivals = sorted(np.flatnonzero(walked.arrived).tolist(), key=lambda walk: -taken[walk])
        shortest, counts = {paths[walk]: walk for walk in arrivals}, Counter(paths[walk] for walk in arrivals)
        for path in sorted(counts, key=lambda path: (-weights.get(_body(path), 0), -counts[path], len(path)))[:top]:
            steps = steps_of(finder, task, walked, shortest[path], fact.object)
            yield FoundPath(
                path, self._rule(2 * fact.relation, _body(path)), weights.get(_body(path)), counts[path], steps
            )

    def _notes(self, task: RelationTask, fact: Fact, recorded: str | None, supported: bool) -> Iterator[str]:
        relation = self.dataset.relations[fact.relation]
        if recorded == "train":
            yield "This is a training fact: the model has learned from it, though no walk may use it."
        for entity in (fact.subject, fact.object):
            if task.index.offsets[entity] == task.index.offsets[entity + 1]:
                yield f"Apart from {relation}, {self.dataset.entities[entity]} has no training fact to walk along."
        if not supported:
            yield "The paths give no evidence for this fact: no rule that connects the two does better than chance."

    def _turn_to(self, relation: int) -> tuple[PathFinder[Any], RelationTask]:
        if relation not in (tasks := self.tasks()):
            learned = ", ".join(repr(self.dataset.relations[task]) for task in tasks) or "none yet"
            raise ChronopathError(
                f"Run {self.run.name} has not learned {self.dataset.relations[relation]!r}. Its tasks are: {learned}."
            )
        task, self._finder.learned = self._load(relation)
        return self._finder, task

    def _read_task(self, relation: int) -> tuple[RelationTask, Arrays]:
        return RelationTask.of(self._training, relation), load_arrays(checkpoint_folder(self.run) / task_file(relation))

    @cached_property
    def _finder(self) -> PathFinder[Any]:
        finder = create_finder(self.run, torch.device("cpu"))
        finder.shared = load_arrays(checkpoint_folder(self.run) / SHARED_FILE)
        return finder


def _body(path: tuple[Edge, ...]) -> Body:
    return tuple(edge.relation for edge in path)


def _parts(finder: Searcher[Any], task: RelationTask, pair: Ints) -> Parts | None:
    if (scores := finder.scores(task, pair)).tail is None:
        return None
    (head, tail), tails = pair[0], np.unique(task.pairs[:, 1])
    others = tails[tails != tail]
    nearness = Judge(task, task.pairs, finder.shared).nearness(head[None], np.append(tail, others))[0]
    answers, nearer = np.sum(task.pairs[:, 1] == tail), np.sum(nearness[1:] > nearness[0])
    return Parts(float(scores.paths[-1, 0]), float(scores.tail[0]), int(answers), len(others), int(nearer))


def _connecting_rules(finder: Searcher[Any], task: RelationTask, pair: Ints) -> dict[Body, float]:
    """With their weights, the surest first."""
    bodies, weights = finder.learned["bodies"], finder.learned["weights"][-1]
    rows = np.flatnonzero(connects(task.graph, bodies, pair)[0] & (weights != NOT_FOUND))
    rows = rows[np.argsort(-weights[rows], kind="stable")]
    return {tuple(bodies[row][bodies[row] != NO_STEP].tolist()): float(weights[row]) for row in rows}


def steps_of(finder: Searcher[Any], task: RelationTask, walked: Walks, walk: int, target: int) -> tuple[Step, ...]:
    """One of the walks, with the best actions that it weighed at each step."""
    actions = walked.action[walk][walked.action[walk] != NO_STEP].tolist()
    entities = walked.entity[walk, : len(actions) + 1].tolist()
    valued = finder.action_values(task, np.array([(entity, target) for entity in entities]))
    steps = []
    for step, chosen in enumerate(actions):
        values = valued[1][step] if valued else None
        ranked = [] if values is None else [a for a in np.argsort(-values).tolist() if a // 2 != task.relation]
        options = (
            Option(
                relation=None if action == task.actions - 1 else action,
                value=None if values is None else float(values[action]),
                valid=len(range(*span(task.index, entities[step], action, 0, 0))) > 0,
                chosen=action == chosen,
            )
            for action in dict.fromkeys([*ranked[:_OPTIONS], chosen])
        )
        steps.append(Step(entities[step], entities[step + 1], tuple(options)))
    return tuple(steps)
