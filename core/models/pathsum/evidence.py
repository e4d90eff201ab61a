"""The evidence for each candidate, as arrays that the network can weigh."""

import threading
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ...graph.facts import OBJECT, RELATION, SUBJECT, TIME, Ints, Mask, Singles
from ...graph.index import minor_of, pack
from ...graph.kernel import inlined, inner, lean, wide
from ...rules.rule import LONGEST, NO_STEP
from .past import SCALES, MaskedQuery, Past, Searches, add_counts, age_of
from .rule_chains import ChainRules, follow_rules
from .shortlist import ANY, CHOSEN, GROUP, PARTNER_GROUP, RULE_ENDS, SAME, TWO_HOPS, Workspace, rank, shortlist

Array = TypeVar("Array")

# The features, by column. Each table begins with its decayed counts, which take SCALES columns each.
# An entity: its edges, those with the query's relation, and its latest edge with someone else.
ACTIVITY, RELATION_ACTIVITY = 0, SCALES
LATEST_RECENCY, LATEST_IS_NOW = range(2 * SCALES, ENTITY_FEATURES := 2 * SCALES + 2)
# Surroundings: edges from the subject to the candidate's group, and to the candidate from two groups. Then the
# candidate's tallies in the shortlist, and whether it belongs to either of those groups.
TO_ITS_GROUP, FROM_OWN_GROUP, FROM_PARTNER_GROUP, _GROUP_COUNTS = range(0, 4 * SCALES, SCALES)
TWO_HOPS_ANY, TWO_HOPS_SAME, IN_OWN_GROUP, IN_PARTNER_GROUP, OWN_GROUP_SAME, PARTNER_GROUP_SAME = range(
    _GROUP_COUNTS, SURROUNDING_FEATURES := _GROUP_COUNTS + 6
)
# A link: its facts, the age of the latest, and how its relation compares with the query's.
REPEATS = 0
RECENCY, IS_NOW, IS_STEP_AGO, IS_ASKED, IS_INVERSE, LINK_BIAS = range(SCALES, LINK_FEATURES := SCALES + 6)
# A chain: the ages of its first two hops, whether they run back in time, and the confidence of its rule.
HOP1_RECENCY, HOP1_IS_NOW, HOP2_RECENCY, HOP2_IS_NOW, IN_ORDER, CONFIDENCE, CHAIN_BIAS = range(CHAIN_FEATURES := 7)

_LINK_FACTS = 96  # the latest facts of a pair that are read
_LINKS_PER_PAIR, _LINKS_PER_CANDIDATE = 6, 3  # the most for one candidate, and on average
_SKIPPED = 8  # edges with the subject that are passed over in search of a candidate's latest other edge
_SLOWEST = SCALES - 1  # the count that decays least


class Evidence(NamedTuple, Generic[Array]):
    """For B queries with C candidates each. A `place` is a position in the flattened [B, C]."""

    relation: Array  # [B]
    subject_role: Array  # [B]
    subject: Array  # [B, ENTITY_FEATURES]
    partner_group: Array  # [B], the other group that the subject deals with most, or -1
    candidate: Array  # [B, C], -1 for an empty place
    # These three describe the candidate alone. They are all that the background sees of it.
    candidate_role: Array  # [B, C]
    context: Array  # [B, C, ENTITY_FEATURES]
    latest: Array  # [B, C], 1 + the relation of its latest edge with someone else
    # Surroundings are what lies between the two, short of their own facts: common neighbours and groups.
    surroundings: Array  # [B, C, SURROUNDING_FEATURES]
    grouped: Array  # [B, C], whether any of that comes from groups
    link_place: Array  # [links]
    link_relation: Array  # [links]
    link_features: Array  # [links, LINK_FEATURES]
    chain_place: Array  # [chains]
    chain_relations: Array  # [chains, LONGEST], 1 + each hop's relation, or 0
    chain_edges: Array  # [chains, LONGEST], padded with NO_STEP
    chain_features: Array  # [chains, CHAIN_FEATURES]


