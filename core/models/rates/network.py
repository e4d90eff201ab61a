"""The network that gives each piece of evidence a rate for every relation at once."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from ...graph.facts import Singles
from ..tensors import add_by, lookup, plus_
from .evidence import ENTITY_FEATURES, LINK_FEATURES, NEIGHBOUR_FEATURES, PAIR_FEATURES, PairEvidence
from .tally import LASTING

WIDTH, TOPICS = 64, 8
SEQUEL, REPEAT = TOPICS, TOPICS + 1  # a piece's weights after those of the topics
_FAINT = 1 / 32  # the count below which logs level off
_HABIT_PRIOR = 8  # facts
_LEAST_LOGIT, _LARGEST_LOGIT = -30.0, 8.0


class Pieces(NamedTuple):
    """Pieces of evidence [m] of one kind, in order of their pairs."""

    pair: Tensor
    weights: Tensor  # [m, TOPICS + 2]
    seen: Tensor | None = None  # the directed relation by which each leaves the subject


class Rates(NamedTuple):
    """rate(piece, r) = affinity(pair, r) · (Σ w(k) · topic(k, r) + w · sequel(seen, r)) + w · [r is seen]

    The last term is for links alone. Pieces are added up before they are spread over the relations, so there is never
    an array of pieces by relations.
    """

    background: Pieces
    groups: Pieces
    neighbours: Pieces
    links: Pieces
    repeated: Tensor  # [links]: each link's relation, without its direction
    topics: Tensor  # [TOPICS, relations]
    sequels: Tensor  # [2 · relations, relations]: what follows each directed relation
    affinity: Tensor  # [pairs, relations]: how well a relation suits the habits of the two

    def total(self) -> Tensor:
        """background + Σ rate(evidence), as [pairs, relations]."""
        pairs, relations = self.affinity.shape
        kinds = self.background, self.groups, self.neighbours, self.links
        by_topic = torch.stack([add_by(weights, pair, pairs) for pair, weights, _ in kinds]).sum(dim=0)
        spread = by_topic[:, :TOPICS] @ self.topics
        for pair, weights, seen in kinds:
            if seen is not None:
                starts, sequel = torch.searchsorted(pair, self.background.pair), weights[:, SEQUEL].contiguous()
                spread += embedding_bag(seen, self.sequels, starts, mode="sum", per_sample_weights=sequel)
        pair, weights, _ = self.links
        return (
            (spread * self.affinity)
            .view(-1)
            .index_add(0, pair * relations + self.repeated, weights[:, REPEAT])
            .view_as(spread)
        )

    def apart(self, relation: Tensor) -> list[Tensor]:
        """The terms of that sum for one relation [pairs] of each pair: backgrounds, groups, neighbours and links."""

        def spread(pair: Tensor, weights: Tensor, seen: Tensor | None) -> Tensor:
            asked = relation[pair]
            sequel = 0 if seen is None else weights[:, SEQUEL] * self.sequels[seen, asked]
            return ((weights[:, :TOPICS] * self.topics.T[asked]).sum(dim=1) + sequel) * self.affinity[pair, asked]

        pair, weights, _ = self.links
        links = spread(*self.links) + weights[:, REPEAT] * (self.repeated == relation[pair])
        return [spread(*self.background), spread(*self.groups), spread(*self.neighbours), links]


class CountLayer(nn.Module):
    """A linear layer on the logs of counts. They are much alike, and are learned far sooner once decorrelated."""

    mean: Tensor
    whitening: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(features, WIDTH) * 0.5 / features**0.5)
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("whitening", torch.eye(features))

    def adapt(self, counts: Singles) -> None:
        """To a sample [n, features]. What hardly varies in it is not blown up."""
        if len(counts) > 1:
            logs = np.log(counts + _FAINT, dtype=np.float64)
            variances, axes = np.linalg.eigh(np.cov(logs.T))
            self.mean.copy_(torch.from_numpy(logs.mean(axis=0)))
            self.whitening.copy_(torch.from_numpy(0.5 * axes / np.sqrt(variances + 0.1) @ axes.T))

    def forward(self, counts: Singles) -> Tensor:
        weight = self.whitening @ self.weight
        logs = torch.as_tensor(counts, device=weight.device).add(_FAINT).log_()
        return torch.addmm(-self.mean @ weight, logs, weight)


class Head(nn.Module):
    """From a piece's vector to its positive weights, which begin near exp(`start`)."""

    start: Tensor

    def __init__(self, start: float) -> None:
        super().__init__()
        self.deeper, self.out = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, REPEAT + 1)
        self.register_buffer("start", torch.tensor(start))
        self.level = nn.Parameter(torch.zeros(WIDTH))  # moves all weights together, which is quicker to learn

    def forward(self, vectors: Tensor) -> Tensor:
        hidden = self.deeper(vectors.relu()).relu_()
        logits = torch.addmm(self.out.bias + self.start, hidden, (self.out.weight + 2 * self.level).T)
        # Unlike exp, this does not run away above 1, where a few outcomes say little about the rate.
        return nn.functional.softplus(logits.clamp(min=_LEAST_LOGIT))


