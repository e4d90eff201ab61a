"""Pairs at past origins, with what followed. They are sampled, and weighted up to stand for all the pairs there are."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...graph.facts import OBJECT, SUBJECT, Floats, Ints, ranges
from .history import CountedPast, among

_EVENTFUL, _LINKED, _STRANGERS = 0.4, 0.45, 0.15  # shares of a sample: pairs that met in the window, and others


class Examples(NamedTuple):
    subject: Ints
    object: Ints
    origin: Ints
    weight: Floats

    @property
    def pairs(self) -> tuple[Ints, Ints, Ints]:
        return self.subject, self.object, self.origin

    def take(self, rows: Ints | slice) -> "Examples":
        return Examples(self.subject[rows], self.object[rows], self.origin[rows], self.weight[rows])


def outcomes(history: CountedPast, examples: Examples) -> Ints:
    """What happened in the examples' windows, as distinct places in an array [examples, relations]."""
    subject, object_, origin, _ = examples
    _, start = history.sent.spans(subject, object_, origin)
    _, stop = history.sent.spans(subject, object_, origin + history.timing.horizon)
    row, at = ranges(start, stop)
    return np.unique(row * history.relations + history.sent.index.relation[at])


def draw(history: CountedPast, origins: Mapping[int, float], size: int, random: np.random.Generator) -> Examples:
    """About `size` examples in random order, from weighted origins whose windows have closed."""
    per_weight = size / sum(origins.values())
    parts = [_draw_at(history, origin, per_weight * weight, weight, random) for origin, weight in origins.items()]
    examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
    return examples.take(random.permutation(len(examples.weight)))


def _draw_at(history: CountedPast, origin: int, size: float, weight: float, random: np.random.Generator) -> Examples:
    activity = history.activity(origin)
    known = activity > 0
    coming = history.between(origin, origin + history.timing.horizon)
    coming = coming[known[coming[:, SUBJECT]] & known[coming[:, OBJECT]]]
    eventful = np.unique(history.pair_key(coming[:, SUBJECT], coming[:, OBJECT]))
    linked = history.pairs[history.linked_since <= origin]
    quiet = linked[~among(linked, eventful)]

    def heat(keys: Ints) -> Floats:
        return history.heat(*np.divmod(keys, history.entities), np.full(len(keys), origin))

    strangers, stranger_weights = _strangers(history, activity, size * _STRANGERS, random)
    apart = ~among(strangers, linked) & ~among(strangers, eventful)
    parts = [
        _thinned(eventful, np.sqrt(heat(eventful) + 0.3), size * _EVENTFUL, random),
        _thinned(quiet, heat(quiet) + 0.03, size * _LINKED, random),
        (strangers[apart], stranger_weights[apart]),
    ]
    keys, weights = map(np.concatenate, zip(*parts, strict=True))
    return Examples(*np.divmod(keys, history.entities), np.full(len(keys), origin), weights * weight)


def _thinned(keys: Ints, importance: Floats, size: float, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Each key about size · its share of the importance times, with weights that come to 1 on average."""
    expected = importance * size / max(importance.sum(), 1e-9)
    copies = (expected + random.random(len(keys))).astype(np.int64)
    return keys.repeat(copies), 1 / expected.repeat(copies)


def _strangers(history: CountedPast, activity: Floats, size: float, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Any pairs, by the activity of both ends. Half of the objects come from the subject's group, if any."""
    order = np.flatnonzero(activity)
    order = order[np.argsort(history.group[order], kind="stable")]
    group, share = history.group[order], activity[order] / activity[order].sum()
    bounds, draws = np.append(0, share.cumsum()), int(size) + 1

    def pick(low: Floats | float, high: Floats | float) -> Ints:
        return np.searchsorted(bounds[1:-1], random.uniform(low, high, draws), "right")

    subject = pick(0, 1)
    start, stop = np.searchsorted(group, group[subject]), np.searchsorted(group, group[subject], "right")
    homely = 0.5 * (stop - start > 1)
    object_ = np.where(random.random(draws) < homely, pick(bounds[start], bounds[stop]), pick(0, 1))
    at_home = (group[subject] == group[object_]) / (bounds[stop] - bounds[start])
    chance = share[subject] * share[object_] * (1 - homely + homely * at_home)
    return history.pair_key(order[subject], order[object_]), 1 / (draws * chance)
