"""The questions that can be put to a fitted model at one origin."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from ...data.dataset import Dataset
from ...errors import ChronopathError
from ...graph.facts import OBJECT, RELATION, SUBJECT, Fact, Floats, Ints
from ...models.rates.history import CountedPast
from ...models.rates.model import RateModel
from ...models.rates.ranking import candidates, likeliest
from .fitted import Fitted
from .fitting import CPU
from .forecasts import Forecast, Grounds, Triple, grounds
from .scores import ListScores, score
from .timeline import Timeline, edited
from .windows import Window

_NOTHING_LEARNED = "The log is too short to learn from at this horizon. Add facts, or choose a shorter horizon."


@dataclass(frozen=True)
class Surprises:
    window: Window
    facts: tuple[Forecast, ...]  # that happened, the least likely first
    absences: tuple[Forecast, ...]  # that did not, the likeliest first
    unforeseeable: int  # facts that are left out, since one of their names was unknown at the origin


@dataclass(frozen=True)
class FollowUp:
    """How an outlook has fared against the facts that came later."""

    window: Window
    seen_until: int
    closed: bool
    happened: int
    scores: ListScores | None  # once the window has closed
    forecasts: tuple[Forecast, ...]
    checked: bool


class Outlook:
    """At the end of the data, or at the origin of a backtest's window as it was then."""

    def __init__(self, fitted: Fitted, dataset: Dataset, origin: int | None = None, device: torch.device = CPU) -> None:
        if not fitted.matches(dataset):
            raise ChronopathError("The facts have changed since this outlook was fitted. Fit it again.")
        if not fitted.can_forecast:
            raise ChronopathError(_NOTHING_LEARNED)
        self._timeline = Timeline(dataset, fitted.horizon)
        origin = self._timeline.end if origin is None else origin
        if origin not in fitted.issued:
            choices = ", ".join(str(dataset.label(each)) for each in fitted.issued)
            raise ChronopathError(f"No window opens after {dataset.label(origin)}. Choose from: {choices}.")
        self.window, self.checked = self._timeline.window(origin), fitted.checked
        self.closed = origin < self._timeline.end
        self._issued, self._seed, self._device = fitted.issued[origin], fitted.seed, device
        self._past, self._is_edited = self._timeline.until(origin), False

    @cached_property
    def _history(self) -> CountedPast:
        return self._timeline.history(self.window.origin, self._past)

    @cached_property
    def _model(self) -> RateModel:
        model = RateModel(len(self._timeline.dataset.relations), self._seed, self._device)
        model.load_state(self._issued.weights)
        return model

    def likeliest(
        self,
        subject: int | None = None,
        relation: int | None = None,
        object: int | None = None,
        top: int = 20,
        new: bool = False,
    ) -> tuple[Forecast, ...]:
        """With all three parts, that one fact. With `new`, only facts that never happened before."""
        self._check_ids([subject, object], [relation])
        _check_top(top)
        if subject is not None and relation is not None and object is not None:
            triples = np.array([[subject, relation, object]])
            return tuple(each for each in self._forecasts(triples) if not (new and each.seen_before))
        if subject is None and object is None:
            if not self._is_edited and len(rows := self._listed(relation, new)[:top]) == top:
                return self._forecasts(self._issued.ranking.triples[rows], self._issued.ranking.probability[rows])
            pairs = candidates(self._history)
        else:
            ends = (self._known_entities if end is None else np.array([end]) for end in (subject, object))
            pairs = self._history.pair_key(*ends)
        triples, rates = likeliest(self._model, self._history, pairs, top, relation, new)
        return self._forecasts(triples, self._issued.recalibration.probability(rates))

    def explain(self, facts: Sequence[Forecast | Triple], most_facts: int = 20) -> tuple[Grounds, ...]:
        triples = np.array([(each.subject, each.relation, each.object) for each in facts], dtype=np.int64).reshape(
            -1, 3
        )
        self._check_ids(triples[:, [SUBJECT, OBJECT]].ravel().tolist(), triples[:, RELATION].tolist())
        parts = zip(self._forecasts(triples), self._model.pieces(self._history, triples), strict=True)
        return tuple(grounds(self._history, forecast, *pieces, most_facts) for forecast, pieces in parts)

    def timeline(self, subject: int, object: int) -> tuple[Fact, ...]:
        """The facts between the two, either way, until the window ends."""
        facts = np.vstack([self._past, self._timeline.within(self.window)])
        one, other = facts[:, SUBJECT], facts[:, OBJECT]
        between = ((one == subject) & (other == object)) | ((one == object) & (other == subject))
        return tuple(map(Fact._make, facts[between].tolist()))

    def edited(self, without: Sequence[Fact] = (), added: Sequence[Fact] = ()) -> "Outlook":
        """A what-if: other evidence, for the same weights and recalibration."""
        self._check_ids(
            [end for fact in added for end in (fact.subject, fact.object)], [fact.relation for fact in added]
        )
        if any(fact.time > self.window.origin for fact in added):
            origin = self._timeline.dataset.label(self.window.origin)
            raise ChronopathError(f"This outlook sees nothing after {origin}. Add facts of that time or earlier.")
        if any(not (self._past == fact).all(axis=1).any() for fact in without):
            raise ChronopathError("A fact that this outlook does not see cannot be left out. Check its names and time.")
        what_if = copy(self)
        what_if._past, what_if._is_edited = edited(self._past, without, added), True
        for stale in ("_history", "_known_entities"):
            vars(what_if).pop(stale, None)
        return what_if

    def surprises(self, top: int = 20) -> Surprises:
        _check_top(top)
        if not self.closed:
            raise ChronopathError("This window has not closed, so it has no surprises yet. Choose an earlier one.")
        happened = self._timeline.happened(self.window)
        known = np.isin(happened[:, [SUBJECT, OBJECT]], self._known_entities).all(axis=1)
        foreseeable = happened[known & np.isin(happened[:, RELATION], self._past[:, RELATION])]
        least_likely = np.argsort(self._probability(foreseeable), kind="stable")[:top]
        listed = self.likeliest(top=top + min(len(happened), 20 * top))
        absences = tuple(each for each in listed if not each.happened)[:top]
        return Surprises(
            self.window, self._forecasts(foreseeable[least_likely]), absences, len(happened) - len(foreseeable)
        )

    @cached_property
    def _known_entities(self) -> Ints:
        return np.flatnonzero(np.bincount(self._past[:, [SUBJECT, OBJECT]].ravel()))

    def _listed(self, relation: int | None, new: bool) -> Ints:
        """The rows of the stored list that answer a question."""
        triples = self._issued.ranking.triples
        rows = np.arange(len(triples)) if relation is None else np.flatnonzero(triples[:, RELATION] == relation)
        return rows[~self._timeline.among(triples[rows], self._past)] if new else rows

    def _probability(self, triples: Ints) -> Floats:
        return self._issued.recalibration.probability(self._model.rates_of(self._history, triples))

    def _forecasts(self, triples: Ints, probability: Floats | None = None) -> tuple[Forecast, ...]:
        probability = self._probability(triples) if probability is None else probability
        return _forecasts(self._timeline, self._past, self.window, triples, probability)

    def _check_ids(self, entities: Sequence[int | None], relations: Sequence[int | None]) -> None:
        dataset = self._timeline.dataset
        for kind, ids, names in (("entity", entities, dataset.entities), ("relation", relations, dataset.relations)):
            if wrong := [each for each in ids if each is not None and not 0 <= each < len(names)]:
                raise ChronopathError(f"{dataset.name} has no {kind} number {wrong[0]}.")


