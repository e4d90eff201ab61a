"""Choosing a query's candidates: its neighbours new and old, theirs, its group's, and the relation's favourites."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import Floats, Ints, Singles
from ...graph.index import MAX_TIME, Index, minor_of, span
from ...graph.kernel import inlined, inner, wide
from ...rules.rule import LONGEST
from .past import MaskedQuery, Past, Searches, age_of, end_of
from .rule_chains import MOST_CHAINS, RuleChains

# What a tally is of. OLD_NEIGHBOURS are from before the edges that NEIGHBOURS reads. PARTNER_GROUP is the other
# group that the subject deals with most; OTHER_GROUPS, which finds it, tallies groups rather than entities.
NEIGHBOURS, OLD_NEIGHBOURS, TWO_HOPS, GROUP, PARTNER_GROUP, POPULAR, RULE_ENDS, OTHER_GROUPS = range(_KINDS := 8)
# Columns of a tally: recency-weighted edges, those of them with the query's relation, and what ranks the entity.
ANY, SAME, RANKING = range(_COLUMNS := 3)
# Whom to rank: anyone, the candidates chosen so far, or the others.
EVERYONE, CHOSEN, OTHERS = range(3)

_MIDDLES = 12
_READ_SUBJECT, _READ_REPEATS, _READ_MIDDLE, _READ_GROUP, _READ_RELATION = 256, 32, 40, 160, 128
_SAMPLED = 96


class Workspace(NamedTuple):
    """For one query at a time. Only the tallies listed in `met` are not zero, so clearing them is quick."""

    tally: Singles  # [entities, kinds, columns]
    met: Ints  # [kinds, most]
    size: Ints  # [kinds]
    first_edge: Ints  # [entities], the subject's latest edge to each neighbour
    best_chain: Ints  # [entities, 2], the best two edges to each entity
    chain_score: Floats
    slot: Ints  # [entities], 1 + the place among the candidates
    best: Ints  # as `rank` left it
    searches: Searches
    rule_chains: RuleChains

    @classmethod
    def empty(cls, entities: int, candidates: int) -> "Workspace":
        def integers(*shape: int) -> Ints:
            return np.zeros(shape, dtype=np.int64)

        return cls(
            tally=np.zeros((entities, _KINDS, _COLUMNS), dtype=np.float32),
            met=integers(_KINDS, 1 + max(_MIDDLES * _READ_MIDDLE, _READ_SUBJECT + _READ_REPEATS)),
            size=integers(_KINDS),
            first_edge=integers(entities),
            best_chain=integers(entities, 2),
            chain_score=np.zeros(entities),
            slot=integers(entities),
            best=integers(max(candidates, _MIDDLES)),
            searches=Searches(*integers(len(Searches._fields), candidates)),
            rule_chains=RuleChains(integers(MOST_CHAINS), integers(MOST_CHAINS, LONGEST), np.zeros(MOST_CHAINS)),
        )


@inlined
def _tally(work: Workspace, kind: int, entity: int, weight: float, same: bool) -> bool:
    """Returns whether the entity is new to this tally."""
    new: bool = work.tally[entity, kind, ANY] == 0
    work.met[kind, work.size[kind]] = entity  # kept only if new; a branch here would be mispredicted
    work.size[kind] += new
    work.tally[entity, kind, ANY] += weight
    work.tally[entity, kind, SAME] += weight * same
    work.tally[entity, kind, RANKING] += weight * (1 + 3 * same)
    return new


@inner
def _tally_latest(
    past: Past, work: Workspace, query: MaskedQuery, kind: int, index: Index, major: int, minor: int, most: int
) -> None:
    """Tally the targets of the `most` latest edges of (major, minor)."""
    edge = end_of(index, major, minor, query.horizon)
    while most and edge > index.offsets[major] and minor_of(index.key[edge - 1]) == minor:
        edge -= 1
        if index.edge[edge] >> 1 != query.hidden:
            most -= 1
            target = wide(index.target[edge])
            weight = past.recency[age_of(index.key[edge], query.time, past.per_step)]
            if _tally(work, kind, target, weight, index.relation[edge] == query.relation) and kind == NEIGHBOURS:
                work.first_edge[target] = index.edge[edge]


@inner
def _tally_older(work: Workspace, query: MaskedQuery, index: Index, major: int, minor: int, read: int) -> None:
    """Tally an even sample of the edges of (major, minor) before the `read` latest. Age does not count here."""
    first, stop = span(index, major, minor, -MAX_TIME, query.horizon)
    while read and stop > first:
        stop -= 1
        read -= index.edge[stop] >> 1 != query.hidden
    for edge in range(first, stop, 1 + (stop - first) // _SAMPLED):
        if index.edge[edge] >> 1 != query.hidden:
            _tally(work, OLD_NEIGHBOURS, wide(index.target[edge]), 1.0, False)


@inner
def rank(work: Workspace, kind: int, most: int, among: int) -> int:
    """Put a tally's best in work.best, in order, and return their number."""
    found = 0
    for place in range(work.size[kind] if most else 0):
        entity = work.met[kind, place]
        score = work.tally[entity, kind, RANKING]
        if among == (CHOSEN if work.slot[entity] == 0 else OTHERS) or (
            found == most and score <= work.tally[work.best[most - 1], kind, RANKING]
        ):
            continue
        found = min(found + 1, most)
        at = found - 1
        while at and work.tally[work.best[at - 1], kind, RANKING] < score:
            work.best[at] = work.best[at - 1]
            at -= 1
        work.best[at] = entity
    return found


