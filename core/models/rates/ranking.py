"""The likeliest facts at an origin, found a few pairs at a time."""

from typing import NamedTuple

import numpy as np

from ...graph.facts import Floats, Ints, Singles
from ..threads import shared_out
from .history import PARTNERS, CountedPast
from .model import RateModel, chunks

_BUSIEST, _ACTIVE = 160, 800
_CHUNKS_AT_ONCE = 8


class FactList(NamedTuple):
    """Likeliest first."""

    triples: Ints  # [n, 3]
    probability: Floats


def candidates(history: CountedPast) -> Ints:
    """The keys of the pairs that may lead a list: all that are linked, and the strangers who are likeliest to meet.

    Those are the busiest entities with one another, and each active entity with its partners' partners and with the
    busiest of its group. So their number grows with the entities, not with their square.
    """
    activity = history.activity(history.now)
    known = np.argsort(-activity, kind="stable")[: np.count_nonzero(activity)]
    busiest, active = known[:_BUSIEST], known[: max(_ACTIVE, len(known) // 8)]

    def partners(entities: Ints) -> Ints:
        found = history.partners(np.maximum(entities, 0), np.full(len(entities), history.now))
        return np.where(entities[:, None] < 0, -1, found)

    two_hops = partners(partners(active).ravel()).reshape(len(active), PARTNERS**2)
    by_group = known[np.argsort(history.group[known], kind="stable")]
    places = np.searchsorted(history.group[by_group], history.group[active])[:, None] + np.arange(PARTNERS)
    mates = by_group[np.minimum(places, len(known) - 1)]
    others = np.hstack([two_hops, np.where(history.group[mates] == history.group[active, None], mates, -1)])
    row, column = np.nonzero(others >= 0)
    ends = active[row], others[row, column]
    among_busiest = history.pair_key(busiest[:, None], busiest).ravel()
    return np.unique(np.hstack([history.pairs, among_busiest, history.pair_key(*ends), history.pair_key(*ends[::-1])]))


def likeliest(
    model: RateModel, history: CountedPast, pairs: Ints, top: int, relation: int | None = None, new: bool = False
) -> tuple[Ints, Singles]:
    """Among the facts of those pairs (by key), the triples [top, 3] with the highest rates, and those rates."""
    cells, rates, least = np.empty(0, dtype=np.int64), np.empty(0, dtype=np.float32), 0.0
    asked = np.arange(history.relations) == relation if relation is not None else None

    def above_least(keys: Ints) -> tuple[Ints, Singles]:
        at = *np.divmod(keys, history.entities), np.full(len(keys), history.now)
        rate = model.rates(history, *at)
        if new:
            pair, _, directed = history.links(*at)
            rate[pair[directed % 2 == 0], directed[directed % 2 == 0] // 2] = 0
        if asked is not None:
            rate *= asked
        kept = np.flatnonzero(rate > least)
        return keys[kept // history.relations] * history.relations + kept % history.relations, rate.ravel()[kept]

    parts = chunks(history, pairs)
    for start in range(0, len(parts), _CHUNKS_AT_ONCE):
        found = shared_out(above_least, parts[start : start + _CHUNKS_AT_ONCE], model.device)
        cells, rates = map(np.concatenate, zip((cells, rates), *found, strict=True))
        if len(rates) > top:
            least = np.partition(rates, -top)[-top]
            cells, rates = cells[rates >= least], rates[rates >= least]
    order = np.argsort(-rates, kind="stable")[:top]
    keys, relations = np.divmod(cells[order], history.relations)
    return np.column_stack([keys // history.entities, relations, keys % history.entities]), rates[order]
