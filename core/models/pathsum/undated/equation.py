"""From queries to probabilities: P(o | s, r) = (background(o) + Σ weight(evidence that leads to o)) / Z."""

from typing import NamedTuple

import numpy as np
import torch

from ....graph.facts import RELATION, SUBJECT, Floats, Ints
from ...answers import Scores
from .evidence import Evidence, Found, Gatherer
from .graph import targets
from .network import EvidenceNetwork, Weights

_UNMET = 0.3  # of the remainder, for the entities that no evidence leads to
_LEAST = 1e-30  # a probability of 0 says that the fact is known


class Weighed(NamedTuple):
    scores: Scores
    z: Floats  # [B]
    weights: Weights
    evidence: Found


def probabilities(gatherer: Gatherer, network: EvidenceNetwork, queries: Ints, prior: Floats) -> Weighed:
    """For queries [B, 3]. Other entities share the remainder: by the shortlist if they were met, else by `prior`."""
    size, device = len(queries), network.asked.device
    found = gatherer.gather(queries, network.coefficients(queries[:, RELATION]))
    weights = Weights(
        *(part.cpu().double() for part in network(Evidence(*(torch.from_numpy(a).to(device) for a in found))))
    )
    own, remainder = weights.total.numpy() + _LEAST, weights.remainder.numpy()

    query, slot = np.nonzero(found.candidate >= 0)
    known = [targets(gatherer.graph, subject, relation) for subject, relation, _ in queries.tolist()]
    known_query = np.arange(size).repeat(list(map(len, known)))
    no_loop = np.flatnonzero(~gatherer.graph.reflexive[queries[:, RELATION]])  # the subject is then no answer
    owner = np.concatenate([query, found.other_query, known_query, no_loop])
    entity = np.concatenate([found.candidate[query, slot], found.other_entity, *known, queries[no_loop, SUBJECT]])
    listed = np.bincount(owner, minlength=size)

    odds = np.exp(found.other_score, dtype=np.float64) + _LEAST
    met = np.bincount(found.other_query, odds, size)
    to_unmet = remainder * np.where(met > 0, _UNMET, 1) * (listed < len(prior))
    others = odds * (remainder - to_unmet)[found.other_query] / met[found.other_query]
    weight = np.concatenate([own[query, slot], others, np.zeros(len(known_query)), np.full(len(no_loop), _LEAST)])
    z = np.maximum(np.bincount(owner, weight, size) + to_unmet, np.sqrt(_LEAST))
    rest = to_unmet / z / np.maximum(prior.sum() - np.bincount(owner, prior[entity], size), 1)
    order = np.argsort(owner, kind="stable")
    scores = Scores(np.append(0, listed.cumsum()), entity[order], (weight / z[owner])[order], rest, prior)
    return Weighed(scores, z, weights, found)
