"""Where a query's evidence comes from. A *source*, a rule or a trait, leads to many entities, and each is an *item*."""

from typing import NamedTuple

import numpy as np

from ....graph.facts import Ints, Singles
from ....graph.kernel import inlined, inner, lean, single, unsigned, wide
from ....rules.rule import NO_STEP
from .graph import ANY, COMMON, Graph, Narrow, edges_of
from .mining import LONGEST

CHAIN, NEAR, LIKE_SUBJECT, LIKE_ANSWERS = range(KINDS := 4)  # NEAR is a chain along any relations
# A source: how well it does in general, how much that rests on, how many new entities it leads to, how much of it got
# anywhere, and how it does on this query's known answers, as a share of its own and of them.
RELIABILITY, BASIS, BREADTH, ARRIVED, ON_KNOWN, OF_KNOWN = range(SOURCE_FEATURES := 6)
# An entity's tallies: the sum of each kind's strengths, then their largest, and whether a fact joins it to the subject.
SUM, LARGEST, LINKED, TALLIES = 0, KINDS, 2 * KINDS, 2 * KINDS + 1
KNOWN, UNMET = -1, 0  # in `Workspace.row`

TRAITS = 48  # of each kind of look-alike
ANSWERS_READ = 24  # of the known ones
SOURCES, _ITEMS, ROWS = range(3)


class Rules(NamedTuple):
    body: Ints  # [directed relations, rules, LONGEST], in the order of a dictionary, padded with NO_STEP
    record: Singles  # [directed relations, rules, 2]: answers found, and Σ √share offered


class Workspace(NamedTuple):
    """For one query at a time."""

    reads: int  # the most edges for one step of a chain, or for one trait
    used: Ints  # sources, items and rows
    row: Narrow  # [entities]: 1 + its column of `tally`, KNOWN for a known answer, or UNMET
    met: Narrow  # [rows], the entities
    tally: Singles  # [rows, TALLIES]
    mass: Singles  # [entities, 2], zero between uses
    front: Narrow  # [LONGEST + 1, reads]: where a walk stands after each hop
    carried: Singles  # [LONGEST + 1, reads, 2]: the chance of going there, and of coming back
    width: Ints  # [LONGEST + 1]
    onward: Ints  # [reads, 3]: the places of a front that can go on, each with its first edge and their number
    votes: Narrow  # [fans], zero between uses
    voted: Narrow
    best: Narrow  # [TRAITS]
    best_score: Singles
    source: Ints  # [sources, 4]: its kind, its rule or its trait's relation, its trait's entity, and its last item + 1
    source_features: Singles
    item_row: Narrow
    item_share: Singles  # [items, 2]: how much of the source leads there, and how much of the entity leads back

    @classmethod
    def empty(cls, graph: Graph, rules: int, reads: int) -> "Workspace":
        entities, sources = len(graph.first_fan) - 1, rules + 2 * TRAITS
        rows = min(entities, sources * reads + COMMON + 1) + 1
        return cls(
            reads=reads,
            used=np.zeros(3, dtype=np.int64),
            row=np.zeros(entities, dtype=np.int32),
            met=np.zeros(rows, dtype=np.int32),
            tally=np.zeros((rows, TALLIES), dtype=np.float32),
            mass=np.zeros((entities, 2), dtype=np.float32),
            front=np.zeros((LONGEST + 1, reads + 1), dtype=np.int32),
            carried=np.ones((LONGEST + 1, reads + 1, 2), dtype=np.float32),
            width=np.ones(LONGEST + 1, dtype=np.int64),
            onward=np.zeros((reads + 1, 3), dtype=np.int64),
            votes=np.zeros(len(graph.relation), dtype=np.int32),
            voted=np.zeros(ANSWERS_READ * TRAITS + 1, dtype=np.int32),
            best=np.zeros(TRAITS, dtype=np.int32),
            best_score=np.zeros(TRAITS, dtype=np.float32),
            source=np.zeros((sources, 4), dtype=np.int64),
            source_features=np.zeros((sources, SOURCE_FEATURES), dtype=np.float32),
            item_row=np.zeros(sources * reads, dtype=np.int32),
            item_share=np.zeros((sources * reads, 2), dtype=np.float32),
        )


@inner
def mark_known(graph: Graph, work: Workspace, subject: int, relation: int, mark: int) -> int:
    """Begin a query with KNOWN and end it with UNMET. Returns the number of its known answers."""
    for row in range(work.used[ROWS]):
        work.row[work.met[row]] = UNMET
        for column in range(TALLIES):
            work.tally[row, column] = 0
    work.used[SOURCES] = work.used[_ITEMS] = work.used[ROWS] = 0
    first, size = edges_of(graph, subject, relation)
    for edge in range(first, first + size):
        work.row[graph.target[edge]] = mark
    return size


@inlined
def meet(work: Workspace, entity: int) -> int:
    """The row of an entity that is no known answer."""
    rows, row = work.used[ROWS], wide(work.row[unsigned(entity)])
    row += (rows + 1) * (row == UNMET)
    work.met[unsigned(rows)], work.row[unsigned(entity)], work.used[ROWS] = entity, row, max(rows, row)
    return wide(row - 1)