Found = Evidence[np.ndarray]  # as gathered: on the CPU, with raw counts


class Gatherer(threading.local):
    """Finds up to so many candidates and chains for each query. Each thread that calls it has its own workspace."""

    def __init__(self, past: Past, rules: ChainRules, candidates: int, chains: int) -> None:
        self.past, self.rules, self.candidates, self.chains = past, rules, candidates, chains
        self.entities = len(past.by_source.edges.offsets) - 1
        self.work = Workspace.empty(self.entities, candidates)

    def gather(self, queries: Ints, hidden: Ints | None = None) -> Found:
        """For queries [B, 3]. In training, `hidden` [B] is the edge that each asks about."""
        size, places, queries = len(queries), (len(queries), self.candidates), np.ascontiguousarray(queries)
        links, chains = size * self.candidates * _LINKS_PER_CANDIDATE, size * self.chains
        found: Found = Evidence(
            relation=queries[:, RELATION].copy(),
            subject_role=self.past.role[queries[:, SUBJECT]],
            subject=np.zeros((size, ENTITY_FEATURES), dtype=np.float32),
            partner_group=np.empty(size, dtype=np.int64),
            candidate=np.full(places, -1),
            candidate_role=np.empty(places, dtype=np.int64),
            context=np.zeros((*places, ENTITY_FEATURES), dtype=np.float32),
            latest=np.zeros(places, dtype=np.int64),
            surroundings=np.zeros((*places, SURROUNDING_FEATURES), dtype=np.float32),
            grouped=np.zeros(places, dtype=np.bool_),
            link_place=np.empty(links, dtype=np.int64),
            link_relation=np.empty(links, dtype=np.int64),
            link_features=np.empty((links, LINK_FEATURES), dtype=np.float32),
            chain_place=np.empty(chains, dtype=np.int64),
            chain_relations=np.empty((chains, LONGEST), dtype=np.int64),
            chain_edges=np.empty((chains, LONGEST), dtype=np.int64),
            chain_features=np.empty((chains, CHAIN_FEATURES), dtype=np.float32),
        )
        if hidden is None or self.past.lag:  # under forecast a query's own fact is beyond its horizon already
            hidden = np.full(size, -1)
        links, chains = _gather(self.past, self.rules, self.work, queries, hidden, self.chains, found)
        found.candidate_role[:] = self.past.role[found.candidate]
        filled = {"link": links, "chain": chains}  # the rows that are kept of link_* and chain_*
        return Evidence(*(array[: filled.get(name.split("_")[0])] for name, array in found._asdict().items()))


@lean
def _gather(
    past: Past, rules: ChainRules, work: Workspace, queries: Ints, hidden: Ints, chains: int, out: Found
) -> tuple[int, int]:
    """Fill `out`, and return its numbers of links and of chains."""
    width, searches = out.candidate.shape[1], work.searches
    link_count = chain_count = wide(0)
    for row in range(len(queries)):
        subject, relation, time = queries[row, 0], queries[row, 1], queries[row, 2]
        answer = past.edges[hidden[row], OBJECT] if hidden[row] >= 0 else -1
        query = MaskedQuery(subject, relation, time, time - past.lag, hidden[row] >> 1, answer)
        by_rules = follow_rules(past, rules, query, work.rule_chains) if chains else wide(0)
        count, out.partner_group[row] = shortlist(past, work, query, out.candidate[row], chains > 0, by_rules)
        chosen, latest, surroundings = out.candidate[row, :count], out.latest[row], out.surroundings[row, :count]

        _describe(past, searches, query, queries[row, :RELATION], relation, out.subject[row : row + 1], latest)
        _describe(past, searches, query, chosen, relation ^ 1, out.context[row, :count], latest)
        for slot, entity in enumerate(chosen):
            searches.major[slot], searches.minor[slot] = subject, entity
        add_counts(past, past.by_pair, searches, time, surroundings, wide(TO_ITS_GROUP))
        limit = link_count + width * _LINKS_PER_CANDIDATE
        for slot, entity in enumerate(chosen):
            link_count = _links(past, query, entity, searches.end[slot], row * width + slot, out, link_count, limit)
        _surround(past, work, query, out.partner_group[row], chosen, surroundings, out.grouped[row])
        chain_count = _chains(past, work, query, row * width, by_rules, chains, out, chain_count)
    return link_count, chain_count


