"""Looking through a data set: its size, its growth and its facts."""

from functools import partial

import numpy as np
import streamlit as st

from core.data.dataset import Dataset
from core.graph.facts import OBJECT, SUBJECT
from core.report.history import matching_rows, relations_table, rows_table, snapshots_table
from core.report.pictures.growth import growth_chart
from core.report.pictures.neighbours import Neighbours

from ..shared import url
from ..shared.components import chart, downloads, page_of, search, table
from ..shared.network import network
from ..shared.own_files import understood
from ..shared.text import hint

FILTERS = ("entity", "relation", "snapshot", "page")


def show_dataset(dataset: Dataset) -> None:
    figures = {"Facts": len(dataset.facts), "Entities": len(dataset.entities), "Relations": len(dataset.relations)}
    shown = {name: f"{number:,}" for name, number in figures.items()}
    views = {"Facts": partial(_facts, dataset), "Relations": partial(_relations, dataset)}
    views["Network"] = partial(_network, dataset)
    if dataset.clock:
        shown |= {"Snapshots": str(dataset.snapshots), "Window T": dataset.clock.duration(dataset.window)}
        shown["Default protocol"] = dataset.protocol
        views = {"Growth": partial(_growth, dataset)} | views
    for column, (name, value) in zip(st.columns(6), shown.items(), strict=False):
        column.metric(name, value)
    if dataset.origin:
        views["How it was read"] = partial(understood, dataset.origin, "stored")
    url.tabs(dict(views))


def _growth(dataset: Dataset) -> None:
    for column, counting in zip(st.columns(2), ("entities", "facts"), strict=True):
        with column:
            chart(growth_chart(dataset, counting, height=220), f"growth of {counting}", dataset.name)
    if dataset.snapshots > 1:
        hint("Dotted lines divide the snapshots. A model learns them one after another, and never starts again.")
    table(snapshots := snapshots_table(dataset), "snapshots", height=420)
    downloads("snapshots", lambda: snapshots)


def _facts(dataset: Dataset) -> None:
    entity, relation = dataset.entities.ids.get(url.text("entity")), dataset.relations.ids.get(url.text("relation"))
    left, middle, right = st.columns([2, 2, 1])
    for column, kind, names in ((left, "entity", dataset.entities), (middle, "relation", dataset.relations)):
        with column:
            search(kind.title(), names, url.text(kind), f"facts {kind}", partial(_filter, kind), "Any", clearable=True)
    snapshot = 0
    if dataset.snapshots > 1:
        numbers = range(dataset.snapshots + 1)
        snapshot = url.choice(
            right.selectbox, "Snapshot", "snapshot", numbers, resets=["page"], format_func=lambda n: str(n or "All")
        )
    rows = matching_rows(dataset, entity, relation, snapshot - 1 if snapshot else None)
    table(rows_table(dataset, rows[page_of(len(rows), "fact")]), "facts", height=330)
    downloads("facts", lambda: rows_table(dataset, rows))


def _filter(kind: str, name: str) -> None:
    url.change(**{kind: name, "page": None})


def _network(dataset: Dataset) -> None:
    """Of the entity that the facts are filtered by, or else of the busiest."""
    busiest = int(np.bincount(dataset.facts[:, [SUBJECT, OBJECT]].ravel()).argmax())
    entity = dataset.entities.ids.get(url.text("entity"), busiest)
    name, neighbours = dataset.entities[entity], Neighbours.by_snapshot(dataset)
    left, right = st.columns([1, 3.8], gap="medium")
    with left:
        search("Around", dataset.entities, name, "around", partial(_filter, "entity"))
        frame = neighbours.table(entity).head(50)
        table(frame, "neighbours", frame["neighbour"].tolist(), partial(_filter, "entity"), height=350)
        hint("The strongest, by all the facts that they share. Click one to put it in the middle.")
    with right:
        picture, subject = neighbours.around(entity), f"{dataset.name} {len(dataset.facts)} {name}"
        network(picture, "neighbourhood", f"The neighbours of {name}", expand=neighbours.expand, subject=subject)


def _relations(dataset: Dataset) -> None:
    relations = relations_table(dataset)
    names = relations["relation"].tolist()
    table(relations, "relations", names, lambda name: url.change(view="Facts", relation=name, page=None), height=400)
    downloads("relations", lambda: relations)
