"""The network that gives each piece of evidence its positive weight."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..tensors import add_by, lookup
from .evidence import CHAIN_FEATURES, CONTEXT_FEATURES, LINK_FEATURES, SUBJECT_FEATURES, SURROUNDING_FEATURES, Evidence

_LARGEST_LOGIT = 30.0


class Weights(NamedTuple):
    background: Tensor  # [B, C]
    group: Tensor  # [B, C]
    link: Tensor  # [links]
    chain: Tensor  # [chains]
    remainder: Tensor  # [B], shared by the entities that are no candidate

    def by_candidate(self, evidence: Evidence[Tensor]) -> Tensor:
        """background(o) + Σ weight(evidence that leads to o), as [B, C]."""
        places = torch.cat([evidence.link[:, 0], evidence.chain[:, 0]])
        paths = add_by(torch.cat([self.link, self.chain]), places, self.background.numel())
        return self.background + self.group + paths.view_as(self.background)


def _squash(counts: Tensor) -> Tensor:
    return counts.clamp(min=0).mul_(8).add_(1).log_().mul_(0.5)


def _weight(logit: Tensor) -> Tensor:
    return logit.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT).exp()


class Network(nn.Module):
    """It has no vector for any entity, so a new entity needs no training."""

    def __init__(self, dimension: int) -> None:
        super().__init__()
        self.asked = nn.Parameter(torch.zeros(0, dimension))  # a row for each directed relation
        self.seen_in_link = nn.Parameter(torch.zeros(0, dimension))
        self.seen_first = nn.Parameter(torch.zeros(0, dimension))
        self.seen_second = nn.Parameter(torch.zeros(0, dimension))
        self.seen_third = nn.Parameter(torch.zeros(0, dimension))
        self.seen_latest = nn.Parameter(torch.zeros(0, dimension))
        self.subject_role = nn.Parameter(torch.zeros(0, dimension))
        self.candidate_role = nn.Parameter(torch.zeros(0, dimension))
        self.gates = nn.Parameter(torch.zeros(0, 3 * dimension))
        self.of_subject = nn.Linear(SUBJECT_FEATURES, dimension)
        self.of_query = nn.Linear(dimension, 5 * dimension + 1)
        self.of_context = nn.Linear(CONTEXT_FEATURES, dimension, bias=False)
        self.deeper = nn.Linear(dimension, dimension, bias=False)
        self.of_surroundings = nn.Linear(SURROUNDING_FEATURES, dimension, bias=False)
        self.of_link = nn.Linear(LINK_FEATURES, dimension, bias=False)
        self.of_chain = nn.Linear(CHAIN_FEATURES, dimension, bias=False)
        self.heads = nn.Linear(dimension, 4, bias=False)  # background, group, link, chain

    def forward(self, evidence: Evidence[Tensor], relation: Tensor, subject_role: Tensor, role: Tensor) -> Weights:
        """For queries' relations and subjects' roles [B], and the candidates' roles [B, C]."""
        width = evidence.candidate.shape[1]
        query = lookup(self.asked, relation) + lookup(self.subject_role, subject_role)
        query = self.of_query((query + self.of_subject(_squash(evidence.subject))).relu())
        shift, deep_shift, *gates = query[:, :-1].chunk(5, dim=1)
        kind_gate, link_gate, chain_gate = (
            1 + own + shared for own, shared in zip(lookup(self.gates, relation).chunk(3, dim=1), gates, strict=True)
        )

        kind = lookup(self.candidate_role, role) + lookup(self.seen_latest, evidence.latest)
        context = (
            (self.of_context(_squash(evidence.context)) + shift[:, None]).addcmul_(kind, kind_gate[:, None]).relu_()
        )
        setting = (
            self.deeper(context).add_(self.of_surroundings(_squash(evidence.surroundings))).add_(deep_shift[:, None])
        )
        flat = setting.view(-1, setting.shape[2])

        def weigh(place: Tensor, seen: Tensor, gate: Tensor, features: Tensor, head: Tensor) -> Tensor:
            return _weight(lookup(flat, place).addcmul_(seen * lookup(gate, place // width), features).relu_() @ head)

        link, chain, present = evidence.link, evidence.chain, evidence.candidate >= 0
        chain_seen = lookup(self.seen_first, chain[:, 1]) * lookup(self.seen_second, chain[:, 2])
        chain_seen = chain_seen * lookup(self.seen_third, chain[:, 3])
        return Weights(
            background=_weight(context @ self.heads.weight[0] - 3) * present,
            group=_weight(setting.relu() @ self.heads.weight[1] - 3) * evidence.grouped,
            link=weigh(
                link[:, 0],
                lookup(self.seen_in_link, link[:, 1]),
                link_gate,
                self.of_link(_squash(evidence.link_features)),
                self.heads.weight[2],
            ),
            chain=weigh(
                chain[:, 0],
                chain_seen,
                chain_gate,
                self.of_chain(_squash(evidence.chain_features)),
                self.heads.weight[3],
            ),
            remainder=_weight(query[:, -1]),
        )
