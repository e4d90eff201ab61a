"""An entity's neighbours as a network. The strongest are those that it shares most facts with."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, zip_longest
from math import cos, sin, tau

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...graph.facts import OBJECT, SUBJECT, TIME, Ints
from ..words import counted, when
from .network import Link, Network, Node

EXPANSION = 10  # new neighbours at a time
_FIRST = 20  # in a neighbourhood as it opens


@dataclass(frozen=True)
class Neighbours:
    """Among `facts` [n, 4], and no others. `moment` names a value of their time column."""

    dataset: Dataset
    facts: Ints
    moment: Callable[[int], str]

    @classmethod
    def by_time(cls, dataset: Dataset, facts: Ints) -> "Neighbours":
        return cls(dataset, facts, partial(when, dataset))

    @classmethod
    def by_snapshot(cls, dataset: Dataset) -> "Neighbours":
        """All of a data set's facts, each dated by its snapshot, if there are several."""
        if dataset.snapshots == 1:
            return cls.by_time(dataset, dataset.facts)
        facts = dataset.facts.copy()
        facts[:, TIME] = np.repeat(np.arange(dataset.snapshots), np.diff(dataset.ends, prepend=0))
        return cls(dataset, facts, lambda snapshot: f"snapshot {snapshot + 1}")

    def expand(self, entity: int, shown: Collection[int], until: int | None = None) -> Network:
        """The strongest by `until` that are not yet `shown`, and as many of those shown that are stronger still."""
        facts, others = self._facts_of(entity)
        ranked, shown = list(_counts(others if until is None else others[facts[:, TIME] <= until])), set(shown)
        new = [other for other in ranked if other not in shown][:EXPANSION]
        stronger = ranked[: ranked.index(new[-1])] if len(new) == EXPANSION else ranked
        known = [other for other in stronger if other in shown][:EXPANSION]
        by_then = "" if until is None else f" up to {self.moment(until)}"
        has = f"{self.dataset.entities[entity]} has {counted(len(ranked), 'neighbour')}{by_then}"
        added = f"Added the next {len(new)}, by most facts shared." if new else "All are drawn."
        return replace(self._star(entity, new + known, facts, others), words=f"{has}. {added}")

    def around(self, entity: int) -> Network:
        """The strongest of each period take turns, so that the late comers are seen to come."""
        facts, others = self._facts_of(entity)
        times = np.unique(facts[:, TIME])
        periods = [part for part in np.array_split(times, _FIRST // 2) if len(part)]
        turns = zip_longest(*(_counts(others[np.isin(facts[:, TIME], period)]) for period in periods))
        ranked = [other for other in dict.fromkeys(chain.from_iterable(turns)) if other is not None]
        drawn = sorted(ranked[:_FIRST], key=lambda other: facts[others == other, TIME].min())
        star = self._star(entity, drawn, facts, others)
        angles = [tau * place / len(drawn) for place in range(len(drawn))]
        ring = [
            replace(node, place=(0.5 + 0.46 * sin(angle), 0.5 - 0.5 * cos(angle)))
            for node, angle in zip(star.nodes[1:], angles, strict=True)
        ]
        centre = replace(star.nodes[0], role="start", place=(0.5, 0.5))
        which = ": the strongest of each period" if len(times) > 1 else ": the strongest"
        some = f"{len(drawn)} of its {len(ranked):,} neighbours in all{which}" if len(ranked) > len(drawn) else None
        words = f"{some or 'It has ' + counted(len(ranked), 'neighbour')}. Double-click a node for more."
        snapshots = range(self.dataset.snapshots) if self.dataset.snapshots > 1 else ()
        moments = {**star.moments, **{snapshot: self.moment(snapshot) for snapshot in snapshots}}
        return Network([centre, *ring], star.links, moments, words=words)

    def table(self, entity: int) -> pd.DataFrame:
        counts = _counts(self._facts_of(entity)[1])
        return pd.DataFrame({"neighbour": [self.dataset.entities[other] for other in counts], "facts": counts.values()})

    def _facts_of(self, entity: int) -> tuple[Ints, Ints]:
        """The facts [m, 4] that join it to another entity, and the other end [m] of each."""
        own = self.facts[(self.facts[:, SUBJECT] == entity) != (self.facts[:, OBJECT] == entity)]
        return own, own[:, SUBJECT] + own[:, OBJECT] - entity

    def _star(self, entity: int, drawn: Sequence[int], facts: Ints, others: Ints) -> Network:
        """With every fact between the entity and those drawn."""
        dataset, facts = self.dataset, facts[np.isin(others, drawn)]
        nodes = [Node(each, dataset.entities[each], "neighbour") for each in (entity, *drawn)]
        moments = {time: self.moment(time) for time in np.unique(facts[:, TIME]).tolist()}
        return Network(nodes, context_links(dataset, facts.tolist()), moments)


def context_links(dataset: Dataset, facts: Iterable[Sequence[int]]) -> list[Link]:
    """One for each relation between two entities."""
    times: dict[tuple[int, int, int], list[int]] = {}
    for subject, relation, object_, time in facts:
        times.setdefault((subject, relation, object_), []).append(time)
    return [
        Link(subject, object_, dataset.relations[relation], stroke="context", times=sorted(each))
        for (subject, relation, object_), each in times.items()
    ]


def _counts(others: Ints) -> dict[int, int]:
    """The commonest first."""
    return dict(Counter(others.tolist()).most_common())
