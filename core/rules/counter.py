"""Support and confidence of any rule, as a model learns from them: counted on demand, on the facts that it may see."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from ..graph.facts import OBJECT, Edge, Floats, Ints, ranges
from ..graph.index import MAX_TIME, span, spans
from ..graph.kernel import kernel
from ..graph.view import View
from .chains import Chains, Scratch, body_hash, list_occasions, tally
from .rule import NO_STEP, Body, RuleTable, padded

SMALL_GRAPH = 5_000  # facts; up to here every count is exact
FEW_OCCASIONS = 5  # a body with fewer earns no reward
_EFFORT, _REWARD_EFFORT, EXACT = 4_000, 400, 1 << 60
Wanted = Iterable[tuple[Body, Sequence[int] | None]]  # bodies, each with its heads; None is all that ever confirm it


@dataclass(frozen=True)
class Occasion:
    """One time that a body held: a chain that shows it, and the edge that confirmed it, if any."""

    chain: tuple[Edge, ...]
    confirmation: Edge | None


class RuleCounter:
    """Every occasion of the view counts, its window closed or not. `snapshot_starts` divide the counts by snapshot."""

    def __init__(self, view: View, window: int, snapshot_starts: Sequence[int] = (0,)) -> None:
        self.view, self.window = view, window
        self._snapshot_starts = np.array(snapshot_starts, dtype=np.int64)
        self._effort = EXACT if len(view.facts) <= SMALL_GRAPH else _EFFORT

    def table(self, wanted: Wanted, least: int = 0, count: Callable[[Scratch, Ints], float] | None = None) -> RuleTable:
        """Each body with those of its heads that have confirmed it `least` times. `count` replaces the usual sample."""
        scratch, snapshots = self.scratch(), len(self._snapshot_starts)
        heads, confirmed = [np.empty(0, dtype=np.int64)], [np.empty((0, snapshots), dtype=np.int64)]
        bodies, examined, coverage = [], [], []
        for body, chosen in wanted:
            steps = np.array(body, dtype=np.int64)
            share = count(scratch, steps) if count else tally(self.chains, scratch, steps, self._effort)
            offered = np.flatnonzero(scratch.confirmed.any(axis=1)) if chosen is None else np.array(chosen)
            if len(kept := offered[scratch.confirmed[offered].sum(axis=1) >= least]):
                bodies.append(body)
                heads.append(kept)
                coverage.append(share)
                confirmed.append(scratch.confirmed[kept])
                examined.append(scratch.examined.copy())
        owner = np.repeat(np.arange(len(bodies)), [len(kept) for kept in heads[1:]])
        return RuleTable(
            head=np.concatenate(heads),
            body=padded(bodies)[owner],
            confirmed=np.concatenate(confirmed),
            examined=np.array(examined, dtype=np.int64).reshape(-1, snapshots)[owner],
            coverage=np.array(coverage, dtype=np.float64)[owner],
        )

    def rewards(self, heads: Ints, walks: Ints) -> Floats:
        """conf(R) of Eq. 9 for walks [n, hops] of directed relations, NO_STEP where a walk waited.

        Training meets far more bodies than anyone reads, so it takes smaller samples than `table`.
        """
        effort = EXACT if self._effort == EXACT else _REWARD_EFFORT
        return _rewards(self.chains, *self._reward_state, heads, walks, effort)

    def occasions(self, head: int, body: Body, limit: int = 5, last: int = MAX_TIME) -> list[Occasion]:
        """Up to `limit` occasions, none after time `last`, that the head confirmed, then as many that it did not."""
        found = np.empty((2, limit, 3), dtype=np.int64)
        steps = np.array(body, dtype=np.int64)
        counts = list_occasions(self.chains, self.scratch(), steps, head, last, found)
        rows = [row for side in (1, 0) for row in found[side, : counts[side]].tolist()]
        return [self._occasion(head, body, *row) for row in rows]

    def _occasion(self, head: int, body: Body, x: int, y: int, t1: int) -> Occasion:
        index = self.view.by_pair
        between = slice(*span(index, x, y, t1 if self.view.same_time else t1 + 1, t1 + self.window))
        for number in index.edge[between][index.relation[between] == head].tolist():
            if chain := self._chain(body, x, y, t1, number // 2):
                return Occasion(chain, self.view.edge(number))
        return Occasion(self._chain(body, x, y, t1, None), None)

    def _chain(self, body: Body, x: int, y: int, t1: int, banned: int | None) -> tuple[Edge, ...]:
        """One chain of the occasion that does not use the banned fact; empty if there is none."""
        index, edges = self.view.by_relation, self.view.edges
        chains, entity, time = np.empty((1, 0), dtype=np.int64), np.array([x]), np.array([t1])
        for hop, relation in enumerate(body):
            oldest = time - (hop and self.window)
            owner, position = ranges(*spans(index, np.full(len(time), relation), entity, oldest, time))
            number = index.edge[position]
            allowed = np.flatnonzero(number // 2 != banned)
            taken = allowed[np.unique(edges[number[allowed], OBJECT:], axis=0, return_index=True)[1]]
            chains = np.column_stack([chains[owner[taken]], number[taken]])
            entity, time = edges[number[taken], OBJECT:].T.copy()
        return tuple(map(self.view.edge, chains[entity == y][-1:].ravel()))

    @cached_property
    def chains(self) -> Chains:
        view, index = self.view, self.view.by_relation
        is_start = np.ones(len(index.key) + 1, dtype=np.bool_)
        is_start[1:-1] = (np.diff(index.key) != 0) | (np.diff(index.relation) != 0)
        starts = np.flatnonzero(is_start)
        first_start = np.searchsorted(starts, index.offsets)
        return Chains(index, view.by_pair, starts, first_start, self._snapshot_starts, self.window, view.same_time)

    def scratch(self) -> Scratch:
        """A fresh one for each call, because the app's tabs share a counter."""
        entities, heads, snapshots = self.view.entities, 2 * self.view.relations, len(self._snapshot_starts)
        longest = int(np.diff(self.view.by_relation.offsets).max())
        shapes = ((2, longest), entities, entities, heads, heads, 2, snapshots, (heads, snapshots))
        return Scratch(*(np.zeros(shape, dtype=np.int64) for shape in shapes))

    @cached_property
    def _reward_state(self) -> tuple[Scratch, dict[int, float]]:
        return self.scratch(), _new_cache()


