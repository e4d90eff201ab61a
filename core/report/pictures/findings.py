"""Pictures of a static run: the paths between two entities, an agent's choice, and its phases of training."""

from collections.abc import Sequence
from dataclasses import replace

import networkx as nx
import pandas as pd
import plotly.graph_objects as go

from ...data.dataset import Dataset
from ...graph.facts import Edge, Fact
from ...tasks.pairs.findings import FoundPath, Step
from ..findings import option_words
from ..words import counted, term
from .explanation import edge_hop
from .lanes import Lane, Stop, railway
from .style import BLUE, GREY, ORANGE, bar_trace, chart, line_trace, plain, series

_LANES, _WIDTH = 5, 1150


def found_picture(dataset: Dataset, fact: Fact, paths: Sequence[FoundPath], selected: int) -> "nx.DiGraph[str]":
    """The first paths, and the `selected` one, under the dashed fact in question. Paths count from 1."""

    def lane(number: int, path: FoundPath) -> Lane:
        pick, hops = {"path": number}, [edge_hop(dataset, edge) for edge in path.edges]
        walks = Stop(counted(path.walks, "walk") if path.walks else "by rule", pick)
        rule = Stop(f"rule {path.rule.confidence:.2f}", pick, "The confidence of this path's rule")
        hops = [replace(hop, to=Stop(hop.to.name)) for hop in hops]
        return Lane(hops, path.rule.confidence, walks, rule, pick, lit=number == selected)

    asked = edge_hop(dataset, Edge(fact.subject, 2 * fact.relation, fact.object, 0))
    asked = replace(asked, caption="in question", to=Stop(asked.to.name), stroke="predicted")
    drawn = [lane(number, path) for number, path in enumerate(paths, 1) if number <= _LANES or number == selected]
    return railway(Stop(dataset.entities[fact.subject]), [Lane([asked]), *drawn], _WIDTH)


def options_chart(dataset: Dataset, step: Step, value_name: str) -> go.Figure:
    """The chosen action is orange; one that leads nowhere is grey and hatched."""
    colours = [ORANGE if each.chosen else BLUE if each.valid else GREY for each in step.options]
    marker = {"color": colours, "pattern": {"shape": ["" if each.valid else "/" for each in step.options]}}
    values = [option.value for option in step.options]
    trace = bar_trace(range(len(values)), values, "%{x:.3f}<extra></extra>", marker=marker)
    labels = [plain(option_words(dataset, step, option)) for option in step.options]
    y = {"autorange": "reversed", "tickvals": trace["y"], "ticktext": labels, "showgrid": False, "zeroline": False}
    return chart([trace], "", {"title": value_name}, y, 70 + 28 * len(labels))


def phase_chart(epochs: pd.DataFrame, figure: str, title: str) -> go.Figure:
    """From `phase_table`. `agents` draws each local agent's success, and the global one's on validation pairs."""
    columns = [name for name in epochs.columns if name.startswith("agent ")] if figure == "agents" else [figure]
    looks = {name: series(number) | {"name": term(name)} for number, name in enumerate(columns)}
    if figure == "agents" and "validation" in epochs:
        looks["validation"] = {"name": "Global, on validation", "line": {"color": GREY, "width": 4}}
    traces = [line_trace(epochs["done"], epochs[column], "%{y:.3f}") | look for column, look in looks.items()]
    x = {"title": "Share of the phase", "tickformat": ".0%", "range": [0, 1.03]}
    return chart(traces, title, x, {"rangemode": "tozero"}, 280)
