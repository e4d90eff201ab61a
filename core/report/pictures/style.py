"""One palette and one chart style. The colours are Okabe and Ito's, safe for colour blindness, in mid tones
that hold up on light and dark backgrounds."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

BLUE, ORANGE, GREEN, GREY = "#2b87c8", "#e08a00", "#009e73", "#8b949e"
SERIES = (BLUE, ORANGE, GREEN, "#cc79a7", "#d55e00", "#56b4e9", "#a89a00", "#7f6bd6")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star", "cross")
GRID = "rgba(139,148,158,0.22)"
KEY_BESIDE: dict[str, Any] = {"showlegend": True, "legend": {"x": 1.01, "y": 1}}  # in view on a small screen

Trace = dict[str, Any]


def plain(text: object) -> str:
    """Plotly reads tags and entities in any label."""
    return html.escape(str(text), quote=False)


def series(number: int) -> Trace:
    """A colour and, for those who cannot tell it, a symbol."""
    colour = SERIES[number % len(SERIES)]
    return {"line": {"color": colour}, "marker": {"color": colour, "symbol": SYMBOLS[number % len(SYMBOLS)], "size": 7}}


def line_trace(x: Iterable[object], y: Iterable[object], hover: str, **more: Any) -> Trace:
    return {"type": "scatter", "mode": "lines+markers", "x": list(x), "y": list(y), "hovertemplate": hover} | more


def bar_trace(labels: Iterable[object], lengths: Iterable[object], hover: str, **more: Any) -> Trace:
    return {"type": "bar", "orientation": "h", "y": list(labels), "x": list(lengths), "hovertemplate": hover} | more


def chart(traces: Sequence[Trace], title: str, x: Trace, y: Trace, height: int = 300, **layout: Any) -> go.Figure:
    """`x` and `y` are the axes' settings."""
    axis = {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True, "ticklabelstandoff": 4}
    axis |= {"title_font": {"size": 13}, "title_standoff": 6}
    base = {
        "template": {},  # importing Streamlit installs a default whose colours are placeholders
        "title": {"text": plain(title), "x": 0, "xref": "container", "y": 1, "yanchor": "top", "pad": {"t": 8}},
        "title_font": {"size": 15, "weight": 600},
        "height": height,
        "margin": {"l": 48, "r": 12, "t": 36 if title else 12, "b": 28},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"size": 13},
        "showlegend": sum(trace.get("showlegend", True) for trace in traces) > 1,
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0},
        "xaxis": axis | x,
        "yaxis": axis | y,
    }
    return go.Figure(list(traces), base | layout)