@inner
def _describe(
    past: Past, searches: Searches, query: MaskedQuery, entities: Ints, relation: int, out: Singles, latest: Ints
) -> None:
    """How active entities [n] are, at all and with `relation`, and what each last did with someone else."""
    index = past.by_source.edges
    for row, entity in enumerate(entities):
        searches.major[row], searches.minor[row] = relation, entity
    add_counts(past, past.by_relation, searches, query.time, out, wide(RELATION_ACTIVITY))
    for row, entity in enumerate(entities):
        searches.major[row], searches.minor[row] = entity, 0
    add_counts(past, past.by_source, searches, query.time, out, wide(ACTIVITY))
    for row, entity in enumerate(entities):
        forwards, backwards = entity == query.subject, entity == query.answer
        if query.answer >= 0 and (forwards or backwards):  # take the hidden fact, of age 0, back out
            for scale in range(SCALES):
                out[row, ACTIVITY + scale] -= int(forwards) + int(backwards)
                out[row, RELATION_ACTIVITY + scale] -= forwards if relation == query.relation else backwards
        edge, skipped, latest[row] = searches.end[row], 0, 0
        while edge > index.offsets[entity] and skipped < _SKIPPED and not latest[row]:
            edge -= 1
            if index.target[edge] != query.subject and not (forwards and index.edge[edge] >> 1 == query.hidden):
                age = age_of(index.key[edge], query.time, past.per_step)
                out[row, LATEST_RECENCY], out[row, LATEST_IS_NOW] = past.recency[age], age == 0
                latest[row] = 1 + index.relation[edge]
            else:
                skipped += index.edge[edge] >> 1 != query.hidden


@inner
def _surround(
    past: Past, work: Workspace, query: MaskedQuery, partner_group: int, chosen: Ints, out: Singles, grouped: Mask
) -> None:
    """Common neighbours, and the dealings of groups."""
    own_group, answer, searches = past.group[query.subject], query.answer, work.searches
    # `out` arrives holding the pair's own counts. Those belong to the links, so the groups' counts go without them.
    for slot, entity in enumerate(chosen):
        for scale in range(SCALES):
            out[slot, TO_ITS_GROUP + scale] = out[slot, FROM_OWN_GROUP + scale] = -out[slot, TO_ITS_GROUP + scale]
            if answer >= 0 and entity != answer and past.group[entity] == past.group[answer]:
                out[slot, TO_ITS_GROUP + scale] -= 1 + (answer == query.subject)  # and without the hidden fact
    if past.grouped:
        for slot, entity in enumerate(chosen):
            searches.major[slot], searches.minor[slot] = query.subject, past.group[entity]
        add_counts(past, past.to_group, searches, query.time, out, wide(TO_ITS_GROUP))
        for column, group in ((FROM_OWN_GROUP, own_group), (FROM_PARTNER_GROUP, partner_group)):
            for slot, entity in enumerate(chosen):
                searches.major[slot], searches.minor[slot] = group, entity
            if group >= 0:
                add_counts(past, past.from_group, searches, query.time, out, column)
    for slot, entity in enumerate(chosen):
        row, its_group, tally = out[slot], past.group[entity], work.tally[entity]
        row[TWO_HOPS_ANY], row[TWO_HOPS_SAME] = tally[TWO_HOPS, ANY], tally[TWO_HOPS, SAME]
        if past.grouped and entity != query.subject:
            row[IN_OWN_GROUP], row[IN_PARTNER_GROUP] = its_group == own_group, its_group == partner_group
            row[OWN_GROUP_SAME], row[PARTNER_GROUP_SAME] = tally[GROUP, SAME], tally[PARTNER_GROUP, SAME]
            most = max(row[TO_ITS_GROUP + _SLOWEST], row[FROM_OWN_GROUP + _SLOWEST], row[FROM_PARTNER_GROUP + _SLOWEST])
            grouped[slot] = its_group == own_group or most > 0.01
        else:
            for column in range(_GROUP_COUNTS):
                row[column] = 0


