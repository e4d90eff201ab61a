"""A forecast, and the evidence and facts behind it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ...graph.facts import Fact, Ints
from ...models.rates.history import CountedPast
from ...models.rates.model import Piece


class Triple(NamedTuple):
    subject: int
    relation: int
    object: int


@dataclass(frozen=True)
class Forecast:
    subject: int
    relation: int
    object: int
    probability: float
    seen_before: bool
    happened: bool | None  # None while it still may

    @property
    def triple(self) -> Triple:
        return Triple(self.subject, self.relation, self.object)


@dataclass(frozen=True)
class Ground:
    """A relation that has linked the pair, a common neighbour, or the other facts between the groups of the two."""

    kind: Literal["link", "neighbour", "group"]
    share: float
    facts: tuple[Fact, ...]  # the latest first
    count: int  # of all its facts, shown or not
    relation: int | None = None  # a link's
    inverse: bool = False  # whether a link's facts run from the object to the subject
    through: int | None = None  # the common neighbour


@dataclass(frozen=True)
class Grounds:
    """`background` and the shares add up to 1."""

    forecast: Forecast
    background: float
    evidence: tuple[Ground, ...]  # the largest share first


def grounds(history: CountedPast, forecast: Forecast, background: float, pieces: list[Piece], most: int) -> Grounds:
    """From the rates of a forecast's background and of its pieces of evidence."""
    rate = background + sum(piece.rate for piece in pieces)
    subject, _, object_ = forecast.triple
    own = history.edges_between(subject, object_)
    own_relation = 2 * history.facts[own // 2, 1] + own % 2

    def facts(edges: Ints) -> tuple[Fact, ...]:
        return tuple(map(Fact._make, history.facts[np.sort(edges)[::-1] // 2].tolist()))

    def evidence(piece: Piece) -> Ground:
        share = piece.rate / rate
        if piece.kind == "link":
            edges, (relation, inverse) = own[own_relation == piece.by], divmod(piece.by, 2)
            return Ground("link", share, facts(edges[::-1][:most]), len(edges), relation, bool(inverse))
        if piece.kind == "neighbour":
            hops = [history.edges_between(end, piece.by)[::-1] for end in (subject, object_)]
            in_turn = np.argsort(np.hstack([np.arange(len(hop)) for hop in hops]), kind="stable")  # so both hops show
            return Ground("neighbour", share, facts(np.hstack(hops)[in_turn[:most]]), len(in_turn), through=piece.by)
        rows = np.setdiff1d(history.edges_between_groups(subject, object_) // 2, own // 2)
        return Ground("group", share, facts(2 * rows[::-1][:most]), len(rows))

    largest_first = sorted((piece for piece in pieces if piece.rate), key=lambda piece: -piece.rate)
    return Grounds(forecast, background / rate if rate else 1.0, tuple(map(evidence, largest_first)))
