"""Charts of one temporal run: its transfer, its curves and its matrix."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...tasks.ranking.results import RankingResults
from ...tasks.ranking.tables import cell_kind
from ..words import term
from .style import BLUE, GREY, ORANGE, Trace, chart, line_trace, plain, series

Matrix = Sequence[Sequence[float | None]]
_SHADES = [[0, "rgba(43,135,200,0.06)"], [1, "rgba(43,135,200,0.8)"]]
_PANELS = {
    "mrr": ("Test MRR ({})", "On the snapshot just learned"),
    "fwt": ("FWT so far", "After snapshot"),
    "bwt": ("BWT so far", "After snapshot"),
}
_HEADING: Trace = {"xref": "paper", "yref": "paper", "y": 1, "xanchor": "left", "yanchor": "bottom", "showarrow": False}
_HEADING |= {"xshift": -44, "yshift": 4, "font": {"size": 15, "weight": 600}}


def run_transfer(results: RankingResults, height: int = 260) -> go.Figure:
    config, table = results.run.config, results.transfer_table()
    return transfer_chart(
        {config.model: [table]}, results.planned_snapshots, config.protocol, height, results.baseline_name
    )


def transfer_chart(
    lines: Mapping[str, Sequence[pd.DataFrame]],
    snapshots: int,
    protocol: str,
    height: int,
    baseline: str = "recurrency",
) -> go.Figure:
    """Test MRR, FWT and BWT side by side. Each line is the mean of its seeds' `transfer_table`s.

    The baseline sits each test once, so it has an MRR but no FWT or BWT.
    """
    longest = max((seeds[0] for seeds in lines.values()), key=len)
    grey = {"line": {"color": GREY, "dash": "dash"}, "marker": {"size": 5}, "legendrank": 2000}
    traces = [_mean_line([longest], "recurrency", f"{baseline}, the baseline") | grey]
    common = chart([], "", {}, {}).layout.xaxis.to_plotly_json()
    headings = []
    layout: Trace = {"margin": {"l": 44, "r": 4, "t": 30, "b": 62}, "showlegend": True}
    for panel, (key, (title, along)) in enumerate(_PANELS.items()):
        suffix, left = str(panel + 1) * bool(panel), 0.365 * panel
        axes: Trace = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": not panel}
        drawn = [_mean_line(lines[name], key, name) | series(number) | axes for number, name in enumerate(lines)]
        x: Trace = {"title_text": along, "range": [0.6, snapshots + 0.4], "dtick": 1 + snapshots // 9}
        y = _scale(drawn + traces * (key == "mrr"), around_zero=key == "bwt")
        layout[f"xaxis{suffix}"] = common | x | {"anchor": f"y{suffix}", "domain": [left, left + 0.27]}
        layout[f"yaxis{suffix}"] = common | y | {"anchor": f"x{suffix}"}
        headings.append(_HEADING | {"text": title.format(protocol), "x": left})
        traces += drawn
    return chart(traces, "", {}, {}, height, annotations=headings, **layout)


def _scale(lines: Sequence[Trace], around_zero: bool) -> Trace:
    """With a hundredth to spare. In plotly, one point gets a range of 2, and a thousandth the whole height."""
    ends = [
        value + side * (spread or 0)
        for line in lines
        for value, spread in zip(line["y"], line["error_y"]["array"], strict=True)
        for side in (-1, 1)
        if value is not None
    ]
    if not ends:
        return {"visible": False}
    low, high = (extreme(ends + [0] * around_zero) for extreme in (min, max))
    spare = 0.01 + 0.05 * (high - low)
    limits = {"minallowed": low - spare, "maxallowed": high + spare}  # unlike `range`, these leave a zoom alone
    return {"autorangeoptions": limits, "nticks": 6, "zerolinecolor": GREY}


def _mean_line(seeds: Sequence[pd.DataFrame], key: str, name: str) -> Trace:
    values = pd.concat([seed.set_index("snapshot")[key] for seed in seeds], axis=1)
    mean, spread = (each.replace(np.nan, None).tolist() for each in (values.mean(axis=1), values.std(axis=1)))
    error = {"array": spread, "visible": len(seeds) > 1, "thickness": 1, "width": 2}
    return line_trace(values.index, mean, "Snapshot %{x}: %{y:.3f}", name=plain(name), legendgroup=name, error_y=error)


def curve(curves: pd.DataFrame, figure: str) -> Trace:
    """A line that breaks between snapshots, since each has its own validation set."""
    x: list[float | None] = []
    y: list[float | None] = []
    for _, part in curves.dropna(subset=figure).groupby("snapshot") if figure in curves else ():
        x += [*part["position"], None]
        y += [*part[figure], None]
    return line_trace(x, y, "%{y:.3f}")


def snapshots_axis(snapshots: int) -> Trace:
    axis: Trace = {"title": "Snapshots learned"} if snapshots > 1 else {"title": "Training done", "tickformat": ".0%"}
    return axis | {"range": [-0.02 * snapshots, 1.02 * snapshots], "nticks": 8}


def curve_chart(curves: pd.DataFrame, figure: str, snapshots: int, protocol: str, height: int = 300) -> go.Figure:
    is_score = figure == "valid_mrr"
    look = {"name": "", "line": {"color": BLUE if is_score else ORANGE}, "marker": {"size": 5}}
    title = term(figure) + f" ({protocol})" * is_score
    scale = {"visible": not curves.empty}  # with no point yet, plotly would make one up
    return chart([curve(curves, figure) | look], title, snapshots_axis(snapshots), scale, height)


def score_range(matrices: Iterable[Matrix]) -> tuple[float, float]:
    scores = [mrr for matrix in matrices for row in matrix for mrr in row if mrr] or [1.0]
    return min(scores), max(scores)


def matrix_chart(
    matrix: Matrix,
    protocol: str,
    scale: tuple[float, float] | None = None,
    height: int = 300,
    outlined: Sequence[tuple[int, int]] = (),
) -> go.Figure:
    """Row i is the model after snapshot i. `scale` fixes the colour scale, for charts side by side."""
    numbers = list(range(1, len(matrix) + 1))
    kinds = [[cell_kind(i, j, protocol) for j in numbers] for i in numbers]
    labels = [
        ["" if mrr is None else f"{mrr:.3f}{'*' * (kind == 'retrospective')}" for mrr, kind in zip(*row, strict=True)]
        for row in zip(matrix, kinds, strict=True)
    ]
    lowest, highest = scale or score_range([matrix])
    cells = {
        "type": "heatmap",
        "z": matrix,
        "x": numbers,
        "y": numbers,
        "text": labels,
        "customdata": kinds,
        "texttemplate": "%{text}" if len(matrix) <= 10 else "",
        "textfont": {"size": 12},
        "hovertemplate": "After snapshot %{y}, on %{x}: %{z:.3f}<br>%{customdata}<extra></extra>",
        "hoverongaps": False,
        "colorscale": _SHADES,
        "zmin": 0.8 * lowest,
        "zmax": highest,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    footnote = "<br>* retrospective: trained on later facts" * (protocol == "forecast" and len(matrix) > 1)
    axis = {"showgrid": False, "ticks": "", "zeroline": False, "dtick": 1 + len(matrix) // 15}
    x = axis | {"title": "Tested on snapshot" + footnote, "range": [0.5, len(matrix) + 0.5]}
    y = axis | {"title": "After snapshot", "range": [len(matrix) + 0.5, 0.5]}
    frame = {"type": "rect", "line": {"color": ORANGE, "width": 3}}
    shapes = [frame | {"x0": j + 0.5, "x1": j + 1.5, "y0": i + 0.5, "y1": i + 1.5} for i, j in outlined]
    return chart([cells], f"The matrix of test MRR ({protocol})", x, y, height, shapes=shapes)
