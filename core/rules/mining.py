"""Which rules are worth counting: every one-hop rule, and the longer bodies that often precede a head."""

from collections import defaultdict

import numpy as np

from ..graph.facts import OBJECT, RELATION, TIME, Ints
from ..graph.index import Index, spans
from ..graph.view import View
from .counter import RuleCounter
from .rule import LONGEST, Body, RuleTable

_PROBES = 250_000  # random walks for each length, shared evenly among the heads
_PROBES_PER_FACT = 30
_MOST_BODIES = 6_000
MIN_SUPPORT = 2


def mine_rules(counter: RuleCounter, bodies_per_head: int | None = None) -> RuleTable:
    """Rules of one to three hops, best first. The result depends on the facts alone."""
    table = counter.table(candidates(counter.view, counter.window, bodies_per_head).items())
    return table.select(table.confirmed.sum(axis=1) >= MIN_SUPPORT).best_first()


def candidates(view: View, window: int, bodies_per_head: int | None = None) -> dict[Body, list[int] | None]:
    """Bodies, each with the heads to count it for. None stands for every head."""
    heads: dict[Body, list[int]] = defaultdict(list)
    random = np.random.default_rng(0)
    keep = bodies_per_head or int(np.clip(_MOST_BODIES // (4 * view.relations), 1, 20))
    for length in range(2, LONGEST + 1):
        for head, *body in _commonest(_probe(view, window, length, random), keep).tolist():
            heads[tuple(body)].append(head)
    return {**{(relation,): None for relation in range(2 * view.relations)}, **heads}


def from_subjects(wanted: dict[Body, list[int] | None]) -> dict[Body, list[int] | None]:
    """Without dates any rule is the same from its other end, so each is kept once, from its head's subject."""
    heads: dict[Body, set[int]] = defaultdict(set)
    for body, chosen in wanted.items():
        for head in chosen or ():
            heads[tuple(step ^ 1 for step in reversed(body)) if head % 2 else body].add(head & ~1)
    one_hop = {body: None for body, chosen in wanted.items() if chosen is None}
    return {**one_hop, **{body: sorted(chosen) for body, chosen in heads.items()}}


def _probe(view: View, window: int, length: int, random: np.random.Generator) -> Ints:
    """Walk at random from x to y of facts (x, head, y). Returns rows (head, *body), once for each fact.

    Walks that revisit an entity are dropped: their bodies only restate shorter ones.
    """
    offsets = view.by_relation.offsets
    sizes = np.diff(offsets)
    probes = np.minimum(_PROBES_PER_FACT * sizes, max(_PROBES // len(sizes), 50))
    owner = np.repeat(np.arange(len(sizes)), probes)
    edge = view.by_relation.edge[offsets[owner] + random.integers(sizes[owner])].astype(np.int64)
    x, head, y, time = view.edges[edge].T
    found, visited = np.stack([edge, head], axis=1), np.stack([y, x], axis=1)
    last = view.horizon(time)
    for hop in range(length):
        closing = hop == length - 1
        index: Index = view.by_pair if closing else view.by_source
        minor = visited[:, 0] * closing
        starts, stops = spans(index, visited[:, -1].copy(), minor, time - window, last.copy())
        rows = np.flatnonzero(stops > starts)
        taken = view.edges[index.edge[random.integers(starts[rows], stops[rows])]]
        fresh = closing | (visited[rows] != taken[:, [OBJECT]]).all(axis=1)
        rows, taken = rows[fresh], taken[fresh]
        found = np.column_stack([found[rows], taken[:, RELATION]])
        visited = np.column_stack([visited[rows], taken[:, OBJECT]])
        time = last = taken[:, TIME]
    return _unique_rows(found)[0][:, 1:]


def _commonest(rules: Ints, keep: int) -> Ints:
    """For each head, the `keep` bodies found for the most facts."""
    rules, votes = _unique_rows(rules)
    rules = rules[np.lexsort((-votes, rules[:, 0]))]
    return rules[np.arange(len(rules)) - np.searchsorted(rules[:, 0], rules[:, 0]) < keep]


def _unique_rows(rows: Ints) -> tuple[Ints, Ints]:
    """np.unique(rows, axis=0, return_counts=True), several times faster."""
    rows = rows[np.lexsort(rows.T[::-1])]
    first = np.flatnonzero(np.diff(rows, axis=0, prepend=-1).any(axis=1))
    return rows[first], np.diff(first, append=len(rows))
