"""Questions put to a trained run, through the same scoring code as its evaluation."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np
import torch

from ...data.dataset import NamedFact
from ...data.splits import TRAIN
from ...errors import ChronopathError
from ...evaluation.ranks import Scorer
from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Edges, Fact, Ints, Query, as_edges
from ...graph.index import MAX_TIME, span
from ...graph.view import View
from ...models.answers import Path, Scores, SearchState
from ...models.links import edges_between, link_edges
from ...models.reasoner import Reasoner
from ...rules.census import Census
from ...rules.rule import Body, Rule, body_of
from ...runs.run import Run
from .prediction import Answer, Prediction, Reason, named_fact
from .teaching import load_model
from .terms import Record, condition_of, tally_tests

_HELD = "The graph already holds this fact, so it is not predicted. Leave it out to see if it would be found."


class Predictor:
    """Keeps a run's models and indexes loaded. `snapshot` picks whose model answers; by default the latest."""

    def __init__(self, run: Run) -> None:
        if run.config.entry.task != "ranking":
            raise ChronopathError(f"Run {run.name} is a path finder's. Ask it for paths, or train pathsum to predict.")
        self.run, self.dataset = run, run.dataset
        self.window = run.config.window
        self._has_own_facts = run.has_own_facts()
        self.model = cache(self._model)
        self.counter = lru_cache(2)(self._counter)
        self._rule = lru_cache(100_000)(self._count)
        self._tally = cache(partial(tally_tests, run, self.dataset))
        self._view = lru_cache(3)(self._build_view)
        self._edited = lru_cache(1)(View.edited)
        self._lock = threading.Lock()  # the app's tabs share a predictor, whose views build their indexes in place

    def query(self, relation: str, time: object, subject: str | None = None, object: str | None = None) -> Query:
        """From names. Give the subject to ask for the object, or the object to ask for the subject.

        A `time` of None is the step after the last fact. Facts without dates take no other.
        """
        if (subject is None) == (object is None):
            raise ChronopathError("Give either a subject or an object; the other is what is predicted.")
        entity = self.dataset.entities.find(object if subject is None else subject, "entity")
        directed = 2 * self.dataset.relations.find(relation, "relation") + (subject is None)
        return Query(entity, directed, self.dataset.next_time if time is None else self.dataset.find_time(time))

    def ask(
        self,
        query: Query,
        top: int,
        explain: Iterable[str] | None,
        without: Iterable[NamedFact] | None,
        added: Iterable[NamedFact] | None,
        snapshot: int | None = None,
    ) -> Prediction:
        """`predict`, with entities and facts given by name."""
        entities = [self.dataset.entities.find(name, "entity") for name in explain or ()]
        off, on = ([self.dataset.find_fact(*fact) for fact in facts or ()] for facts in (without, added))
        return self.predict(query, top, explain=entities, without=off, added=on, snapshot=snapshot)

    def view(self, time: int) -> View:
        """What a query at `time` may look at."""
        return self._view(self.dataset.snapshot_at(time), self.is_final(time) and self.dataset.protocol == "completion")

    def is_final(self, time: int) -> bool:
        """Whether nothing is left to test, so that the final model answers, and sees the held-out facts too.

        That is past the end of the data or, without dates, whenever the facts are a user's own.
        """
        return time > self._last_time if self.dataset.clock else self._has_own_facts

    def scorer(self, final: bool) -> tuple[View, Scorer]:
        """The latest model, for many queries: the one that was tested, or the final one with every fact."""
        snapshot = self.run.checked_snapshot(None)
        with self._lock:
            view = self._view(snapshot, final)
            model = view.derived(self._grow, snapshot, final)

        def score(queries: Ints) -> Scores:
            with self._lock, torch.no_grad():
                return model.score(view, queries)

        return view, score

    def predict(
        self,
        query: Query,
        top: int = 10,
        *,
        explain: Sequence[int] = (),
        without: Sequence[Fact] = (),
        added: Sequence[Fact] = (),
        snapshot: int | None = None,
    ) -> Prediction:
        """The `top` answers, then those to `explain`. `without` and `added` make it a what-if."""
        snapshot, recorded = self.run.checked_snapshot(snapshot), self.recorded_answers(query)
        with self._lock, torch.no_grad():
            view = self._what_if(query, tuple(without), tuple(added))
            model = self._grown(snapshot, view, query.time)
            own = model.score(view, np.array([query])).dense(0)  # ranks go by these, as they do in the tests
            stated, scale = model.calibration.stated(own)
            in_graph = dict.fromkeys(self._in_graph(view, query))
            order = np.argsort(-own, kind="stable")[: min(top, max(len(own) - len(in_graph), 1))]
            entities = list(dict.fromkeys([*order.tolist(), *explain]))
            candidates = [entity for entity in entities if entity < view.entities and entity not in in_graph]
            paths = sorted(model.explain(view, query, candidates), key=lambda path: -path.probability)

            def answer(entity: int) -> Answer:
                if entity >= view.entities:
                    return self._newcomer(view, entity, entity in recorded)
                if entity in in_graph:
                    held = Answer(entity, view.entities + 1.0, 0.0, 0.0, (), entity in recorded, _HELD, in_graph=True)
                    return replace(held, between=Edges(edges_between(view, query, entity)))
                mine, factor = float(stated[entity]), float(scale[entity])
                leading = (path for path in paths if path.answer == entity)
                reasons = tuple(self._reason(path, factor, query, view, snapshot) for path in leading)
                rank = (np.count_nonzero(own > own[entity]) + np.count_nonzero(own >= own[entity]) + 1) / 2
                background = max(mine - sum(reason.probability for reason in reasons), 0.0)
                found = Answer(entity, float(rank), mine, background, reasons, entity in recorded)
                if reasons and entity not in explain:
                    return found
                between = Edges(edges_between(view, query, entity))
                why_not = None if reasons else self._why_not(model, view, query, entity, len(between))
                return replace(found, why_not=why_not, between=between)

            answers = tuple(map(answer, entities))
        notes = tuple(self._notes(query, view, snapshot, bool(paths or not candidates)))
        saw_more = view.same_time and query.time > self._last_time
        terms = condition_of(self.dataset, query), Record.at(stated.max(), self._tally(snapshot), saw_more)
        return Prediction(query, snapshot, answers, notes, tuple(without), tuple(added), *terms, tuple(in_graph))

    def seen_by(self, prediction: Prediction) -> View:
        """The view that it was made on, with its what-if."""
        return self._what_if(prediction.query, prediction.without, prediction.added)

    def search_steps(self, prediction: Prediction) -> list[list[SearchState]]:
        """Empty for a model that does not search."""
        with self._lock, torch.no_grad():
            view = self.seen_by(prediction)
            return self._grown(prediction.snapshot, view, prediction.query.time).search_steps(view, prediction.query)

    def recorded_answers(self, query: Query) -> set[int]:
        """What the data says, held-out facts included. No model is ever shown this."""
        facts = self.dataset.facts[self.dataset.facts[:, OBJECT if query.relation % 2 else SUBJECT] == query.subject]
        edges = as_edges(facts[facts[:, TIME] == query.time])
        return set(edges[edges[:, RELATION] == query.relation, OBJECT].tolist())

    def answers_to_find(self, query: Query) -> list[int]:
        """The recorded answers that are candidates."""
        with self._lock:
            view = self._what_if(query, (), ())
            return sorted(self.recorded_answers(query).difference(self._in_graph(view, query)))

    def _in_graph(self, view: View, query: Query) -> list[int]:
        """A dated fact can happen again, but an undated one is either in the graph or not."""
        return [] if self.dataset.clock else _answers_in(view, query)

    def _what_if(self, query: Query, without: tuple[Fact, ...], added: tuple[Fact, ...]) -> View:
        view = self.view(query.time)
        entities = [query.subject, *(end for fact in added for end in (fact.subject, fact.object))]
        relations = [query.relation // 2, *(fact.relation for fact in added)]
        unknown = [self.dataset.entities[entity] for entity in entities if entity >= view.entities]
        unknown += [self.dataset.relations[relation] for relation in relations if relation >= view.relations]
        if unknown:
            raise ChronopathError(
                f"There is no evidence: {unknown[0]!r} first appears in a later snapshot than "
                f"{self.dataset.label(query.time)}. Ask about a later time."
            )
        for fact in without:
            if view.row_of(fact) is None:
                words = ", ".join(map(str, named_fact(self.dataset, fact)))
                raise ChronopathError(f"({words}) is not a fact that this query can see, so it cannot be left out.")
        return self._edited(view, without, added) if without or added else view

    def _reason(self, path: Path, factor: float, query: Query, view: View, snapshot: int) -> Reason:
        chain = {"chain": path.edges, "link": path.edges[:1]}.get(path.kind, ())
        body, group = body_of(chain, query.time, self.window), view.groups.group
        return Reason(
            factor * path.probability,
            path.kind,
            path.edges,
            self._rule(snapshot, query.relation, body) if body else None,
            (query.subject, path.answer),
            frozenset(np.flatnonzero(group == group[query.subject]).tolist() if path.kind == "group" else ()),
            path.among,
        )

    def _why_not(self, model: Reasoner[Any], view: View, query: Query, entity: int, between: int) -> str:
        clock = self.dataset.clock
        reason = model.why_no_path(view, query, entity).format(window=clock and clock.duration(self.window))
        facts = {0: "no fact", 1: "1 fact"}.get(between, f"{between:,} facts")
        alike = len(link_edges(view, query, entity, query.relation))
        of_its_kind = f", {f'{alike:,}' if alike else 'none'} of the kind that it asks about" * bool(between and clock)
        return f"No path leads there: {reason}. The query sees {facts} between the two{of_its_kind}."

    def _newcomer(self, view: View, entity: int, recorded: bool) -> Answer:
        facts = self.dataset.facts
        first = self.dataset.label(facts[(facts[:, [SUBJECT, OBJECT]] == entity).any(axis=1), TIME].min())
        words = f"It is not known yet: it comes in a later snapshot, with a first fact dated {first}."
        return Answer(entity, view.entities + 1.0, 0.0, 0.0, (), recorded, words, known=False)

    def _notes(self, query: Query, view: View, snapshot: int, has_paths: bool) -> Iterator[str]:
        dataset, subject = self.dataset, self.dataset.entities[query.subject]
        if dataset.clock and (ahead := query.time - self._last_time) > 0:
            yield f"This is {dataset.clock.duration(ahead)} after the last fact, {dataset.label(self._last_time)}."
        first, stop = span(view.by_source, query.subject, 0, -MAX_TIME, int(view.horizon(np.array(query.time))))
        if not self.run.config.entry.model.has_paths:
            yield f"{self.run.config.model} scores with embeddings, so it has no paths to show."
        elif first == stop:
            lack = "it has no history by this time" if dataset.clock else "the query sees no fact about it"
            yield f"There is no evidence about {subject} itself: {lack}."
        elif not has_paths:
            yield "No path leads to these answers: their probabilities are background alone."
        end = dataset.ends[snapshot]
        if not view.same_time and query.time <= dataset.facts[:end, TIME][dataset.split[:end] == TRAIN].max():
            yield "This is retrospective: the model has trained on facts from this time or later."
        if dataset.clock and view.same_time and self.recorded_answers(query) & set(_answers_in(view, query)):
            yield "A training fact answers this very query, and the model can see it."

    @cached_property
    def _last_time(self) -> int:
        return int(self.dataset.facts[:, TIME].max())

    def _grown(self, snapshot: int, view: View, time: int) -> Reasoner[Any]:
        return view.derived(self._grow, snapshot, self.is_final(time))

    def _grow(self, view: View, snapshot: int, final: bool) -> Reasoner[Any]:
        """Each view has its own copy, because a model takes something from the view that it grows to."""
        model = deepcopy(self.model(snapshot, final))
        for later in range(snapshot + 1, view.snapshot):  # in the steps that training would take
            model.grow(self.dataset.view(later))
        model.grow(view)
        return model

    def _model(self, snapshot: int, final: bool = False) -> Reasoner[Any]:
        return load_model(self.run, snapshot, torch.device("cpu"), final)

    def _counter(self, snapshot: int) -> Census:
        """On all facts, since it is for readers alone. Under forecast the queries' own view holds them."""
        view = self._view(snapshot, self.dataset.protocol == "completion")
        return Census(view, self.window, self.dataset.starts[: snapshot + 1])

    def _count(self, snapshot: int, head: int, body: Body) -> Rule | None:
        counter = self.counter(snapshot)
        return counter.rule(head, body) if max(head, *body) < 2 * counter.view.relations else None

    def _build_view(self, snapshot: int, everything: bool) -> View:
        return self.dataset.whole_view(snapshot) if everything else self.dataset.view(snapshot)


def _answers_in(view: View, query: Query) -> list[int]:
    """Those that the view's facts give at the query's own time."""
    found = slice(*span(view.by_relation, query.relation, query.subject, query.time, query.time))
    return sorted(view.by_relation.target[found].tolist())
