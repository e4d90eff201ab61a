"""The probabilities of given answers, with each distinct query scored once."""

import numpy as np
from scipy import sparse

from ...evaluation.ranks import Scorer
from ...graph.facts import OBJECT, Floats, Ints, as_queries

BATCH = 512


def probabilities(score: Scorer, edges: Ints) -> Floats:
    """Of each edge's target [n], given its source and its relation."""
    queries, owner = np.unique(as_queries(edges), axis=0, return_inverse=True)
    found = np.empty(len(edges))
    for start in range(0, len(queries), BATCH):
        scores, rows = score(queries[start : start + BATCH]), np.flatnonzero(owner // BATCH == start // BATCH)
        query, entity, shape = owner[rows] - start, edges[rows, OBJECT], (len(scores.rest), len(scores.prior))
        places = sparse.csr_array((np.arange(len(scores.entity)) + 1, scores.entity, scores.offsets), shape, copy=True)
        place, unlisted = places[query, entity], scores.rest[query] * scores.prior[entity]
        found[rows] = np.where(place, np.append(0, scores.probability)[place], unlisted)
    return found
