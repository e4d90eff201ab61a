"""The evidence for each candidate, as arrays that the network can weigh.

Counts are raw here; the network takes their logarithms.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ...graph.facts import OBJECT, RELATION, TIME, Ints, Mask, Singles
from ...graph.index import minor_of, pack
from ...graph.kernel import inlined, inner, lean, wide
from ...rules.rule import NO_STEP
from .history import SCALES, Ask, History, Searches, add_counts, age_of
from .ruled import LONGEST, Guides, follow_rules
from .shortlist import ANY, CHOSEN, CIRCLE, GROUP, RULED, SAME, TWO_HOPS, Tallies, rank, shortlist

Array = TypeVar("Array")

SUBJECT_FEATURES = 2 * SCALES + 2
CONTEXT_FEATURES = 2 * SCALES + 2
SURROUNDING_FEATURES = 3 * SCALES + 6
LINK_FEATURES = SCALES + 6
CHAIN_FEATURES = 7
_LINK_FACTS = 96  # the latest facts of a pair that are read
_LINKS_PER_PAIR, _LINKS_PER_CANDIDATE = 6, 3  # the most for one candidate, and on average
_SKIPPED = 8  # edges with the subject that are passed over in search of a candidate's latest other edge


class Evidence(NamedTuple, Generic[Array]):
    """For B queries with C candidates each. A `place` is a position in the flattened [B, C]."""

    subject: Array  # [B, SUBJECT_FEATURES]
    circle: Array  # [B], the other group whose doings were read, or -1
    candidate: Array  # [B, C], -1 for an empty place
    # Context describes the candidate alone. It is all that the background sees.
    context: Array  # [B, C, CONTEXT_FEATURES]
    latest: Array  # [B, C], 1 + the relation of its latest edge with someone else
    # Surroundings are what lies between the two, short of their own facts: common neighbours and groups.
    surroundings: Array  # [B, C, SURROUNDING_FEATURES]
    grouped: Array  # [B, C], whether any of that comes from groups
    link: Array  # [links, 2]: place, relation
    link_features: Array
    chain: Array  # [chains, 7]: place; 1 + each hop's relation, or 0; each hop's edge, or NO_STEP
    chain_features: Array


def gather(
    history: History,
    guides: Guides,
    tallies: Tallies,
    edges: Ints,
    queries: Ints,
    hidden: Ints,
    candidates: int,
    chains: int,
) -> Evidence[np.ndarray]:
    """For queries [B, 3]. `hidden` [B] is the edge that each training query asks about, or -1."""
    size, links = len(queries), len(queries) * candidates * _LINKS_PER_CANDIDATE
    found = Evidence[np.ndarray](
        subject=np.zeros((size, SUBJECT_FEATURES), dtype=np.float32),
        circle=np.empty(size, dtype=np.int64),
        candidate=np.full((size, candidates), -1),
        context=np.zeros((size, candidates, CONTEXT_FEATURES), dtype=np.float32),
        latest=np.zeros((size, candidates), dtype=np.int64),
        surroundings=np.zeros((size, candidates, SURROUNDING_FEATURES), dtype=np.float32),
        grouped=np.zeros((size, candidates), dtype=np.bool_),
        link=np.empty((links, 2), dtype=np.int64),
        link_features=np.empty((links, LINK_FEATURES), dtype=np.float32),
        chain=np.empty((size * chains, 1 + 2 * LONGEST), dtype=np.int64),
        chain_features=np.empty((size * chains, CHAIN_FEATURES), dtype=np.float32),
    )
    links, chains = _gather(history, guides, tallies, edges, np.ascontiguousarray(queries), hidden, chains, found)
    return found._replace(
        link=found.link[:links],
        link_features=found.link_features[:links],
        chain=found.chain[:chains],
        chain_features=found.chain_features[:chains],
    )


@lean
def _gather(
    history: History,
    guides: Guides,
    tallies: Tallies,
    edges: Ints,
    queries: Ints,
    hidden: Ints,
    chains: int,
    out: Evidence[np.ndarray],
) -> tuple[int, int]:
    width = out.candidate.shape[1]
    link_count = chain_count = wide(0)
    for query in range(len(queries)):
        # Under forecast a query's own fact is beyond its horizon already.
        own = -1 if history.lag else hidden[query]
        ask = Ask(queries[query, 0], queries[query, 1], queries[query, 2], own >> 1)
        answer = edges[own, OBJECT] if own >= 0 else -1
        ruled = follow_rules(history, guides, ask, tallies.ruled) if chains else wide(0)
        count = shortlist(history, tallies, ask, out.candidate[query], chains > 0, ruled)
        out.circle[query] = tallies.circle[0]
        chosen = out.candidate[query, :count]
        subject, asker = queries[query, :1], out.subject[query : query + 1]
        _describe(history, tallies.searches, ask, answer, subject, ask.relation, asker, out.latest[query])
        context = out.context[query, :count]
        _describe(history, tallies.searches, ask, answer, chosen, ask.relation ^ 1, context, out.latest[query])

        surroundings, searches = out.surroundings[query, :count], tallies.searches
        for slot, entity in enumerate(chosen):
            searches.major[slot], searches.minor[slot] = ask.subject, entity
        add_counts(history, history.by_pair, searches, ask.time, surroundings, wide(0))
        limit = link_count + width * _LINKS_PER_CANDIDATE
        for slot, entity in enumerate(chosen):
            link_count = _links(history, ask, entity, searches.end[slot], query * width + slot, out, link_count, limit)
        _surround(history, tallies, ask, answer, chosen, surroundings, out.grouped[query])
        chain_count = _chains(history, guides, tallies, edges, ask, query * width, ruled, chains, out, chain_count)
    return link_count, chain_count


@inner
def _describe(
    history: History,
    searches: Searches,
    ask: Ask,
    answer: int,
    entities: Ints,
    relation: int,
    out: Singles,
    latest: Ints,
) -> None:
    """How active entities [n] are, at all and with `relation`, and what each last did with someone else."""
    index = history.by_source.edges
    for row, entity in enumerate(entities):
        searches.major[row], searches.minor[row] = relation, entity
    add_counts(history, history.by_relation, searches, ask.time, out, wide(SCALES))
    for row, entity in enumerate(entities):
        searches.major[row], searches.minor[row] = entity, 0
    add_counts(history, history.by_source, searches, ask.time, out, wide(0))
    for row, entity in enumerate(entities):
        forwards, backwards = entity == ask.subject, entity == answer
        if answer >= 0 and (forwards or backwards):  # take the hidden fact, of age 0, back out
            for scale in range(SCALES):
                out[row, scale] -= int(forwards) + int(backwards)
                out[row, SCALES + scale] -= forwards if relation == ask.relation else backwards
        edge, skipped, latest[row] = searches.end[row], 0, 0
        while edge > index.offsets[entity] and skipped < _SKIPPED and not latest[row]:
            edge -= 1
            if index.target[edge] != ask.subject and not (forwards and index.edge[edge] >> 1 == ask.hidden):
                age = age_of(index.key[edge], ask.time, history.per_step)
                out[row, 2 * SCALES], out[row, 2 * SCALES + 1] = history.recency[age], age == 0
                latest[row] = 1 + index.relation[edge]
            else:
                skipped += index.edge[edge] >> 1 != ask.hidden


@inner
def _surround(
    history: History, tallies: Tallies, ask: Ask, answer: int, chosen: Ints, out: Singles, grouped: Mask
) -> None:
    """Common neighbours, and the dealings of groups."""
    own, circle, searches, at = history.group[ask.subject], tallies.circle[0], tallies.searches, 3 * SCALES
    # `out` arrives holding the pair's own counts. Those belong to the links, so the groups' counts go without them.
    for slot, entity in enumerate(chosen):
        for scale in range(SCALES):
            out[slot, scale] = out[slot, SCALES + scale] = -out[slot, scale]
            if answer >= 0 and entity != answer and history.group[entity] == history.group[answer]:
                out[slot, scale] -= 1 + (answer == ask.subject)  # and without the hidden fact
    if history.grouped:
        for slot, entity in enumerate(chosen):
            searches.major[slot], searches.minor[slot] = ask.subject, history.group[entity]
        add_counts(history, history.to_group, searches, ask.time, out, wide(0))
        for column, group in ((SCALES, own), (2 * SCALES, circle)):
            for slot, entity in enumerate(chosen):
                searches.major[slot], searches.minor[slot] = group, entity
            if group >= 0:
                add_counts(history, history.from_group, searches, ask.time, out, column)
    for slot, entity in enumerate(chosen):
        row, theirs = out[slot], history.group[entity]
        row[at], row[at + 1] = tallies.score[entity, TWO_HOPS, ANY], tallies.score[entity, TWO_HOPS, SAME]
        if history.grouped and entity != ask.subject:
            row[at + 2], row[at + 3] = own == theirs, circle == theirs
            row[at + 4], row[at + 5] = tallies.score[entity, GROUP, SAME], tallies.score[entity, CIRCLE, SAME]
            grouped[slot] = own == theirs or max(row[SCALES - 1], row[2 * SCALES - 1], row[at - 1]) > 0.01
        else:
            for column in range(at):
                row[column] = 0


@inlined
def _links(
    history: History, ask: Ask, entity: int, edge: int, place: int, found: Evidence[np.ndarray], count: int, limit: int
) -> int:
    """One item for each relation among the pair's edges before `edge`: the latest few, and the query's own."""
    index, first, unread, link, out = history.by_pair.edges, count, _LINK_FACTS, found.link, found.link_features
    while unread and edge > index.offsets[ask.subject] and minor_of(index.key[edge - 1]) == entity:
        edge -= 1
        if index.edge[edge] >> 1 == ask.hidden:
            continue
        unread -= 1
        relation, age = index.relation[edge], age_of(index.key[edge], ask.time, history.per_step)
        item = first
        while item < count and link[item, 1] != relation:
            item += 1
        if item == count:
            if count == limit or (count - first >= _LINKS_PER_PAIR and relation != ask.relation):
                continue
            count += 1
            link[item, 0], link[item, 1] = place, relation
            for feature in range(LINK_FEATURES):
                out[item, feature] = 0
            out[item, SCALES], out[item, SCALES + 1], out[item, SCALES + 2] = history.recency[age], age == 0, age == 1
            out[item, SCALES + 3], out[item, SCALES + 4] = relation == ask.relation, relation == ask.relation ^ 1
            out[item, SCALES + 5] = 1
        for scale in range(SCALES):
            out[item, scale] += history.decay[age, scale]
    return count


@inner
def _chains(
    history: History,
    guides: Guides,
    tallies: Tallies,
    edges: Ints,
    ask: Ask,
    place: int,
    ruled: int,
    most: int,
    out: Evidence[np.ndarray],
    count: int,
) -> int:
    """The chains that rules found; then, up to `most`, the best to the candidates with most common neighbours."""
    first = count
    for found in range(ruled + rank(tallies, wide(TWO_HOPS), min(most, len(tallies.best)), wide(CHOSEN))):
        if count - first == most:
            break
        row, features = out.chain[count], out.chain_features[count]
        if found < ruled:
            rule, entity = tallies.ruled[found, 0], tallies.ruled[found, 1]
            for hop in range(LONGEST):
                row[4 + hop] = tallies.ruled[found, 2 + hop]
            features[5] = guides.confidence[ask.relation, rule]
        else:
            entity = tallies.best[found - ruled]
            row[4], row[5], row[6], features[5] = tallies.chain[entity, 0], tallies.chain[entity, 1], NO_STEP, 0
        if not tallies.slot[entity] or (found >= ruled and tallies.score[entity, RULED, ANY]):
            continue
        row[0] = place + tallies.slot[entity] - 1
        for hop in range(LONGEST):
            row[1 + hop] = 0 if row[4 + hop] == NO_STEP else 1 + edges[row[4 + hop], RELATION]
        for hop in range(2):
            age = age_of(pack(0, edges[row[4 + hop], TIME]), ask.time, history.per_step)
            features[2 * hop], features[2 * hop + 1] = history.recency[age], age == 0
        features[4], features[6] = edges[row[4], TIME] >= edges[row[5], TIME], 1
        count += 1
    return count