@inlined
def _links(
    past: Past, query: MaskedQuery, entity: int, edge: int, place: int, out: Found, count: int, limit: int
) -> int:
    """One link for each relation among the pair's edges before `edge`: the latest few, and the query's own."""
    index, first, unread, features = past.by_pair.edges, count, _LINK_FACTS, out.link_features
    while unread and edge > index.offsets[query.subject] and minor_of(index.key[edge - 1]) == entity:
        edge -= 1
        if index.edge[edge] >> 1 == query.hidden:
            continue
        unread -= 1
        relation, age = index.relation[edge], age_of(index.key[edge], query.time, past.per_step)
        link = first
        while link < count and out.link_relation[link] != relation:
            link += 1
        if link == count:
            if count == limit or (count - first >= _LINKS_PER_PAIR and relation != query.relation):
                continue
            count += 1
            out.link_place[link], out.link_relation[link], row = place, relation, features[link]
            for scale in range(SCALES):
                row[REPEATS + scale] = 0
            row[RECENCY], row[IS_NOW], row[IS_STEP_AGO] = past.recency[age], age == 0, age == 1
            row[IS_ASKED], row[IS_INVERSE] = relation == query.relation, relation == query.relation ^ 1
            row[LINK_BIAS] = 1
        for scale in range(SCALES):
            features[link, REPEATS + scale] += past.decay[age, scale]
    return count


@inner
def _chains(
    past: Past, work: Workspace, query: MaskedQuery, place: int, by_rules: int, most: int, out: Found, count: int
) -> int:
    """The chains that rules found; then, up to `most`, the best to the candidates with most common neighbours."""
    first = count
    for found in range(by_rules + rank(work, wide(TWO_HOPS), min(most, len(work.best)), wide(CHOSEN))):
        if count - first == most:
            break
        hops, row = out.chain_edges[count], out.chain_features[count]
        if found < by_rules:
            entity, row[CONFIDENCE] = work.rule_chains.end[found], work.rule_chains.confidence[found]
            for hop in range(LONGEST):
                hops[hop] = work.rule_chains.edges[found, hop]
        else:
            entity, row[CONFIDENCE] = work.best[found - by_rules], 0
            hops[0], hops[1], hops[2] = work.best_chain[entity, 0], work.best_chain[entity, 1], NO_STEP
        if not work.slot[entity] or (found >= by_rules and work.tally[entity, RULE_ENDS, ANY]):
            continue
        out.chain_place[count] = place + work.slot[entity] - 1
        for hop in range(LONGEST):
            out.chain_relations[count, hop] = 0 if hops[hop] == NO_STEP else 1 + past.edges[hops[hop], RELATION]
        first_time, second_time = past.edges[hops[0], TIME], past.edges[hops[1], TIME]
        age = age_of(pack(0, first_time), query.time, past.per_step)
        row[HOP1_RECENCY], row[HOP1_IS_NOW] = past.recency[age], age == 0
        age = age_of(pack(0, second_time), query.time, past.per_step)
        row[HOP2_RECENCY], row[HOP2_IS_NOW] = past.recency[age], age == 0
        row[IN_ORDER], row[CHAIN_BIAS] = first_time >= second_time, 1
        count += 1
    return count
