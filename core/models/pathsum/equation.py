"""From queries to probabilities. docs/pathsum.md follows each step."""

from typing import NamedTuple

import torch
from torch import Tensor

from ...graph.facts import Ints
from ..tensors import add_by
from .evidence import Evidence, Found, Gatherer
from .network import EvidenceNetwork, Weights, as_input


class Weighed(NamedTuple):
    probability: Tensor  # [B, C], of each candidate
    remainder: Tensor  # [B], of all other entities together
    z: Tensor  # [B]
    weights: Weights
    evidence: Found


def probabilities(gatherer: Gatherer, network: EvidenceNetwork, queries: Ints) -> Weighed:
    """P(o | s, r, t) = (background(o) + Σ weight(evidence that leads to o)) / Z, for queries [B, 3]."""
    found = gatherer.gather(queries)
    evidence = as_input(found, network.asked.device)
    weights = Weights(*(part.double() for part in network(evidence)))
    weight = total_weight(weights, evidence)
    remainder = weights.remainder * ((evidence.candidate >= 0).sum(dim=1) < gatherer.entities)  # if anyone is left
    z = weight.sum(dim=1) + remainder
    return Weighed(weight / z[:, None], remainder / z, z, weights, found)


def total_weight(weights: Weights, evidence: Evidence[Tensor]) -> Tensor:
    """The numerator [B, C]: a candidate's background, its groups' dealings, and its links and chains."""
    places = torch.cat([evidence.link_place, evidence.chain_place])
    paths = add_by(torch.cat([weights.link, weights.chain]), places, weights.background.numel())
    return weights.background + weights.group + paths.view_as(weights.background)