@lean
def step(graph: Graph, work: Workspace, hop: int, relation: int) -> None:
    """One step of a random walk from `front[hop]`. It never passes the subject again, and likelier places read more."""
    front, carried, reached = work.front[hop], work.carried[hop], work.front[hop + 1]
    onward, mass, places, edges_left, unspent = work.onward, work.mass, unsigned(0), 0, single(0)
    for place in range(unsigned(work.width[hop])):
        first, size = edges_of(graph, wide(front[place]), relation)
        onward[places, 0], onward[places, 1], onward[places, 2] = place, first, size
        places, edges_left = places + unsigned(size > 0), edges_left + size
        unspent += carried[place, 0] * single(size > 0)
    count, left, credit = unsigned(0), work.reads, 0.5
    reads_per_chance = left / unspent if edges_left > left else np.inf
    for each in range(places):
        place, edge, size = unsigned(onward[each, 0]), onward[each, 1], onward[each, 2]
        there, back, stop, stride = carried[place, 0], carried[place, 1], edge + size, 1
        credit += min(there * reads_per_chance, left)
        reads = min(int(credit), left)
        if size > reads:
            if not reads:
                continue
            stride = (size + reads - 1) // reads
            edge += stride >> 1
            size = (stop - edge + stride - 1) // stride
        credit, left, there = credit - size, left - size, there / single(size)
        while edge < stop:
            target = unsigned(graph.target[unsigned(edge)])
            reached[count] = target  # kept only if new; a branch here would be mispredicted
            count += unsigned(mass[target, 0] == 0)
            mass[target, 0] += there
            mass[target, 1] += back * graph.back[unsigned(edge)]
            edge += stride
    work.width[hop + 1] = settle(work, hop + 1, wide(count), wide(work.front[0, 0]), single(1))


@inlined
def settle(work: Workspace, level: int, count: int, subject: int, scale: float) -> int:
    """Move the mass of the entities in `front[level]` to `carried`, leaving out the subject. Returns their number."""
    front, carried, kept = work.front[level], work.carried[level], unsigned(0)
    for place in range(unsigned(count)):
        entity = unsigned(front[place])
        front[kept], carried[kept, 0], carried[kept, 1] = entity, scale * work.mass[entity, 0], work.mass[entity, 1]
        work.mass[entity, 0] = work.mass[entity, 1] = 0
        kept += unsigned(wide(entity) != subject)
    return wide(kept)


@lean
def follow_rules(graph: Graph, rules: Rules, work: Workspace, subject: int, relation: int, known: int) -> None:
    """Each rule goes on from the steps that it shares with the one before."""
    bodies, work.front[0, 0] = rules.body[relation], subject
    for rule in range(len(bodies)):
        hop = 0
        while rule and hop < LONGEST and bodies[rule, hop] == bodies[rule - 1, hop] != NO_STEP:
            hop += 1
        while hop < LONGEST and bodies[rule, hop] != NO_STEP:
            step(graph, work, hop, bodies[rule, hop])
            hop += 1
        if hop:
            found, offered = rules.record[relation, rule, 0], rules.record[relation, rule, 1]
            kind = wide(NEAR if bodies[rule, 0] == ANY else CHAIN)
            offer(work, wide(hop), kind, wide(rule), wide(-1), (found + 0.1) / (offered + 5), float(found), known)


@inner
def offer(
    work: Workspace, level: int, kind: int, what: int, middle: int, reliability: float, basis: float, known: int
) -> None:
    """Make a source of `front[level]`, unless it leads to known answers alone."""
    front, carried = work.front[level], work.carried[level]
    first = item = work.used[_ITEMS]
    new = old = single(0)
    for place in range(unsigned(work.width[level])):
        is_known = single(work.row[unsigned(front[place])] == KNOWN)
        old, new = old + carried[place, 0] * is_known, new + carried[place, 0] * (single(1) - is_known)
    if not new:
        return
    scale, trust = single(1 / new if kind <= NEAR else 1), single(reliability)
    for place in range(unsigned(work.width[level])):
        if work.row[unsigned(front[place])] != KNOWN:
            row, share = meet(work, wide(front[place])), carried[place, 0] * scale
            at, tally = unsigned(item), work.tally[unsigned(row)]
            work.item_row[at], work.item_share[at, 0], work.item_share[at, 1] = row, share, carried[place, 1]
            strength = trust * (np.sqrt(share) if kind <= NEAR else share)
            tally[unsigned(SUM + kind)] += strength if kind <= NEAR else strength * strength
            tally[unsigned(LARGEST + kind)] = max(tally[unsigned(LARGEST + kind)], strength)
            item += 1
    source, features = work.source[work.used[SOURCES]], work.source_features[work.used[SOURCES]]
    source[0], source[1], source[2], source[3] = kind, what, middle, item
    features[RELIABILITY], features[BASIS], features[BREADTH], features[ARRIVED] = reliability, basis, item - first, new
    features[ON_KNOWN], features[OF_KNOWN] = old / (old + new), (work.width[level] - item + first) / max(known, 1)
    work.used[SOURCES] += 1
    work.used[_ITEMS] = item
