"""RDF, GraphML and networkx graphs as sheets of edges. Nothing that a file refers to is fetched."""

import re
from collections import Counter
from typing import Any
from urllib.parse import unquote

import networkx as nx
import pandas as pd
import rdflib

from ...errors import ChronopathError
from .cells import as_text
from .files import File, unless_damaged
from .sheets import FrameSheet, Sheet


def rdf_sheet(file: File) -> Sheet:
    syntax, form = ("nt", "N-Triples") if file.suffix == ".nt" else ("turtle", "Turtle")
    graph = rdflib.Graph("SimpleMemory")  # which keeps the file's order, for the numbers of blank nodes
    with unless_damaged(file, Exception):  # its parsers share no class of errors
        graph.parse(data=file.content, format=syntax, publicID="file:///")
    links = [triple for triple in graph if not isinstance(triple[2], rdflib.Literal)]
    if not links:
        raise ChronopathError(f"{file.name} holds no triple that links two resources. Export it again.")
    entities = _short_names([end for subject, _, object_ in links for end in (subject, object_)])
    relations = _short_names([relation for _, relation, _ in links])
    rows = [(entities[subject], relations[relation], entities[object_]) for subject, relation, object_ in links]
    literals = len(graph) - len(links)
    notes = [f"Triples that give a literal value, such as a label, and were skipped: {literals:,}."] if literals else []
    return FrameSheet(file.name, form, pd.DataFrame(rows, columns=["subject", "predicate", "object"]), notes)


def _short_names(terms: list[Any]) -> dict[Any, str]:
    """The last part of each IRI, or all of it where two end alike."""
    short = {
        term: f"_:{number}" if isinstance(term, rdflib.BNode) else unquote(re.split("[/#]", term.rstrip("/#"))[-1])
        for number, term in enumerate(dict.fromkeys(terms), 1)
    }
    uses = Counter(short.values())
    return {term: name if name and uses[name] == 1 else str(term) for term, name in short.items()}


def graphml_sheet(file: File) -> Sheet:
    if b"<!ENTITY" in file.content:
        raise ChronopathError(f"{file.name} declares XML entities, which are never expanded. Export it without them.")
    with unless_damaged(file, Exception):
        graph = nx.parse_graphml(file.content.decode())
    for key in ("name", "label"):
        names = {node: as_text(graph.nodes[node].get(key)) for node in graph}
        if len(set(names.values()) - {""}) == len(graph):
            return graph_sheet(nx.relabel_nodes(graph, names), file.name, "GraphML")
    return graph_sheet(graph, file.name, "GraphML")


def graph_sheet(graph: "nx.Graph[Any]", name: str = "The graph", form: str = "networkx graph") -> Sheet:
    """An edge's attributes are its further columns, and so is its key in a multigraph, if that is a word."""
    edges = graph.edges(keys=True, data=True) if isinstance(graph, nx.MultiGraph) else graph.edges(data=True)
    rows = [
        {"subject": subject, "object": object_}
        | ({"key": key[0]} if key and isinstance(key[0], str) else {})
        | {label: value for label, value in attributes.items() if label not in ("subject", "object")}
        for subject, object_, *key, attributes in edges
    ]
    if not rows:
        raise ChronopathError(f"{name} has no edges, so it holds no facts.")
    notes = [] if graph.is_directed() else ["The graph is undirected. Each edge is one fact, from its earlier node."]
    if alone := nx.number_of_isolates(graph):
        notes.append(f"Nodes with no edge, which were left out: {alone:,}.")
    return FrameSheet(name, form, pd.DataFrame(rows, dtype=object), notes)
