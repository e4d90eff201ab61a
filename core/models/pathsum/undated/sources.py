"""Where a query's evidence comes from. A *source*, a rule or a trait, leads to many entities, and each is an *item*."""

from typing import NamedTuple

import numpy as np

from ....graph.facts import Ints, Singles
from ....graph.kernel import inlined, inner, lean, wide
from ....rules.rule import NO_STEP
from .graph import ANY, COMMON, Graph, Narrow, edges_of, fan_of, keep_best, size_of, spaced
from .mining import LONGEST

CHAIN, NEAR, LIKE_SUBJECT, LIKE_ANSWERS = range(KINDS := 4)  # NEAR is a chain along any relations
# A source: how well it does in general, how much that rests on, how many new entities it leads to, how much of it got
# anywhere, and how it does on this query's known answers, as a share of its own and of them.
RELIABILITY, BASIS, BREADTH, ARRIVED, ON_KNOWN, OF_KNOWN = range(SOURCE_FEATURES := 6)
# An entity's tallies: the sum of each kind's strengths, then their largest, and whether a fact joins it to the subject.
SUM, LARGEST, LINKED, TALLIES = 0, KINDS, 2 * KINDS, 2 * KINDS + 1
KNOWN, UNMET = -1, 0  # in `Workspace.row`

READS = 512  # edges for one step of a chain, or for one trait
TRAITS = 48  # of each kind of look-alike
_MEMBERS, _PEERS, _ANSWERS = 128, 32, 24  # read of one trait, used of those, and read of the known answers
_SOURCES, _ITEMS, _ROWS = range(3)


class Rules(NamedTuple):
    body: Ints  # [directed relations, rules, LONGEST], in the order of a dictionary, padded with NO_STEP
    record: Singles  # [directed relations, rules, 2]: answers found, and Σ √share offered


class Workspace(NamedTuple):
    """For one query at a time."""

    count: Ints  # of sources, items and rows
    row: Narrow  # [entities]: 1 + its column of `tally`, KNOWN for a known answer, or UNMET
    met: Narrow  # [rows], the entities
    tally: Singles  # [rows, TALLIES]
    mass: Singles  # [entities, 2], zero between uses
    front: Narrow  # [LONGEST + 1, READS]: where a walk stands after each hop
    carried: Singles  # [LONGEST + 1, READS, 2]: the chance of going there, and of coming back
    width: Ints  # [LONGEST + 1]
    onward: Ints  # [READS, 3]: the places of a front that can go on, each with its first edge and their number
    votes: Narrow  # [fans], zero between uses
    voted: Narrow
    best: Narrow  # [TRAITS]
    best_score: Singles
    source: Ints  # [sources, 4]: its kind, its rule or its trait's relation, its trait's entity, and its last item + 1
    source_features: Singles
    item_row: Narrow
    item_share: Singles  # [items, 2]: how much of the source leads there, and how much of the entity leads back

    @classmethod
    def empty(cls, graph: Graph, rules: int) -> "Workspace":
        entities, sources = len(graph.first_fan) - 1, rules + 2 * TRAITS
        rows = min(entities, sources * READS + COMMON + 1) + 1
        return cls(
            count=np.zeros(3, dtype=np.int64),
            row=np.zeros(entities, dtype=np.int32),
            met=np.zeros(rows, dtype=np.int32),
            tally=np.zeros((rows, TALLIES), dtype=np.float32),
            mass=np.zeros((entities, 2), dtype=np.float32),
            front=np.zeros((LONGEST + 1, READS + 1), dtype=np.int32),
            carried=np.ones((LONGEST + 1, READS + 1, 2), dtype=np.float32),
            width=np.ones(LONGEST + 1, dtype=np.int64),
            onward=np.zeros((READS + 1, 3), dtype=np.int64),
            votes=np.zeros(len(graph.relation), dtype=np.int32),
            voted=np.zeros(max(_ANSWERS, 1) * TRAITS + 1, dtype=np.int32),
            best=np.zeros(TRAITS, dtype=np.int32),
            best_score=np.zeros(TRAITS, dtype=np.float32),
            source=np.zeros((sources, 4), dtype=np.int64),
            source_features=np.zeros((sources, SOURCE_FEATURES), dtype=np.float32),
            item_row=np.zeros(sources * READS, dtype=np.int32),
            item_share=np.zeros((sources * READS, 2), dtype=np.float32),
        )


