"""The facts that a model is allowed to look at."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from .facts import OBJECT, RELATION, SUBJECT, TIME, Edge, Fact, Ints, as_edges
from .index import Index, build_index
from .names import Groups

Derived = TypeVar("Derived")


@dataclass(frozen=True, eq=False)
class View:
    """Time-sorted facts [n, 4]. A query at time t sees those up to `horizon(t)`."""

    facts: Ints
    entities: int
    relations: int  # undirected; edges use twice as many
    same_time: bool  # whether a query sees the facts of its own time
    groups: Groups
    snapshot: int = 0
    start: int = 0  # the first time of that snapshot
    step: int = 1  # the usual gap between times
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def horizon(self, times: Ints) -> Ints:
        """The latest time that queries at `times` may see."""
        return times if self.same_time else times - 1

    @cached_property
    def edges(self) -> Ints:
        return as_edges(self.facts)

    def edge(self, number: int) -> Edge:
        return Edge(*self.edges[number].tolist())

    @cached_property
    def by_source(self) -> Index:
        """Each entity's history."""
        return build_index(self.edges, self.edges[:, SUBJECT], self.entities)

    @cached_property
    def by_pair(self) -> Index:
        """Major: source. Minor: target."""
        edges = self.edges
        return build_index(edges, edges[:, SUBJECT], self.entities, edges[:, OBJECT], self.entities)

    @cached_property
    def by_relation(self) -> Index:
        """Major: directed relation. Minor: source."""
        edges = self.edges
        return build_index(edges, edges[:, RELATION], 2 * self.relations, edges[:, SUBJECT], self.entities)

    def derived(self, build: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """`build(self, *arguments)`, made once: a model's own index lives as long as the view."""
        key = (build, arguments)
        if key not in self._derived:
            self._derived[key] = build(self, *arguments)
        result: Derived = self._derived[key]
        return result

    def row_of(self, fact: Fact) -> int | None:
        start, stop = np.searchsorted(self.facts[:, TIME], [fact.time, fact.time + 1])
        matches = np.flatnonzero((self.facts[start:stop] == fact).all(axis=1))
        return int(start + matches[0]) if len(matches) else None

    def edited(self, without: Sequence[Fact] = (), added: Sequence[Fact] = ()) -> "View":
        """A what-if: the same view with some facts switched off and others put in."""
        rows = [row for fact in without if (row := self.row_of(fact)) is not None]
        facts = np.delete(self.facts, rows, axis=0) if rows else self.facts
        for fact in dict.fromkeys(added):
            if self.row_of(fact) is None or fact in without:
                facts = np.insert(facts, np.searchsorted(facts[:, TIME], fact.time, "right"), fact, axis=0)
        return replace(self, facts=facts)
