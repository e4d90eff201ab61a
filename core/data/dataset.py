"""A benchmark or a user's log: named facts, cut into snapshots and split under a protocol."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..errors import ChronopathError, NewerFormatError
from ..graph.clock import Clock
from ..graph.facts import OBJECT, RELATION, SUBJECT, TIME, Fact, Ints, Mask, as_edges
from ..graph.names import Groups, Names, groups_of
from ..graph.view import View
from ..storage import FORMAT_VERSION, JsonObject, load_arrays, pack_json, save_arrays, unpack_json
from .reading import Reading
from .splits import TEST, TRAIN, Protocol, Split, split_snapshots

NamedFact = tuple[str, str, str, object] | tuple[str, str, str]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Distinct facts [n, 4] in order of snapshot, then time. Ids are in order of first appearance."""

    name: str
    facts: Ints
    entities: Names
    relations: Names
    clock: Clock | None  # None for a static graph
    ends: tuple[int, ...]  # snapshot i is facts[ends[i - 1]:ends[i]]
    split: Split
    protocol: Protocol
    window: int  # the default T
    step: int = 1  # the usual gap between times
    scale: int = 1  # if above `step`, models count ages in this, since seconds would put last week out of their reach
    group_labels: tuple[str, ...] = ()  # one for each entity, or none to read groups from names
    regrouped: tuple[tuple[int, int, str], ...] = ()  # (snapshot, entity, label): its group from that snapshot on
    tasks: tuple[int, ...] = ()  # a static benchmark's task relations; none means every relation
    negatives: Ints = field(default_factory=lambda: np.empty((0, 3), dtype=np.int64))  # published false test triples
    origin: Reading = field(default_factory=Reading)  # empty for a benchmark

    @property
    def snapshots(self) -> int:
        return len(self.ends)

    def rows(self, snapshot: int) -> slice:
        return slice(self.ends[snapshot - 1] if snapshot else 0, self.ends[snapshot])

    def part(self, snapshot: int, split: int) -> Ints:
        """The train, valid or test facts [n, 4] of one snapshot."""
        rows = self.rows(snapshot)
        return self.facts[rows].compress(self.split[rows] == split, axis=0)

    def examples(self, snapshot: int, split: int) -> Ints:
        """Those facts as edges [2n, 4]: one query and its answer for each direction."""
        return as_edges(self.part(snapshot, split))

    def entity_count(self, snapshot: int) -> int:
        """How many entities are known by the end of a snapshot."""
        return int(self._known[snapshot, [SUBJECT, OBJECT]].max()) + 1

    @cached_property
    def _known(self) -> Ints:
        return np.maximum.accumulate(np.maximum.reduceat(self.facts, [0, *self.ends[:-1]]))

    @property
    def next_time(self) -> int:
        """One step after the last fact. Without dates there is only the one time."""
        return int(self._known[-1, TIME]) + self.step if self.clock else 0

    def snapshot_at(self, time: int) -> int:
        """The snapshot that a query at `time` belongs to; the last one for any later time, or without dates."""
        return int(np.searchsorted(self._known[:-1, TIME], time)) if self.clock else self.snapshots - 1

    def labels_at(self, snapshot: int) -> list[str]:
        """Each entity's group label, or "". A later move to another group changes no earlier snapshot."""
        labels = list(self.group_labels or [""] * len(self.entities))
        for since, entity, label in self.regrouped:
            if since <= snapshot:
                labels[entity] = label
        return labels

    def groups_at(self, snapshot: int) -> Groups:
        if any(since <= snapshot for since, _, _ in self.regrouped):
            return groups_of(self.entities, self.labels_at(snapshot))
        return self._first_groups

    @cached_property
    def _first_groups(self) -> Groups:
        return groups_of(self.entities, self.group_labels)

    def view(self, snapshot: int) -> View:
        """What the protocol lets the queries of a snapshot see."""
        return self.view_of(snapshot, self.visible(snapshot))

    def visible(self, snapshot: int) -> Mask:
        split = self.split[: self.ends[snapshot]]
        return np.ones(len(split), dtype=np.bool_) if self.protocol == "forecast" else split == TRAIN

    def whole_view(self, snapshot: int) -> View:
        """Every fact so far, held out or not."""
        return self.view_of(snapshot, np.ones(self.ends[snapshot], dtype=np.bool_))

    def training_view(self, snapshot: int) -> View:
        """The training facts so far, which are all that a model's rules are counted on."""
        return self.view_of(snapshot, self.split[: self.ends[snapshot]] == TRAIN)

    def view_of(self, snapshot: int, chosen: Mask) -> View:
        entities = self.entity_count(snapshot)
        return View(
            facts=self.facts[self.in_time_order(chosen)],
            entities=entities,
            relations=int(self._known[snapshot, RELATION]) + 1,
            same_time=self.protocol == "completion",
            groups=Groups(*(ids[:entities] for ids in self.groups_at(snapshot))),
            snapshot=snapshot,
            start=self.starts[snapshot],
            step=max(self.step, self.scale),
        )

    def in_time_order(self, chosen: Mask) -> Ints:
        """The rows that a view of the `chosen` facts holds, in its order."""
        rows = np.flatnonzero(chosen)
        return rows[np.argsort(self.facts[rows, TIME], kind="stable")]

    @cached_property
    def starts(self) -> list[int]:
        """The time at which each snapshot begins."""
        return [int(self.facts[0, TIME]), *(self._known[:-1, TIME] + 1).tolist()]

    def under(self, protocol: Protocol | None, split_seed: int = 0) -> "Dataset":
        """The same snapshots, split again if the protocol or the seed is not the data set's own."""
        protocol = protocol or self.protocol
        if protocol == self.protocol and (split_seed == 0 or protocol == "forecast"):
            return self
        split = split_snapshots(self.facts[:, TIME], self.ends, protocol, split_seed)
        return replace(self, protocol=protocol, split=split)

    def shortage(self) -> str | None:
        """What there is too little of to train and test on, if anything."""
        if (self.split == TEST).any() and (self.split[self.rows(0)] == TRAIN).any():
            return None
        if self.protocol == "forecast":
            return (
                "There is too little to train on: all the facts have the same time, and forecasting needs at least "
                "two, better ten. Add later facts, choose a finer --step, or use --protocol completion."
            )
        whole = "a snapshot" if self.clock else "a graph"
        return f"There is too little to train on: {whole} needs at least 5 facts to hold one out. Add more."

    def label(self, time: int) -> str | int | None:
        return self.clock.label(time) if self.clock else None

    def find_time(self, label: object) -> int:
        """The inverse of `label`."""
        if self.clock:
            return self.clock.parse("" if label is None else label)
        if label not in (None, ""):
            raise ChronopathError(f"{self.name} has no dates, so leave out the time {label!r}.")
        return 0

    def find_fact(self, subject: str, relation: str, object: str, time: object = None) -> Fact:
        """From names and a date. It need not be one of the data set's."""
        ends = [self.entities.find(name, "entity") for name in (subject, object)]
        return Fact(ends[0], self.relations.find(relation, "relation"), ends[1], self.find_time(time))

    def fingerprint(self, format: int = FORMAT_VERSION) -> str:
        """Of all that decides a result. Format 1 left out the groups; data without any keeps its fingerprint."""
        digest = hashlib.sha256(self.facts.tobytes())
        digest.update(self.split.tobytes())
        digest.update(pack_json([self.entities, self.relations, self.ends]).tobytes())
        if format > 1 and (self.group_labels or self.regrouped):
            digest.update(pack_json([self.group_labels, self.regrouped]).tobytes())
        return digest.hexdigest()

    def stats(self) -> JsonObject:
        """The columns of the lifelong paper's Table 1, for the whole and for each snapshot."""

        def describe(times: Ints, entities: int) -> JsonObject:
            return {
                "facts": len(times),
                "entities": entities,
                "timestamps": len(np.unique(times)) if self.clock else 0,
                "first": self.label(times.min()),
                "last": self.label(times.max()),
            }

        parts = np.split(self.facts[:, TIME], self.ends[:-1])
        return {
            "name": self.name,
            **describe(self.facts[:, TIME], len(self.entities)),
            "relations": len(self.relations),
            "protocol": self.protocol,
            "window": self.window,
            "snapshots": [describe(times, self.entity_count(i)) for i, times in enumerate(parts)],
            "origin": self.origin or None,
        }

    def save(self, path: Path) -> None:
        arrays = {key: getattr(self, key) for key in ("facts", "split", "negatives")}
        about = {each.name: getattr(self, each.name) for each in fields(self) if each.name not in (*arrays, "clock")}
        about |= {"format": FORMAT_VERSION} | (vars(self.clock) if self.clock else {"unit": None})
        save_arrays(path, arrays | {"about": pack_json(about)})

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        arrays = load_arrays(path)
        about = unpack_json(arrays.pop("about"))
        if about.pop("format", 1) > FORMAT_VERSION:
            raise NewerFormatError(f"The data set {about['name']} is from a newer Chronopath. Upgrade to open it.")
        # Format 1 kept no zone, but its account of the dates says whether they were moments.
        in_utc = any(sign in str(about["origin"].get("dates")) for sign in ("UTC", "%z"))
        unit, zone = about.pop("unit"), about.pop("zone", "UTC" if in_utc else None)
        about |= {key: Names(about[key]) for key in ("entities", "relations")}
        about |= {key: tuple(about[key]) for key in ("ends", "group_labels", "tasks")}
        about["regrouped"] = tuple(map(tuple, about.get("regrouped", ())))
        return cls(clock=Clock(unit, zone) if unit else None, **about | arrays)


