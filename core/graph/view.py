"""The facts that a model is allowed to look at."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np

from .edit import Edit, Sorting
from .facts import OBJECT, RELATION, SUBJECT, TIME, Edge, Fact, Ints, as_edges
from .index import Index, build_index
from .names import Groups

Derived = TypeVar("Derived")
Column = Literal["source", "target", "relation", "source group", "target group"]


@dataclass(eq=False)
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
    _origin: tuple["View", Edit] | None = field(default=None, init=False, repr=False)  # of a what-if
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def horizon(self, times: Ints) -> Ints:
        """The latest time that queries at `times` may see."""
        return times if self.same_time else times - 1

    @cached_property
    def edges(self) -> Ints:
        return as_edges(self.facts)

    def edge(self, number: int) -> Edge:
        return Edge(*self.edges[number].tolist())

    @property
    def by_source(self) -> Index:
        """Each entity's history."""
        return self.index("source")

    @property
    def by_pair(self) -> Index:
        return self.index("source", "target")

    @property
    def by_relation(self) -> Index:
        return self.index("relation", "source")

    def index(self, major: Column, minor: Column | None = None) -> Index:
        """The edges in order of `major`, `minor` and time."""
        return self.derived(View._build_index, major, minor)

    def _build_index(self, major: Column, minor: Column | None) -> Index:
        def sorting(edges: Ints) -> Sorting:
            values, limit = self._column(edges, minor) if minor else (None, 1)
            return *self._column(edges, major), values, limit

        if self._origin:
            original, edit = self._origin
            return edit.patch(original.index(major, minor), original.edges, self.edges, sorting)
        return build_index(self.edges, *sorting(self.edges))

    def _column(self, edges: Ints, name: Column) -> tuple[Ints, int]:
        """Its values [n], and a number that is above them all."""
        if name == "relation":
            return edges[:, RELATION], 2 * self.relations
        entity = edges[:, SUBJECT if name.startswith("source") else OBJECT]
        if name.endswith("group"):
            return self.groups.group[entity], int(self.groups.group.max()) + 1
        return entity, self.entities

    def derived(self, build: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """`build(self, *arguments)`, made once: a model's own index lives as long as the view."""
        key = (build, arguments)
        if key not in self._derived:
            self._derived[key] = build(self, *arguments)
        result: Derived = self._derived[key]
        return result

    def row_of(self, fact: Fact) -> int | None:
        start, stop = np.searchsorted(self.facts[:, TIME], [fact.time, fact.time + 1])
        rows = start + np.flatnonzero(self.facts[start:stop, SUBJECT] == fact.subject)
        matches = rows[(self.facts[rows] == fact).all(axis=1)]
        return int(matches[0]) if len(matches) else None

    def edited(self, without: Sequence[Fact] = (), added: Sequence[Fact] = ()) -> "View":
        """A what-if: the same view with some facts switched off and others put in."""
        rows = np.array(sorted({row for fact in without if (row := self.row_of(fact)) is not None}), dtype=np.int64)
        facts = np.delete(self.facts, rows, axis=0)
        fresh = [fact for fact in dict.fromkeys(added) if fact in without or self.row_of(fact) is None]
        new = np.array(sorted(fresh, key=lambda fact: fact.time), dtype=np.int64).reshape(-1, 4)
        places = np.searchsorted(facts[:, TIME], new[:, TIME], "right")
        view = replace(self, facts=np.insert(facts, places, new, axis=0) if len(new) else facts)
        removed, inserted = (np.ravel(2 * each[:, None] + [0, 1]) for each in (rows, places + np.arange(len(new))))
        view._origin = self, Edit(removed, inserted)
        return view