@kernel
def _new_cache() -> dict[int, float]:
    cache: dict[int, float] = numba.typed.Dict.empty(numba.int64, numba.float32)
    return cache


@kernel
def _rewards(
    chains: Chains, scratch: Scratch, cache: dict[int, float], heads: Ints, walks: Ints, effort: int
) -> Floats:
    """The cache holds a body's hash once it is counted, and that hash + 1 + head for each confirming head."""
    rewards = np.zeros(len(heads))
    steps = np.empty(walks.shape[1], dtype=np.int64)
    for walk in range(len(heads)):
        length = 0
        for step in walks[walk]:
            steps[length] = step
            length += step != NO_STEP
        if length == 0:
            continue
        key = body_hash(steps[:length])
        if key not in cache:
            cache[key] = np.float32(0)  # type: ignore[assignment]
            tally(chains, scratch, steps[:length], effort)
            occasions = scratch.examined.sum()
            for head in range(len(scratch.confirmed) if occasions >= FEW_OCCASIONS else 0):
                support = 0
                for snapshot in range(len(scratch.examined)):
                    support += scratch.confirmed[head, snapshot]
                if support:
                    cache[key + 1 + head] = np.float32(support / occasions)  # type: ignore[assignment]
        if key + 1 + heads[walk] in cache:
            rewards[walk] = cache[key + 1 + heads[walk]]
    return rewards
