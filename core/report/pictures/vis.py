"""From networkx, through pyvis, to what assets/graph.js draws."""

import json

import networkx as nx

from ...storage import JsonObject
from .style import BLUE, GREY, ORANGE

_STILL = {
    "physics": False,
    "autoResize": False,
    "layout": {"improvedLayout": False},
    "interaction": {"dragNodes": False, "dragView": False, "zoomView": False, "hover": True, "tooltipDelay": 250},
}


def vis_data(picture: "nx.DiGraph[str]") -> JsonObject:
    """`picture` has fixed positions, and its size among its own attributes."""
    from pyvis.network import Network  # it loads IPython, which the app's first screen can do without

    network = Network(directed=True)
    for node, attributes in picture.nodes(data=True):
        network.add_node(node, **attributes)
    for source, target, attributes in picture.edges(data=True):
        network.add_edge(source, target, id=f"{source} > {target}", **attributes)
    network.set_options(json.dumps(_STILL))
    nodes, edges, *_, options = network.get_network_data()
    palette = {"blue": BLUE, "orange": ORANGE, "grey": GREY}
    return {"nodes": nodes, "edges": edges, "options": json.loads(options), "palette": palette, **picture.graph}