@inner
def mark_known(graph: Graph, work: Workspace, subject: int, relation: int, mark: int) -> int:
    """Begin a query with KNOWN and end it with UNMET. Returns the number of its known answers."""
    for row in range(work.count[_ROWS]):
        work.row[work.met[row]] = UNMET
    work.count[_SOURCES] = work.count[_ITEMS] = work.count[_ROWS] = 0
    first, size = edges_of(graph, subject, relation)
    for edge in range(first, first + size):
        work.row[graph.target[edge]] = mark
    return size


@inlined
def meet(work: Workspace, entity: int) -> int:
    """The row of an entity that is no known answer."""
    if work.row[np.uint64(entity)] == UNMET:
        row = work.count[_ROWS]
        work.met[row], work.row[entity], work.count[_ROWS] = entity, row + 1, row + 1
        for column in range(TALLIES):
            work.tally[row, column] = 0
    return wide(work.row[np.uint64(entity)] - 1)


@lean
def step(graph: Graph, work: Workspace, hop: int, relation: int) -> None:
    """One step of a random walk from `front[hop]`. It never passes the subject again, and likelier places read more."""
    front, carried, reached = work.front[hop], work.carried[hop], work.front[hop + 1]
    places, edges_left, unspent = 0, 0, 0.0
    for place in range(work.width[hop]):
        first, size = edges_of(graph, wide(front[place]), relation)
        work.onward[places, 0], work.onward[places, 1], work.onward[places, 2] = place, first, size
        places, edges_left, unspent = places + (size > 0), edges_left + size, unspent + carried[place, 0] * (size > 0)
    count, left, credit = 0, READS, 0.5
    for each in range(places):
        place, first, reads = work.onward[each, 0], work.onward[each, 1], work.onward[each, 2]
        size, there, back = reads, carried[place, 0], carried[place, 1]
        if edges_left > left:
            credit += left * there / max(unspent, there)
            reads = min(int(credit), left)
            credit -= int(credit)
        edges_left, unspent = edges_left - size, unspent - there
        if reads:
            edges = spaced(first, size, reads)
            left, there = left - len(edges), there / np.float32(len(edges))
            for edge in edges:
                target = np.uint64(graph.target[np.uint64(edge)])
                reached[np.uint64(count)] = target  # kept only if new; a branch here would be mispredicted
                count += work.mass[target, 0] == 0
                work.mass[target, 0] += there
                work.mass[target, 1] += back
    kept, subject, inverse = 0, work.front[0, 0], relation if relation == ANY else relation ^ 1
    for place in range(count):
        entity = reached[kept] = reached[place]
        work.carried[hop + 1, kept, 0] = work.mass[entity, 0]
        work.carried[hop + 1, kept, 1] = work.mass[entity, 1] / np.float32(edges_of(graph, wide(entity), inverse)[1])
        work.mass[entity, 0] = work.mass[entity, 1] = 0
        kept += entity != subject
    work.width[hop + 1] = kept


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
            _offer(work, wide(hop), kind, wide(rule), wide(-1), (found + 0.1) / (offered + 5), float(found), known)


@inner
def _offer(
    work: Workspace, level: int, kind: int, what: int, middle: int, reliability: float, basis: float, known: int
) -> None:
    """Make a source of `front[level]`, unless it leads to known answers alone."""
    front, carried = work.front[level], work.carried[level]
    first = item = work.count[_ITEMS]
    new = old = np.float32(0)
    for place in range(work.width[level]):
        if work.row[np.uint64(front[place])] == KNOWN:
            old += carried[place, 0]
        else:
            new += carried[place, 0]
            work.item_row[item] = meet(work, wide(front[place]))
            work.item_share[item, 0], work.item_share[item, 1] = carried[place, 0], carried[place, 1]
            item += 1
    if item == first:
        return
    scale, trust = np.float32(1 / new if kind <= NEAR else 1), np.float32(reliability)
    for each in range(np.uint64(first), np.uint64(item)):
        share = work.item_share[each, 0] = work.item_share[each, 0] * scale
        strength, tally = (
            trust * (np.sqrt(share) if kind <= NEAR else share),
            work.tally[np.uint64(work.item_row[each])],
        )
        tally[SUM + kind] += strength if kind <= NEAR else strength * strength
        tally[LARGEST + kind] = max(tally[LARGEST + kind], strength)
    source, features = work.source[work.count[_SOURCES]], work.source_features[work.count[_SOURCES]]
    source[0], source[1], source[2], source[3] = kind, what, middle, item
    features[RELIABILITY], features[BASIS], features[BREADTH], features[ARRIVED] = reliability, basis, item - first, new
    features[ON_KNOWN], features[OF_KNOWN] = old / (old + new), (work.width[level] - item + first) / max(known, 1)
    work.count[_SOURCES] += 1
    work.count[_ITEMS] = item


