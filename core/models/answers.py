"""What a reasoner hands back: probabilities, and the evidence behind them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..graph.facts import Edge, Floats, Ints

PathKind = Literal["chain", "link", "group", "like_subject", "like_answers"]


class Scores(NamedTuple):
    """A distribution over all entities for each of B queries, without a [B, entities] table.

    Query q lists `entity[offsets[q]:offsets[q + 1]]`, each once. An entity that it does not list has
    probability `rest[q] * prior[entity]`.
    """

    offsets: Ints
    entity: Ints
    probability: Floats
    rest: Floats
    prior: Floats

    @classmethod
    def from_weights(cls, query: Ints, entity: Ints, weight: Floats, spread: Floats, prior: Floats) -> "Scores":
        """Add up items [N], share weight `spread` [B] among all entities by `prior`, and normalise."""
        pairs, pair_of_item = np.unique(query * len(prior) + entity, return_inverse=True)
        total = np.bincount(query, weight, minlength=len(spread)) + spread
        rest = spread / total / prior.sum()
        query, entity = np.divmod(pairs, len(prior))
        probability = np.bincount(pair_of_item, weight) / total[query] + rest[query] * prior[entity]
        return cls(np.searchsorted(query, np.arange(len(spread) + 1)), entity, probability, rest, prior)

    @classmethod
    def from_dense(cls, probability: Floats) -> "Scores":
        """For a model that works out every entity's probability [B, entities]."""
        size, entities = probability.shape
        offsets, entity = np.arange(size + 1) * entities, np.tile(np.arange(entities), size)
        return cls(offsets, entity, probability.ravel(), np.zeros(size), np.ones(entities))

    def power_sum(self, power: int) -> Floats:
        """Each query's sum [B] of every entity's probability to that power."""
        query, prior = np.repeat(np.arange(len(self.rest)), np.diff(self.offsets)), self.prior**power
        listed, listed_prior = (
            np.bincount(query, each, len(self.rest)) for each in (self.probability**power, prior[self.entity])
        )
        return np.asarray(listed + self.rest**power * np.maximum(prior.sum() - listed_prior, 0))

    def dense(self, query: int) -> Floats:
        """One query's probabilities [entities]."""
        listed = slice(self.offsets[query], self.offsets[query + 1])
        probability: Floats = self.rest[query] * self.prior
        probability[self.entity[listed]] = self.probability[listed]
        return probability


@dataclass(frozen=True)
class Path:
    """One piece of evidence for an answer, and its share of the probability.

    A `chain`'s edges follow one another from the subject to the answer. A `link`'s edges are all that join the
    two directly by one relation, the latest first. A `group`'s edges, of any relation and the latest first, join the
    subject to the answer's group, or the answer to the subject's group or to one that the subject deals with.

    Look-alikes, for a query (S, R) and its answer O, begin with a trait (R′, M), and then have two edges for each
    entity that bears it out. `among` is the number that could have.

    - `like_subject`: (S, R′, M), then (P, R′, M) and (P, R, O) for each P. Among the others with the trait and any R.
    - `like_answers`: (O, R′, M), then (A, R′, M) and (S, R, A) for each A. Among the known answers of (S, R).
    """

    answer: int
    probability: float
    kind: PathKind
    edges: Sequence[Edge]
    among: int = 0


@dataclass(frozen=True)
class Action:
    """One move that a walker could make."""

    edge: Edge | None  # None is waiting where it stands
    displacement: int
    probability: float  # given the state
    entity_share: float  # λ: how much the move was judged by where it leads rather than by its edge
    kept: bool  # by the beam


@dataclass(frozen=True)
class SearchState:
    """One entry of a beam, and the actions it had, likeliest first."""

    walked: tuple[Edge | None, ...]
    entity: int
    time: int
    probability: float
    actions: tuple[Action, ...]
