"""A network that can be dragged, zoomed and expanded, as assets/network.js draws it.

Unlike the lanes, it shows each entity once. Its places are wishes: the browser moves a node to the nearest free spot,
and never moves it again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

import networkx as nx
import numpy as np

from ...storage import JsonObject
from .vis import Pick, through_pyvis

Place = tuple[float, float]  # in the unit square

_FREE = {"hover": True, "tooltipDelay": 200, "selectConnectedEdges": False, "zoomSpeed": 0.7}


@dataclass(frozen=True)
class Node:
    id: int
    name: str
    role: Literal["start", "end", "stop", "neighbour"] = "stop"  # the time slider never hides a start or an end
    caption: str = ""
    weight: float = 0.0  # from 0 to 1; it sets the size, and whose name is written where there is no room for all
    place: Place | None = None  # an expansion needs none
    pick: Pick | None = None
    lit: bool = False


@dataclass(frozen=True)
class Link:
    """Links with the same ends and stroke are drawn as one line, whose tooltip lists them."""

    source: int
    target: int
    label: str
    weight: float = 0.0  # from 0 to 1; it sets the width
    stroke: Literal["fact", "predicted", "loose", "context"] = "fact"
    times: Sequence[int] = ()  # one for each fact that it stands for, ascending
    title: str = ""  # in the tooltip, in place of its names, label and times
    pick: Pick | None = None
    lit: bool = False
    faded: bool = False


@dataclass(frozen=True)
class Move:
    """One hop of a walk, along or against a link."""

    link: Link
    backwards: bool
    words: str


@dataclass(frozen=True)
class Network:
    nodes: Sequence[Node]
    links: Sequence[Link]
    moments: Mapping[int, str] = field(default_factory=dict)  # the time slider's stops, and what each is called
    walk: Sequence[Move] = ()
    words: str = ""  # said under the picture


def network_data(network: Network) -> JsonObject:
    nodes = ((node.id, vars(node) | {"label": node.name}) for node in network.nodes)
    data = through_pyvis(nodes, map(_as_edge, network.links), _FREE)
    data["links"] = data.pop("edges")
    return data | {"moments": list(network.moments.items()), "walk": walk_data(network.walk), "words": network.words}


def _as_edge(link: Link) -> tuple[int, int, JsonObject]:
    return link.source, link.target, {key: value for key, value in vars(link).items() if key != "source"}


def walk_data(walk: Sequence[Move]) -> list[JsonObject]:
    return [
        {"from": move.link.source, "to": move.link.target, "stroke": move.link.stroke, "label": move.link.label}
        | {"backwards": move.backwards, "words": move.words}
        for move in walk
    ]


def scattered(links: Sequence[Link]) -> dict[int, Place]:
    """Places for a network with no start and no end: linked nodes lie near each other."""
    graph: nx.Graph[int] = nx.Graph((link.source, link.target) for link in links)
    springs = np.array(list(nx.spring_layout(graph, seed=0).values())).reshape(-1, 2)
    even = (springs.argsort(axis=0).argsort(axis=0) + 0.5) / len(graph)  # springs alone crowd the middle
    return {node: (x, y) for node, (x, y) in zip(graph, even.tolist(), strict=True)}


def spanning(links: Sequence[Link], start: int, end: int) -> dict[int, Place]:
    """Places for a connected network, turned so that the `end` lies to the right of the `start`."""
    # What is not faded gets more room, for its labels.
    lengths = {(link.source, link.target, 1 if link.faded else 2) for link in links}
    return _spanning(tuple(sorted(lengths, key=lambda each: (each[2], each))), start, end)


@lru_cache(16)
def _spanning(lengths: tuple[tuple[int, int, int], ...], start: int, end: int) -> dict[int, Place]:
    graph: nx.Graph[int] = nx.Graph()
    graph.add_weighted_edges_from(lengths)
    points = {node: complex(*point) for node, point in nx.kamada_kawai_layout(graph).items()}
    turned = np.array(list(points.values())) / (points[end] - points[start] or 1)
    square = np.column_stack([turned.real, turned.imag])
    square = 0.5 + (square - (square.min(axis=0) + square.max(axis=0)) / 2) / np.maximum(np.ptp(square, axis=0), 0.6)
    return {node: (x, y) for node, (x, y) in zip(points, square.tolist(), strict=True)}
