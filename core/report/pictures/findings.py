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
from .style import BLUE, GREY, ORANGE, Trace, chart, plain, series


def found_picture(
    dataset: Dataset, fact: Fact, paths: Sequence[FoundPath], selected: int = 0, lanes: int = 5, width: int = 1150
) -> "nx.DiGraph[str]":
    """The first paths, and the `selected` one, under the dashed fact in question. Paths count from 1."""

    def lane(number: int, path: FoundPath) -> Lane:
        pick, hops = {"path": number}, [edge_hop(dataset, edge) for edge in path.edges]
        walks = Stop(counted(path.walks, "walk") if path.walks else "by rule", pick)
        rule = Stop(f"rule {path.rule.confidence:.2f}", pick, "The confidence of this path's rule")
        hops = [replace(hop, to=Stop(hop.to.name)) for hop in hops]
        return Lane(hops, path.rule.confidence, walks, rule, pick, lit=number == selected)

    asked = edge_hop(dataset, Edge(fact.subject, 2 * fact.relation, fact.object, 0))
    asked = replace(asked, caption="in question", to=Stop(asked.to.name), stroke="predicted")
    drawn = [lane(number, path) for number, path in enumerate(paths, 1) if number <= lanes or number == selected]
    return railway(Stop(dataset.entities[fact.subject]), [Lane([asked]), *drawn], width)


def options_chart(dataset: Dataset, step: Step, value_name: str) -> go.Figure:
    """The chosen action is orange; one that leads nowhere is grey and hatched."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(step.options))),
        "x": [option.value for option in step.options],
        "marker": {
            "color": [ORANGE if each.chosen else BLUE if each.valid else GREY for each in step.options],
            "pattern": {"shape": ["" if each.valid else "/" for each in step.options]},
        },
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    labels = [plain(option_words(dataset, step, option)) for option in step.options]
    y = {"autorange": "reversed", "tickvals": trace["y"], "ticktext": labels, "showgrid": False, "zeroline": False}
    return chart([trace], "", {"title": value_name}, y, 70 + 28 * len(labels))


def phase_chart(epochs: pd.DataFrame, figure: str, title: str, height: int = 300) -> go.Figure:
    """From `phase_table`. `agents` draws each local agent's success, and the global one's on validation pairs."""

    def line(column: str, name: str, look: Trace) -> Trace:
        points = {"x": epochs["done"].tolist(), "y": epochs[column].tolist(), "hovertemplate": "%{y:.3f}"}
        return {"type": "scatter", "name": name, "mode": "lines+markers"} | points | look

    columns = [name for name in epochs.columns if name.startswith("agent ")] if figure == "agents" else [figure]
    traces = [line(name, term(name), series(number)) for number, name in enumerate(columns)]
    if figure == "agents" and "validation" in epochs:
        traces.append(line("validation", "Global, on validation", {"line": {"color": GREY, "width": 4}}))
    x = {"title": "Share of the phase", "tickformat": ".0%", "range": [0, 1.03]}
    return chart(traces, title, x, {"rangemode": "tozero"}, height)
