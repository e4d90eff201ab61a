"""How a graph grows."""

import numpy as np
import plotly.graph_objects as go

from ...data.dataset import Dataset
from ...graph.facts import OBJECT, SUBJECT, TIME, Ints
from .explanation import time_axis
from .style import BLUE, GREY, ORANGE, Trace, chart, line_trace, plain

_POINTS = 200
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def growth_chart(dataset: Dataset, counting: str, until: int | None = None, height: int = 260) -> go.Figure:
    """`entities` known or `facts` so far, by date. Snapshots after `until` are left blank."""
    facts = dataset.facts[: dataset.ends[-1 if until is None else until]]
    known = np.maximum.accumulate(np.maximum(facts[:, SUBJECT], facts[:, OBJECT])) + 1  # ids follow first appearance
    rows = np.unique(np.linspace(0, len(facts) - 1, _POINTS).astype(np.int64))
    times = np.maximum.accumulate(facts[:, TIME])
    rows = np.unique(np.searchsorted(times, times[rows], "right") - 1)
    if counting == "entities":
        title, counts, top, colour = "Entities known", known[rows], len(dataset.entities), ORANGE
    else:
        title, counts, top, colour = "Facts so far", rows + 1, len(dataset.facts), BLUE
    area = {"mode": "lines", "line": {"color": colour}, "fill": "tozeroy", "fillcolor": "rgba(139,148,158,0.12)"}
    trace = line_trace(map(dataset.label, times[rows]), counts.tolist(), "%{x}: %{y:,}<extra></extra>") | area
    cuts = [dataset.label(start) for start in dataset.starts[1:]]
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY, "dash": "dot", "width": 1}}
    span = [dataset.label(time) for time in (dataset.starts[0], dataset.facts[:, TIME].max())]
    x, y = time_axis(dataset) | {"range": span, "showgrid": False}, {"range": [0, 1.05 * top]}
    return chart([trace], title, x, y, height, shapes=[line | {"x0": cut, "x1": cut} for cut in cuts])


def world_chart(dataset: Dataset, snapshot: int) -> go.Figure:
    """A small graph at one snapshot. Entities spiral outwards as they arrive, so none ever moves."""
    known, earlier = dataset.entity_count(snapshot), dataset.entity_count(snapshot - 1) if snapshot else 0
    order = np.arange(len(dataset.entities))
    places = np.sqrt(order + 0.5) * np.exp(1j * _GOLDEN_ANGLE * order)
    pairs = np.unique(np.sort(dataset.facts[dataset.rows(snapshot)][:, [SUBJECT, OBJECT]]), axis=0)
    is_new = pairs.max(axis=1) >= earlier

    def links(chosen: Ints, colour: str) -> Trace:
        ends = np.column_stack([places[chosen], np.full(len(chosen), complex(np.nan, np.nan))]).ravel()
        look = {"mode": "lines", "line": {"color": colour, "width": 0.7}, "hoverinfo": "skip", "showlegend": False}
        return {"type": "scatter", "x": ends.real, "y": ends.imag, "opacity": 0.35} | look

    def dots(chosen: slice, name: str, colour: str, symbol: str) -> Trace:
        look = {"mode": "markers", "marker": {"color": colour, "size": 10, "symbol": symbol}, "hoverinfo": "text"}
        spots, text = places[chosen], [plain(entity) for entity in dataset.entities[chosen]]
        return {"type": "scatter", "name": name, "x": spots.real, "y": spots.imag, "text": text} | look

    traces = [links(pairs[~is_new], GREY), links(pairs[is_new], ORANGE if snapshot else GREY)]
    traces += [dots(slice(earlier), "known", BLUE, "circle"), dots(slice(earlier, known), "new", ORANGE, "diamond")]
    reach = np.sqrt(len(order)) + 1
    axis = {"visible": False, "range": [-reach, reach]}
    return chart(traces, "", axis, axis, 400, showlegend=True, margin={"l": 0, "r": 0, "t": 0, "b": 0})