def assemble(
    name: str,
    facts: Ints,
    entities: Sequence[str],
    relations: Sequence[str],
    clock: Clock | None,
    *,
    protocol: Protocol,
    window: int,
    cuts: Sequence[int] = (),
    split: Split | None = None,
    group_labels: Sequence[str] = (),
) -> Dataset:
    """Sort distinct facts [n, 4] by time and renumber their names by first appearance.

    `cuts` are the times at which the second and later snapshots begin. Without a `split` [n],
    the protocol makes one.
    """
    order = np.argsort(facts[:, TIME], kind="stable")
    facts = facts[order].astype(np.int64, copy=False)
    facts[:, [SUBJECT, OBJECT]], entity_ids = _renumber(facts[:, [SUBJECT, OBJECT]])
    facts[:, RELATION], relation_ids = _renumber(facts[:, RELATION])
    times = facts[:, TIME]
    ends = tuple(sorted({*np.searchsorted(times, cuts).tolist(), len(facts)} - {0}))
    gaps = np.diff(times)
    return Dataset(
        name=name,
        facts=facts,
        entities=Names(entities[old] for old in entity_ids),
        relations=Names(relations[old] for old in relation_ids),
        clock=clock,
        ends=ends,
        split=split_snapshots(times, ends, protocol) if split is None else split[order],
        protocol=protocol,
        window=window,
        step=int(np.median(gaps[gaps > 0])) if gaps.any() else 1,
        group_labels=tuple(group_labels[old] for old in entity_ids) if group_labels else (),
    )


def _renumber(ids: Ints) -> tuple[Ints, list[int]]:
    """New ids in order of first appearance, and the old id of each."""
    first = np.full(ids.max() + 1, ids.size)
    np.minimum.at(first, ids.ravel(), np.arange(ids.size))
    old = np.argsort(first)
    return np.argsort(old)[ids], old[: np.count_nonzero(first < ids.size)].tolist()