@inlined
def _quota(left: int, fans: int) -> int:
    """Of an entity's edges, those of a rare relation are all read, and the others share what is left."""
    return min(max(2 * left // (fans + 1), 1), left)


@lean
def like_subject(graph: Graph, work: Workspace, subject: int, relation: int, known: int) -> None:
    """For each trait (R′, M) of the subject's: the answers of others who have it."""
    left, front, carried = TRAITS, work.front[1], work.carried[1]
    for fan in range(graph.first_fan[subject], graph.first_fan[subject + 1]):
        if not left:
            break
        traits = spaced(wide(graph.start[fan]), size_of(graph, fan), _quota(left, graph.first_fan[subject + 1] - fan))
        for trait in traits:
            members, peers, count, unread = wide(graph.mirror[trait]), 0, 0, READS
            for member in spaced(wide(graph.start[members]), size_of(graph, members), wide(_MEMBERS)):
                first, size = edges_of(graph, wide(graph.target[member]), relation)
                if size and graph.target[member] != subject:
                    peers += 1
                    for edge in spaced(first, size, min(unread, READS // 4)):
                        target = np.uint64(graph.target[np.uint64(edge)])
                        front[np.uint64(count)] = target
                        count += work.mass[target, 0] == 0
                        work.mass[target, 0] += 1
                        unread -= 1
                    if peers == _PEERS or unread < _PEERS:
                        break
            kept = 0
            for place in range(count):
                entity = front[kept] = front[place]
                votes, work.mass[entity, 0] = work.mass[entity, 0], 0
                carried[kept, 0] = votes / np.float32(peers + 2)
                carried[kept, 1] = votes / np.float32(edges_of(graph, wide(entity), relation ^ 1)[1])
                kept += entity != subject
            work.width[1], left = kept, left - (kept > 0)
            step_, middle = wide(graph.relation[fan]), wide(graph.target[trait])
            _offer(work, wide(1), wide(LIKE_SUBJECT), step_, middle, 1.0, float(peers), known)


@lean
def like_answers(graph: Graph, work: Workspace, subject: int, relation: int, known: int) -> None:
    """The traits (R′, M) that known answers have out of the ordinary, and who else has them."""
    answers, count = spaced(edges_of(graph, subject, relation)[0], known, wide(_ANSWERS)), 0
    for answer in answers:
        entity, left = graph.target[answer], TRAITS
        for fan in range(graph.first_fan[entity], graph.first_fan[entity + 1]):
            if left:
                quota = _quota(left, graph.first_fan[entity + 1] - fan)
                for trait in spaced(wide(graph.start[fan]), size_of(graph, fan), quota):
                    if graph.target[trait] != subject:
                        work.voted[count] = trait
                        count += work.votes[graph.mirror[trait]] == 0
                        work.votes[graph.mirror[trait]] += 1
                        left -= 1
    for place in range(TRAITS):
        work.best_score[place] = 0
    for trait in work.voted[:count]:
        votes, size = work.votes[graph.mirror[trait]], size_of(graph, wide(graph.mirror[trait]))
        work.votes[graph.mirror[trait]] = 0
        if size > votes:
            keep_best(work.best, work.best_score, trait, np.float32(votes * np.sqrt(votes) / (size + 4)))
    front, carried = work.front[1], work.carried[1]
    for place in range(TRAITS):
        if not work.best_score[place]:
            break
        members = wide(graph.mirror[work.best[place]])
        count = answering = agreeing = 0
        for member in spaced(wide(graph.start[members]), size_of(graph, members), wide(READS // 2)):
            entity = front[count] = graph.target[member]
            carried[count, 1] = 1 / np.float32(size_of(graph, wide(graph.mirror[member])))
            answering += fan_of(graph, wide(entity), relation ^ 1) != len(graph.relation) - 1
            agreeing += work.row[entity] == KNOWN
            count += entity != subject
        work.width[1] = count
        for each in range(count):
            carried[each, 0] = (agreeing + 0.1) / (answering + 2)
        step_, middle = wide(graph.relation[members] ^ 1), wide(graph.target[work.best[place]])
        _offer(work, wide(1), wide(LIKE_ANSWERS), step_, middle, 1.0, float(agreeing), known)
