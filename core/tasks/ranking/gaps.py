"""How many answers a graph lacks, for each entity and directed relation.

It is Good and Turing's estimate. If N(k) entities have k answers, one that has k lacks (k + 1) N(k + 1) / N(k) more,
times the rate at which facts are missing. So where few have two birthplaces, nobody needs a second. For k = 0 it is
counted among the entities that share another of its relations: where nearly all of those have one, it lacks one.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...graph.facts import RELATION, SUBJECT, Floats
from ...graph.view import View

_DOUBT = 2  # made-up entities in every count, so that one or two settle nothing
_SLIGHT = 0.01  # smaller gaps are left out, or every entity would have one for every relation
_AT_ONCE = 4096  # entities


class Gaps(NamedTuple):
    """Both are [entities, directed relations]."""

    answers: sparse.csr_array  # those that the view has
    lacking: sparse.csr_array


def gaps_in(view: View, rate: Floats) -> Gaps:
    """`rate` [relations] is the number of facts that are missing for each that the view has."""
    cells, shape = (view.edges[:, SUBJECT], view.edges[:, RELATION]), (view.entities, 2 * view.relations)
    answers, rate = sparse.csr_array((np.ones(len(view.edges)), cells), shape), rate.repeat(2)
    first = _first_answers(answers)
    usual = answers.sum(axis=0) / np.maximum((answers > 0).sum(axis=0), 1)
    first.data = np.minimum(first.data * rate[first.indices], usual[first.indices])  # it cannot lack more than all
    return Gaps(answers, (first + _further_answers(answers) * rate).tocsr())


def _further_answers(answers: sparse.csr_array) -> sparse.csr_array:
    """Where entities are too few to tell, those that have more answers lack more."""
    have = answers.data
    keys, kind, alike = np.unique(answers.indices * (have.max() + 2) + have, return_inverse=True, return_counts=True)
    with_one_more = np.where(np.diff(keys, append=0) == 1, np.roll(alike, -1), 0)
    lacking = ((have + 1) * with_one_more[kind] + _DOUBT * (have - 0.5)) / (alike[kind] + _DOUBT)
    return sparse.csr_array((lacking, answers.indices, answers.indptr), answers.shape)


def _first_answers(answers: sparse.csr_array) -> sparse.csr_array:
    """N(1) / N(0) among the entities that have each of its relations, averaged over those."""
    has, has_one = (answers > 0).astype(float), (answers == 1).astype(float)
    odds, both = (has.T @ has_one).tocoo(), (has.T @ has).tocsr()
    odds.data /= both.diagonal()[odds.row] - both[odds.row, odds.col] + _DOUBT
    odds, parts = odds.tocsr(), []
    for start in range(0, has.shape[0], _AT_ONCE):
        own = has[start : start + _AT_ONCE]
        mean = (own @ odds * (1 / np.maximum(own.sum(axis=1), 1))[:, None]).tocsr()
        parts.append((mean - mean * own) * (mean > _SLIGHT))
    return sparse.vstack(parts, format="csr")
