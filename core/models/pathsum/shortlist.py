"""Choosing a query's candidates: its neighbours new and old, theirs, its group's, and the relation's favourites."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import Floats, Ints, Singles
from ...graph.index import MAX_TIME, Index, minor_of, span
from ...graph.kernel import inlined, inner, wide
from .history import Ask, History, Searches, age_of, end_of
from .ruled import LONGEST, MOST_CHAINS

# What a tally is of. CIRCLE is the other group that the subject deals with most; GROUPS tallies groups, not entities.
# PARTNERS are the subject's neighbours from before the edges that NEIGHBOURS reads.
NEIGHBOURS, PARTNERS, TWO_HOPS, GROUP, CIRCLE, POPULAR, RULED, GROUPS = range(_KINDS := 8)
# Columns of a tally: recency-weighted edges, those of them with the query's relation, and what ranks the entity.
ANY, SAME, RANKING = range(3)
# Whom to rank: anyone, the candidates chosen so far, or the others.
EVERYONE, CHOSEN, OTHERS = range(3)

_MIDDLES = 12
_READ_SUBJECT, _READ_REPEATS, _READ_MIDDLE, _READ_GROUP, _READ_RELATION = 256, 32, 40, 160, 128
_SAMPLED = 96


class Tallies(NamedTuple):
    """Work space. Only the entries listed in `met` are not zero, so clearing it costs no more than filling it."""

    score: Singles  # [entities, kinds, 3]
    met: Ints  # [kinds, most]
    size: Ints  # [kinds]
    first_edge: Ints  # [entities], the subject's latest edge to each neighbour
    chain: Ints  # [entities, 2], the best two edges to each entity
    chain_score: Floats
    slot: Ints  # [entities], 1 + the place among the candidates
    best: Ints
    circle: Ints  # [1]
    searches: Searches
    ruled: Ints  # as from `follow_rules`


def new_tallies(entities: int, candidates: int) -> Tallies:
    def integers(*shape: int) -> Ints:
        return np.zeros(shape, dtype=np.int64)

    return Tallies(
        score=np.zeros((entities, _KINDS, 3), dtype=np.float32),
        met=integers(_KINDS, 1 + max(_MIDDLES * _READ_MIDDLE, _READ_SUBJECT + _READ_REPEATS)),
        size=integers(_KINDS),
        first_edge=integers(entities),
        chain=integers(entities, 2),
        chain_score=np.zeros(entities),
        slot=integers(entities),
        best=integers(max(candidates, _MIDDLES)),
        circle=integers(1),
        ruled=integers(MOST_CHAINS, 2 + LONGEST),
        searches=Searches(*integers(4, candidates)),
    )


@inlined
def _add(tallies: Tallies, kind: int, entity: int, weight: float, same: bool) -> bool:
    """Returns whether the entity is new to this tally."""
    new: bool = tallies.score[entity, kind, ANY] == 0
    tallies.met[kind, tallies.size[kind]] = entity  # kept only if new; a branch here would be mispredicted
    tallies.size[kind] += new
    tallies.score[entity, kind, ANY] += weight
    tallies.score[entity, kind, SAME] += weight * same
    tallies.score[entity, kind, RANKING] += weight * (1 + 3 * same)
    return new


@inner
def _read(
    history: History, tallies: Tallies, ask: Ask, kind: int, index: Index, major: int, minor: int, most: int
) -> None:
    """Tally the targets of the `most` latest edges of (major, minor)."""
    edge = end_of(index, major, minor, ask.time - history.lag)
    while most and edge > index.offsets[major] and minor_of(index.key[edge - 1]) == minor:
        edge -= 1
        if index.edge[edge] >> 1 != ask.hidden:
            most -= 1
            target = wide(index.target[edge])
            weight = history.recency[age_of(index.key[edge], ask.time, history.per_step)]
            if _add(tallies, kind, target, weight, index.relation[edge] == ask.relation) and kind == NEIGHBOURS:
                tallies.first_edge[target] = index.edge[edge]


@inner
def _sample(history: History, tallies: Tallies, ask: Ask, index: Index, major: int, minor: int, read: int) -> None:
    """Tally an even sample of the edges of (major, minor) before the `read` latest. Age does not count here."""
    first, stop = span(index, major, minor, -MAX_TIME, ask.time - history.lag)
    while read and stop > first:
        stop -= 1
        read -= index.edge[stop] >> 1 != ask.hidden
    for edge in range(first, stop, 1 + (stop - first) // _SAMPLED):
        if index.edge[edge] >> 1 != ask.hidden:
            _add(tallies, PARTNERS, wide(index.target[edge]), 1.0, False)


@inner
def rank(tallies: Tallies, kind: int, most: int, among: int) -> int:
    """Put a tally's best in tallies.best, in order, and return their number."""
    found = 0
    for place in range(tallies.size[kind] if most else 0):
        entity = tallies.met[kind, place]
        score = tallies.score[entity, kind, RANKING]
        if among == (CHOSEN if tallies.slot[entity] == 0 else OTHERS) or (
            found == most and score <= tallies.score[tallies.best[most - 1], kind, RANKING]
        ):
            continue
        found = min(found + 1, most)
        at = found - 1
        while at and tallies.score[tallies.best[at - 1], kind, RANKING] < score:
            tallies.best[at] = tallies.best[at - 1]
            at -= 1
        tallies.best[at] = entity
    return found


