"""The network that gives each piece of evidence its positive weight."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..tensors import lookup, plus_, rectified_dot, times
from .evidence import CHAIN_FEATURES, ENTITY_FEATURES, LINK_FEATURES, SURROUNDING_FEATURES, Evidence, Found

_LARGEST_LOGIT = 30.0


class Weights(NamedTuple):
    background: Tensor  # [B, C]
    group: Tensor  # [B, C]
    link: Tensor  # [links]
    chain: Tensor  # [chains]
    remainder: Tensor  # [B], shared by the entities that are no candidate


def as_input(found: Found, device: torch.device) -> Evidence[Tensor]:
    """On the device, with each count c as log(1 + 8c) / 2."""

    def squashed(count: Tensor) -> Tensor:
        return torch.add(count.new_ones(()), count, alpha=8).clamp_(min=1).log_().mul_(0.5)

    tensors = (torch.from_numpy(array).to(device, non_blocking=True) for array in found)
    return Evidence(*(squashed(each) if each.is_floating_point() else each for each in tensors))


def _add_linear(values: Tensor, layer: nn.Linear, features: Tensor) -> Tensor:
    """values [B · C, d] + layer(features [B, C, F]), in place."""
    return values.addmm_(features.flatten(0, 1), layer.weight.T)


def positive(logit: Tensor) -> Tensor:
    return logit.clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT).exp()


class EvidenceNetwork(nn.Module):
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
        self.of_subject = nn.Linear(ENTITY_FEATURES, dimension)
        self.of_query = nn.Linear(dimension, 5 * dimension + 1)
        self.of_context = nn.Linear(ENTITY_FEATURES, dimension, bias=False)
        self.deeper = nn.Linear(dimension, dimension, bias=False)
        self.of_surroundings = nn.Linear(SURROUNDING_FEATURES, dimension, bias=False)
        self.of_link = nn.Linear(LINK_FEATURES, dimension, bias=False)
        self.of_chain = nn.Linear(CHAIN_FEATURES, dimension, bias=False)
        self.heads = nn.Linear(dimension, 4, bias=False)  # background, group, link, chain

    def forward(self, evidence: Evidence[Tensor]) -> Weights:
        relation, role, present = evidence.relation, evidence.candidate_role, evidence.candidate >= 0
        query = lookup(self.asked, relation) + lookup(self.subject_role, evidence.subject_role)
        query = self.of_query((query + self.of_subject(evidence.subject)).relu())
        shift, deep_shift, *gates = query[:, :-1].chunk(5, dim=1)
        kind_gate, link_gate, chain_gate = (
            1 + own + shared for own, shared in zip(lookup(self.gates, relation).chunk(3, dim=1), gates, strict=True)
        )

        owner = torch.arange(len(relation), device=relation.device)[:, None].expand_as(present).reshape(-1)
        kind = plus_(lookup(self.candidate_role, role.view(-1)), self.seen_latest, evidence.latest.view(-1))
        context = _add_linear(times(kind, kind_gate, owner), self.of_context, evidence.context)
        context = plus_(context, shift, owner).relu_()
        setting = _add_linear(self.deeper(context), self.of_surroundings, evidence.surroundings)
        setting = plus_(setting, deep_shift, owner)
        for_background, for_group, for_link, for_chain = self.heads.weight

        def weigh(seen: Tensor, place: Tensor, gate: Tensor, head: Tensor) -> Tensor:
            return positive(rectified_dot(plus_(times(seen, gate, lookup(owner, place)), setting, place), head))

        link_seen = times(self.of_link(evidence.link_features), self.seen_in_link, evidence.link_relation)
        chain_seen = self.of_chain(evidence.chain_features)
        for hop, table in enumerate((self.seen_first, self.seen_second, self.seen_third)):
            chain_seen = times(chain_seen, table, evidence.chain_relations[:, hop])
        return Weights(
            background=positive(rectified_dot(context, for_background) - 3).view_as(present) * present,
            group=positive(rectified_dot(setting, for_group) - 3).view_as(present) * evidence.grouped,
            link=weigh(link_seen, evidence.link_place, link_gate, for_link),
            chain=weigh(chain_seen, evidence.chain_place, chain_gate, for_chain),
            remainder=positive(query[:, -1]),
        )
