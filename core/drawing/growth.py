"""How a graph grows."""

import numpy as np
import plotly.graph_objects as go

from ..data.dataset import Dataset
from ..graph.facts import OBJECT, SUBJECT, TIME
from .explanation import time_axis
from .style import BLUE, GREY, ORANGE, Trace, chart

_POINTS = 200


def growth_chart(dataset: Dataset, counting: str, until: int | None = None, height: int = 260) -> go.Figure:
    """`entities` known or `facts` so far, by date. Snapshots after `until` are left blank."""
    facts = dataset.facts[: dataset.ends[-1 if until is None else until]]
    known = np.maximum.accumulate(np.maximum(facts[:, SUBJECT], facts[:, OBJECT])) + 1  # ids follow first appearance
    rows = np.unique(np.linspace(0, len(facts) - 1, _POINTS).astype(np.int64))
    times = np.maximum.accumulate(facts[:, TIME])
    rows = np.unique(np.searchsorted(times, times[rows], "right") - 1)
    is_entities = counting == "entities"
    trace: Trace = {
        "type": "scatter",
        "x": [dataset.label(time) for time in times[rows]],
        "y": (known[rows] if is_entities else rows + 1).tolist(),
        "mode": "lines",
        "fill": "tozeroy",
        "line": {"color": ORANGE if is_entities else BLUE},
        "fillcolor": "rgba(139,148,158,0.12)",
        "hovertemplate": "%{x}: %{y:,}<extra></extra>",
    }
    cuts = [dataset.label(start) for start in dataset.starts[1:]]
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY, "dash": "dot", "width": 1}}
    span = [dataset.label(time) for time in (dataset.starts[0], dataset.facts[:, TIME].max())]
    top = len(dataset.entities) if is_entities else len(dataset.facts)
    return chart(
        [trace],
        "Entities known" if is_entities else "Facts so far",
        time_axis(dataset) | {"range": span, "showgrid": False},
        {"range": [0, 1.05 * top]},
        height,
        shapes=[line | {"x0": cut, "x1": cut} for cut in cuts],
    )
