"""Looking facts up: an entity's history, and a data set's facts by name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..graph.facts import OBJECT, RELATION, SUBJECT, TIME, Edge, Fact, Ints
from ..graph.index import MAX_TIME, span
from ..graph.view import View
from .tables import facts_table

SPLITS = np.array(["train", "validation", "test"])


class History(NamedTuple):
    edges: list[Edge]  # the latest first
    total: int


def history(view: View, entity: int, time: int, limit: int) -> History:
    """The latest edges of an entity that a query at `time` can see."""
    if entity >= view.entities:
        return History([], 0)
    first, stop = span(view.by_source, entity, 0, -MAX_TIME, int(view.horizon(np.array(time))))
    return History([view.edge(n) for n in view.by_source.edge[max(first, stop - limit) : stop][::-1]], stop - first)


def visible_facts(view: View, time: int) -> Ints:
    """The facts [n, 4] that a query at `time` can see."""
    return view.facts[: np.searchsorted(view.facts[:, TIME], view.horizon(np.array(time)), "right")]


def applicable(view: View, without: Sequence[Fact], added: Sequence[Fact]) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
    """Those of a what-if's changes that bear on a view. One made for a query at another time may not."""
    named = (new for new in added if max(new.subject, new.object) < view.entities and new.relation < view.relations)
    off = tuple(fact for fact in without if view.row_of(fact) is not None)
    return off, tuple(fact for fact in named if view.row_of(fact) is None)


def matching_rows(dataset: Dataset, entity: int | None, relation: int | None, snapshot: int | None) -> Ints:
    """The rows of the facts that pass each filter given."""
    rows = np.arange(len(dataset.facts))[slice(None) if snapshot is None else dataset.rows(snapshot)]
    if relation is not None:
        rows = rows[dataset.facts[rows, RELATION] == relation]
    if entity is not None:
        rows = rows[(dataset.facts[rows, SUBJECT] == entity) | (dataset.facts[rows, OBJECT] == entity)]
    return rows


def rows_table(dataset: Dataset, rows: Ints | range) -> pd.DataFrame:
    return facts_table(dataset, dataset.facts[rows].tolist()).assign(split=SPLITS[dataset.split[rows]])


def snapshots_table(dataset: Dataset) -> pd.DataFrame:
    """The lifelong paper's Table 1."""
    table = pd.DataFrame(dataset.stats()["snapshots"])
    table.insert(0, "snapshot", table.index + 1)
    table["new entities"] = np.diff(table["entities"], prepend=0)
    return table[["snapshot", "first", "last", "timestamps", "facts", "entities", "new entities"]]


def relations_table(dataset: Dataset) -> pd.DataFrame:
    counts = np.bincount(dataset.facts[:, RELATION], minlength=len(dataset.relations))
    table = pd.DataFrame({"relation": list(dataset.relations), "facts": counts})
    return table.sort_values("facts", ascending=False, kind="stable")