def follow_up(earlier: Fitted, dataset: Dataset, top: int = 20) -> FollowUp:
    """The list that was issued before an update, word for word, against the data set after it."""
    _check_top(top)
    if not earlier.can_forecast:
        raise ChronopathError(_NOTHING_LEARNED)
    timeline = Timeline(dataset, earlier.horizon)
    window = timeline.window(max(earlier.issued))
    triples, probability = earlier.issued[window.origin].ranking
    happened, closed = timeline.happened(window), timeline.end >= window.until
    scores = score(probability, timeline.among(triples, happened), len(happened)) if closed else None
    forecasts = _forecasts(timeline, timeline.until(window.origin), window, triples[:top], probability[:top])
    return FollowUp(window, min(timeline.end, window.until), closed, len(happened), scores, forecasts, earlier.checked)


def _forecasts(timeline: Timeline, past: Ints, window: Window, triples: Ints, chance: Floats) -> tuple[Forecast, ...]:
    seen, happened = (timeline.among(triples, facts).tolist() for facts in (past, timeline.within(window)))
    otherwise = False if timeline.end >= window.until else None
    rows = zip(triples.tolist(), chance.tolist(), seen, happened, strict=True)
    return tuple(
        Forecast(s, r, o, probability, before, since or otherwise) for (s, r, o), probability, before, since in rows
    )


def _check_top(top: int) -> None:
    if top < 1:
        raise ChronopathError(f"Ask for 1 or more facts, not {top}.")
