"""Chains found by following the best longer rules, which reach further than common neighbours do."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import Floats, Ints
from ...graph.index import Index, span, time_of
from ...graph.kernel import inlined, inner, wide
from ...rules.rule import LONGEST, NO_STEP, RuleTable
from .past import MaskedQuery, Past

RULES_PER_HEAD, MOST_CHAINS = 4, 12
_BRANCHES = 3  # the latest edges followed at each step
_WEAKEST = 0.05


class ChainRules(NamedTuple):
    body: Ints  # [directed relations, RULES_PER_HEAD, LONGEST], padded with NO_STEP
    confidence: Floats  # [directed relations, RULES_PER_HEAD], 0 where there is no rule
    window: int


class RuleChains(NamedTuple):
    """Room for one query's chains."""

    end: Ints  # [MOST_CHAINS], the entity that each leads to
    edges: Ints  # [MOST_CHAINS, LONGEST], padded with NO_STEP
    confidence: Floats  # [MOST_CHAINS], of its rule


def best_rules(table: RuleTable, heads: int) -> tuple[Ints, Floats]:
    """The arrays of `ChainRules`, from a table that is sorted best first."""
    table = table.select((table.length > 1) & (table.interval[0] >= _WEAKEST))
    table = table.select(np.argsort(table.head, kind="stable"))
    place = np.arange(len(table)) - np.searchsorted(table.head, table.head)
    table, place = table.select(place < RULES_PER_HEAD), place[place < RULES_PER_HEAD]
    body, confidence = np.full((heads, RULES_PER_HEAD, LONGEST), NO_STEP), np.zeros((heads, RULES_PER_HEAD))
    body[table.head, place, : table.body.shape[1]], confidence[table.head, place] = table.body, table.interval[0]
    return body, confidence


@inner
def follow_rules(past: Past, rules: ChainRules, query: MaskedQuery, found: RuleChains) -> int:
    """Fill `found` with one chain for each rule and end, and return how many."""
    index, window, count = past.by_relation.edges, rules.window, 0
    for rule in range(RULES_PER_HEAD):
        body, before = rules.body[query.relation, rule], count
        if rules.confidence[query.relation, rule] == 0 or max(body[0], body[1], body[2]) >= len(index.offsets) - 1:
            continue
        for first in _latest(index, query, body[0], query.subject, query.time - window, query.horizon):
            if index.edge[first] >> 1 == query.hidden:
                continue
            for second in _onward(index, query, body[1], first, window):
                if index.edge[second] >> 1 == query.hidden:
                    continue
                if body[2] == NO_STEP:
                    count = _keep(index, found, before, count, first, second, wide(NO_STEP))
                    continue
                for third in _onward(index, query, body[2], second, window):
                    if index.edge[third] >> 1 != query.hidden:
                        count = _keep(index, found, before, count, first, second, third)
        found.confidence[before:count] = rules.confidence[query.relation, rule]
    return count


@inner
def _latest(index: Index, query: MaskedQuery, relation: int, entity: int, first: int, last: int) -> range:
    """Positions of the latest few edges between two times, the latest first. A hidden fact takes up no place."""
    start, stop = span(index, relation, entity, first, last)
    edge, wanted = stop, _BRANCHES
    while wanted and edge > start:
        edge -= 1
        wanted -= index.edge[edge] >> 1 != query.hidden
    return range(stop - 1, edge - 1, -1)


@inlined
def _onward(index: Index, query: MaskedQuery, relation: int, position: int, window: int) -> range:
    time = time_of(index.key[position])
    return _latest(index, query, relation, wide(index.target[position]), time - window, time)


@inlined
def _keep(index: Index, found: RuleChains, before: int, count: int, first: int, second: int, third: int) -> int:
    """Add the chain at these positions, unless one of its rule's, which follow `before`, has the same end."""
    end = index.target[second if third == NO_STEP else third]
    for kept in range(before, count):
        if found.end[kept] == end:
            return count
    if count == MOST_CHAINS:
        return count
    found.end[count] = end
    for hop, position in enumerate((first, second, third)):
        found.edges[count, hop] = NO_STEP if position == NO_STEP else index.edge[position]
    return count + 1
