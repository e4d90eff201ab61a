"""Chains found by following the best longer rules, which reach further than common neighbours do."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import Floats, Ints
from ...graph.index import span, time_of
from ...graph.kernel import inlined, inner, wide
from ...rules.rule import NO_STEP, RuleTable
from .history import Ask, History

RULES_PER_HEAD, LONGEST, MOST_CHAINS = 4, 3, 12
_BRANCHES = 3  # the latest edges followed at each step
_WEAKEST = 0.05


class Guides(NamedTuple):
    body: Ints  # [directed relations, RULES_PER_HEAD, LONGEST], padded with NO_STEP
    confidence: Floats  # [directed relations, RULES_PER_HEAD], 0 where there is no rule
    window: int


def best_rules(table: RuleTable, heads: int) -> tuple[Ints, Floats]:
    """Guides' arrays from a table that is sorted best first."""
    table = table.select((table.length > 1) & (table.interval[0] >= _WEAKEST))
    table = table.select(np.argsort(table.head, kind="stable"))
    place = np.arange(len(table)) - np.searchsorted(table.head, table.head)
    table, place = table.select(place < RULES_PER_HEAD), place[place < RULES_PER_HEAD]
    body, confidence = np.full((heads, RULES_PER_HEAD, LONGEST), NO_STEP), np.zeros((heads, RULES_PER_HEAD))
    body[table.head, place, : table.body.shape[1]], confidence[table.head, place] = table.body, table.interval[0]
    return body, confidence


@inner
def follow_rules(history: History, guides: Guides, ask: Ask, chains: Ints) -> int:
    """Fill chains [MOST_CHAINS, 2 + LONGEST] with (rule, end, edges), one for each rule and end. Returns how many."""
    index, count = history.by_relation.edges, 0
    for rule in range(RULES_PER_HEAD):
        body = guides.body[ask.relation, rule]
        if guides.confidence[ask.relation, rule] == 0 or max(body[0], body[1], body[2]) >= len(index.offsets) - 1:
            continue
        for first in _latest(history, ask, body[0], ask.subject, ask.time - history.lag, guides.window - history.lag):
            if index.edge[first] >> 1 == ask.hidden:
                continue
            for second in _after(history, ask, body[1], first, guides.window):
                if index.edge[second] >> 1 == ask.hidden:
                    continue
                if body[2] == NO_STEP:
                    count = _keep(
                        chains, count, rule, index.target[second], index.edge[first], index.edge[second], NO_STEP
                    )
                    continue
                for third in _after(history, ask, body[2], second, guides.window):
                    if index.edge[third] >> 1 != ask.hidden:
                        count = _keep(
                            chains,
                            count,
                            rule,
                            index.target[third],
                            index.edge[first],
                            index.edge[second],
                            index.edge[third],
                        )
    return count


@inner
def _latest(history: History, ask: Ask, relation: int, entity: int, last: int, window: int) -> range:
    """Positions of the latest few edges, the latest first. A hidden fact among them takes up no place."""
    index = history.by_relation.edges
    start, stop = span(index, relation, entity, last - window, last)
    edge, wanted = stop, _BRANCHES
    while wanted and edge > start:
        edge -= 1
        wanted -= index.edge[edge] >> 1 != ask.hidden
    return range(stop - 1, edge - 1, -1)


@inlined
def _after(history: History, ask: Ask, relation: int, position: int, window: int) -> range:
    index = history.by_relation.edges
    return _latest(history, ask, relation, wide(index.target[position]), time_of(index.key[position]), window)


@inlined
def _keep(chains: Ints, count: int, rule: int, end: int, first: int, second: int, third: int) -> int:
    for kept in range(count):
        if chains[kept, 0] == rule and chains[kept, 1] == end:
            return count
    if count == len(chains):
        return count
    row = chains[count]
    row[0], row[1], row[2], row[3], row[4] = rule, end, first, second, third
    return count + 1
