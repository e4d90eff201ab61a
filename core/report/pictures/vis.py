"""Through pyvis, to what assets/graph.js and assets/network.js draw."""

import json
from collections.abc import Iterable, Mapping

import networkx as nx

from ...storage import JsonObject
from .style import BLUE, GREEN, GREY, ORANGE

Pick = dict[str, int]  # what a part of a picture stands for, such as {"answer": 7, "path": 2}; a click sends it back

_PLACED = {"physics": False, "autoResize": False, "layout": {"improvedLayout": False}}
_STILL = {"dragNodes": False, "dragView": False, "zoomView": False, "hover": True, "tooltipDelay": 250}


def vis_data(picture: "nx.DiGraph[str]") -> JsonObject:
    """`picture` has fixed positions, and its size among its own attributes."""
    edges = ((source, to, look | {"id": f"{source} > {to}"}) for source, to, look in picture.edges(data=True))
    return through_pyvis(picture.nodes.items(), edges, _STILL) | picture.graph


def through_pyvis(
    nodes: Iterable[tuple[object, Mapping[str, object]]],
    edges: Iterable[tuple[object, object, Mapping[str, object]]],
    interaction: Mapping[str, object],
) -> JsonObject:
    from pyvis.network import Network  # it loads IPython, which the app's first screen can do without

    network = Network(directed=True)
    for node, look in nodes:
        network.add_node(node, **look)
    for source, target, look in edges:
        network.add_edge(source, target, **look)
    network.set_options(json.dumps(_PLACED | {"interaction": interaction}))
    palette = {"blue": BLUE, "orange": ORANGE, "green": GREEN, "grey": GREY}
    return {"nodes": network.nodes, "edges": network.edges, "options": network.options, "palette": palette}