class RateNetwork(nn.Module):
    """It has no vector for any entity, so a new entity needs no training."""

    def __init__(self, relations: int) -> None:
        super().__init__()
        self.of_entities, self.of_pair = CountLayer(ENTITY_FEATURES), CountLayer(PAIR_FEATURES)
        self.of_neighbour, self.of_link = CountLayer(NEIGHBOUR_FEATURES), CountLayer(LINK_FEATURES)
        self.for_group, self.for_neighbour, self.for_link = (nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.background, self.group, self.neighbour, self.link = Head(-10.0), Head(-9.0), Head(-8.0), Head(-6.0)
        self.direction = nn.Parameter(torch.zeros(2, WIDTH))
        self.habit_powers = nn.Parameter(torch.full((2,), 0.4))
        self.to_sequel = nn.Linear(WIDTH, WIDTH)
        # What is kept for each relation begins at 0, so the number of relations does not stir the random numbers.
        self.seen = nn.Parameter(torch.zeros(2 * relations, 3, WIDTH))  # in a link, a first hop and a second hop
        self.before = nn.Parameter(torch.zeros(2 * relations, WIDTH))
        self.after = nn.Parameter(torch.zeros(relations, WIDTH))
        self.topics = nn.Parameter(torch.zeros(relations, TOPICS))

    def adapt(self, sample: PairEvidence, base_rate: float) -> None:
        """Begin from the rate of a pair of which nothing is known, so that evidence has to earn its share."""
        self.background.start.fill_(np.log(base_rate / TOPICS))
        self.of_entities.adapt(sample.pair[:, :ENTITY_FEATURES])
        self.of_pair.adapt(sample.pair)
        self.of_neighbour.adapt(sample.neighbours.features)
        self.of_link.adapt(sample.links.features)

    def forward(self, evidence: PairEvidence) -> Rates:
        def tensor(array: NDArray[Any]) -> Tensor:
            return torch.as_tensor(array, device=self.topics.device)

        links, neighbours, pairs = evidence.links, evidence.neighbours, len(evidence.pair)
        shares = tensor(evidence.relation_shares)
        grouped, link_pair, seen = map(tensor, (evidence.grouped, links.pair, links.relation))
        neighbour_pair, first, second = map(tensor, (neighbours.pair, neighbours.first, neighbours.second))
        relations = len(shares)  # those that have occurred
        in_link, in_first, in_second = self.seen[: 2 * relations].unbind(dim=1)
        directions = self.direction.repeat(relations, 1)

        # Evidence is weighed in the light of its pair, and of the kind of relations that the pair mostly has.
        link = plus_(self.of_link(links.features), 0.5 * in_link + directions, seen)
        weight = tensor(links.features[:, LASTING, None])
        usual = add_by(link.relu() * weight, link_pair, pairs) / (add_by(weight, link_pair, pairs) + 0.3)
        context = self.of_pair(evidence.pair).relu_() + usual
        link = link + lookup(self.for_link(context), link_pair)
        neighbour = plus_(self.of_neighbour(neighbours.features), self.for_neighbour(context), neighbour_pair)
        neighbour = plus_(plus_(neighbour, in_first + directions, first), in_second + directions, second)
        background = self.background(self.of_entities(evidence.pair[:, :ENTITY_FEATURES]))

        def lift(habits: Singles) -> Tensor:
            """The log of how much more often than anyone an entity has each relation."""
            counts = tensor(habits)
            return (counts / (shares + 1e-9)).add_(_HABIT_PRIOR).div_(counts.sum(1, keepdim=True) + _HABIT_PRIOR).log_()

        def profiles(usual: Tensor, logits: Tensor) -> Tensor:
            return usual * nn.functional.hardtanh(logits, _LEAST_LOGIT, _LARGEST_LOGIT).exp()

        by_subject, by_object = self.habit_powers
        return Rates(
            background=Pieces(tensor(np.arange(pairs)), background * tensor(evidence.possible)[:, None]),
            groups=Pieces(grouped, self.group(self.for_group(lookup(context, grouped)))),
            neighbours=Pieces(neighbour_pair, self.neighbour(neighbour), first),
            links=Pieces(link_pair, self.link(link), seen),
            repeated=seen // 2,
            topics=profiles(shares, 3 * self.topics[:relations].T),
            sequels=profiles(
                tensor(evidence.sequel_shares), self.to_sequel(self.before[: 2 * relations]) @ self.after[:relations].T
            ),
            affinity=(by_subject * lift(evidence.subject_habits) + by_object * lift(evidence.object_habits)).exp(),
        )