@inner
def _two_hops(history: History, tallies: Tallies, ask: Ask) -> None:
    """A random walk's view: each middle passes its share on, divided among its latest edges."""
    index = history.by_source.edges
    middles, total = rank(tallies, wide(NEIGHBOURS), wide(_MIDDLES), wide(EVERYONE)), 0.0
    for place in range(middles):
        total += tallies.score[tallies.best[place], NEIGHBOURS, RANKING]
    for place in range(middles):
        middle, most = tallies.best[place], _READ_MIDDLE
        share = np.sqrt(tallies.score[middle, NEIGHBOURS, RANKING] / total)
        edge = end_of(index, middle, 0, ask.time - history.lag)
        while most and edge > index.offsets[middle] and middle != ask.subject:
            edge -= 1
            if index.edge[edge] >> 1 == ask.hidden:
                continue
            most -= 1
            target = wide(index.target[edge])
            if target != ask.subject and target != middle:
                weight = share * history.recency[age_of(index.key[edge], ask.time, history.per_step)]
                new = _add(tallies, TWO_HOPS, target, weight, index.relation[edge] == ask.relation)
                if new or weight > tallies.chain_score[target]:
                    tallies.chain_score[target] = weight
                    tallies.chain[target, 0], tallies.chain[target, 1] = tallies.first_edge[middle], index.edge[edge]


@inner
def shortlist(history: History, tallies: Tallies, ask: Ask, chosen: Ints, two_hops: bool, ruled: int) -> int:
    """Fill the tallies for a query, put its candidates in `chosen`, and return their number."""
    for kind in range(len(tallies.size)):
        for place in range(tallies.size[kind]):
            entity = tallies.met[kind, place]
            tallies.slot[entity] = 0
            for column in range(3):
                tallies.score[entity, kind, column] = 0
        tallies.size[kind] = 0

    none, own = wide(0), history.group[ask.subject]
    neighbours, popular, group, circle = wide(NEIGHBOURS), wide(POPULAR), wide(GROUP), wide(CIRCLE)
    _read(history, tallies, ask, neighbours, history.by_source.edges, ask.subject, none, wide(_READ_SUBJECT))
    _read(history, tallies, ask, neighbours, history.by_relation.edges, ask.relation, ask.subject, wide(_READ_REPEATS))
    _sample(history, tallies, ask, history.by_source.edges, ask.subject, none, wide(_READ_SUBJECT))
    _sample(history, tallies, ask, history.by_relation.edges, ask.relation, ask.subject, wide(_READ_REPEATS))
    _read(history, tallies, ask, popular, history.of_relation, ask.relation, none, wide(_READ_RELATION))
    if two_hops:
        _two_hops(history, tallies, ask)
    for place in range(ruled):
        _add(tallies, RULED, tallies.ruled[place, 1], 1 / (1 + place), False)
    tallies.circle[0] = -1
    if history.grouped:
        _read(history, tallies, ask, group, history.of_group, own, none, wide(_READ_GROUP))
        for place in range(tallies.size[NEIGHBOURS]):
            entity = tallies.met[NEIGHBOURS, place]
            if history.group[entity] != own:
                _add(tallies, GROUPS, history.group[entity], tallies.score[entity, NEIGHBOURS, RANKING], False)
        if rank(tallies, wide(GROUPS), wide(1), wide(EVERYONE)):
            tallies.circle[0] = tallies.best[0]
            _read(history, tallies, ask, circle, history.of_group, tallies.circle[0], none, wide(_READ_GROUP))

    # Each kind takes its share of the places that the earlier kinds left.
    count = 0
    for kind, share in (
        (NEIGHBOURS, 0.5),
        (RULED, 0.25),
        (PARTNERS, 0.25),
        (GROUP, 0.35),
        (CIRCLE, 0.25),
        (TWO_HOPS, 0.65),
        (POPULAR, 1.0),
        (NEIGHBOURS, 1.0),
    ):
        for place in range(rank(tallies, kind, int(share * (len(chosen) - count)), wide(OTHERS))):
            chosen[count] = tallies.best[place]
            count += 1
            tallies.slot[tallies.best[place]] = count
        if kind == NEIGHBOURS and not tallies.slot[ask.subject] and tallies.score[ask.subject, NEIGHBOURS, ANY] == 0:
            tallies.slot[ask.subject] = -1  # only a fact about itself makes the subject a candidate
    tallies.slot[ask.subject] = max(tallies.slot[ask.subject], 0)
    return count