@inner
def _two_hops(past: Past, work: Workspace, query: MaskedQuery) -> None:
    """A random walk's view: each middle passes its share on, divided among its latest edges."""
    index = past.by_source.edges
    middles, total = rank(work, wide(NEIGHBOURS), wide(_MIDDLES), wide(EVERYONE)), 0.0
    for place in range(middles):
        total += work.tally[work.best[place], NEIGHBOURS, RANKING]
    for place in range(middles):
        middle, most = work.best[place], _READ_MIDDLE
        share = np.sqrt(work.tally[middle, NEIGHBOURS, RANKING] / total)
        edge = end_of(index, middle, 0, query.horizon)
        while most and edge > index.offsets[middle] and middle != query.subject:
            edge -= 1
            if index.edge[edge] >> 1 == query.hidden:
                continue
            most -= 1
            target = wide(index.target[edge])
            if target != query.subject and target != middle:
                weight = share * past.recency[age_of(index.key[edge], query.time, past.per_step)]
                new = _tally(work, TWO_HOPS, target, weight, index.relation[edge] == query.relation)
                if new or weight > work.chain_score[target]:
                    work.chain_score[target] = weight
                    work.best_chain[target, 0], work.best_chain[target, 1] = work.first_edge[middle], index.edge[edge]


@inner
def shortlist(
    past: Past, work: Workspace, query: MaskedQuery, chosen: Ints, two_hops: bool, by_rules: int
) -> tuple[int, int]:
    """Fill the tallies for a query, and put its candidates in `chosen`. Returns their number and the partner group."""
    for kind in range(len(work.size)):
        for place in range(work.size[kind]):
            entity = work.met[kind, place]
            work.slot[entity] = 0
            for column in range(_COLUMNS):
                work.tally[entity, kind, column] = 0
        work.size[kind] = 0

    none, own, partner = wide(0), past.group[query.subject], wide(-1)
    # The subject's edges of any relation, then those of the query's own.
    for index, major, minor, most in (
        (past.by_source.edges, query.subject, none, wide(_READ_SUBJECT)),
        (past.by_relation.edges, query.relation, query.subject, wide(_READ_REPEATS)),
    ):
        _tally_latest(past, work, query, wide(NEIGHBOURS), index, major, minor, most)
        _tally_older(work, query, index, major, minor, most)
    _tally_latest(past, work, query, wide(POPULAR), past.of_relation, query.relation, none, wide(_READ_RELATION))
    if two_hops:
        _two_hops(past, work, query)
    for place in range(by_rules):
        _tally(work, RULE_ENDS, work.rule_chains.end[place], 1 / (1 + place), False)
    if past.grouped:
        _tally_latest(past, work, query, wide(GROUP), past.of_group, own, none, wide(_READ_GROUP))
        for place in range(work.size[NEIGHBOURS]):
            entity = work.met[NEIGHBOURS, place]
            if past.group[entity] != own:
                _tally(work, OTHER_GROUPS, past.group[entity], work.tally[entity, NEIGHBOURS, RANKING], False)
        if rank(work, wide(OTHER_GROUPS), wide(1), wide(EVERYONE)):
            partner = work.best[0]
            _tally_latest(past, work, query, wide(PARTNER_GROUP), past.of_group, partner, none, wide(_READ_GROUP))

    # Each kind takes its share of the places that the earlier kinds left.
    count = 0
    for kind, share in (
        (NEIGHBOURS, 0.5),
        (RULE_ENDS, 0.25),
        (OLD_NEIGHBOURS, 0.25),
        (GROUP, 0.35),
        (PARTNER_GROUP, 0.25),
        (TWO_HOPS, 0.65),
        (POPULAR, 1.0),
        (NEIGHBOURS, 1.0),
    ):
        for place in range(rank(work, kind, int(share * (len(chosen) - count)), wide(OTHERS))):
            chosen[count] = work.best[place]
            count += 1
            work.slot[work.best[place]] = count
        if kind == NEIGHBOURS and not work.slot[query.subject] and work.tally[query.subject, NEIGHBOURS, ANY] == 0:
            work.slot[query.subject] = -1  # only a fact about itself makes the subject a candidate
    work.slot[query.subject] = max(work.slot[query.subject], 0)
    return count, partner
