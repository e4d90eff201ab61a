"""Charts of several runs. Each takes one comparison, so figures of different protocols never share an axis."""

from collections.abc import Mapping, Sequence
from textwrap import shorten, wrap

import pandas as pd
import plotly.graph_objects as go

from ...tasks.ranking.breakdown import Breakdown, Part
from ...tasks.ranking.tables import curves_table
from ..comparison import Comparison
from ..paper import PAPERS_MODEL, papers_figures
from ..words import term
from .style import GREY, KEY_BESIDE, SERIES, Trace, bar_trace, chart, line_trace, plain, series
from .training import Matrix, curve, snapshots_axis


def _lines(label: str) -> list[str]:
    return wrap(label, 24)


def _wrapped(label: str) -> str:
    """A long name would leave a narrow chart no room."""
    return "<br>".join(map(plain, _lines(label)))


def figure_chart(comparison: Comparison, key: str) -> go.Figure:
    """One figure of each group, with its spread across seeds, beside the baseline and the paper's."""
    fullest, spreads = comparison.fullest, [(group.label, group.spread(key)) for group in comparison.groups]
    rows = [(label, *(each or (None, None)), SERIES[n % len(SERIES)], "") for n, (label, each) in enumerate(spreads)]
    rows.append((f"{fullest.baseline_name}, the baseline", fullest.baseline.get(key), None, GREY, ""))
    if key in (paper := papers_figures(fullest.run.config.data, comparison.protocol)) and len(paper):
        rows.append((f"{PAPERS_MODEL}, as the paper reports", paper[key].iloc[0], None, GREY, "/"))
    labels, means, errors, colours, hatching = zip(*(row for row in rows if row[1] is not None), strict=True)
    spread = {"array": errors, "visible": any(errors), "color": GREY, "thickness": 1.5}
    marker = {"color": colours, "pattern": {"shape": hatching}}
    trace = bar_trace(map(_wrapped, labels), means, "%{y}: %{x:.3f}<extra></extra>", error_x=spread, marker=marker)
    title = f"{term(key)} ({fullest.setting.removesuffix(' protocol')})"
    y = {"type": "category", "autorange": "reversed"}
    height = 70 + (8 + 16 * max(map(len, map(_lines, labels)))) * len(labels)
    return chart([trace], title, {"rangemode": "tozero"}, y, height)


def curves_chart(comparison: Comparison) -> go.Figure:
    """Every seed's validation curve, in its group's colour. A click gives the group's number."""
    traces = []
    for number, group in enumerate(comparison.groups):
        for seed, run in enumerate(group.runs):
            line = curve(curves_table(run.events()), "valid_mrr") | series(number)
            legend = {"name": _wrapped(group.label), "legendgroup": str(number), "showlegend": seed == 0}
            traces.append(line | legend | {"customdata": [{"group": number, "run": seed}] * len(line["x"])})
    snapshots = max(run.learned() for run in comparison.runs)
    return chart(traces, f"Validation MRR ({comparison.protocol})", snapshots_axis(snapshots), {}, 290, **KEY_BESIDE)


def retention_chart(matrices: Mapping[str, Matrix], protocol: str) -> go.Figure:
    """The paper's Figure 3: each test set's score as later snapshots are learned. Level lines mean no forgetting."""
    traces = []
    for number, (label, matrix) in enumerate(matrices.items()):
        tests = [j for j, row in enumerate(matrix) if row[j] is not None]
        for tested in tests:
            hover = f"Test set {tested + 1} after snapshot %{{x}}: %{{y:.3f}}"
            trace = line_trace(range(tested + 1, len(matrix) + 1), [row[tested] for row in matrix[tested:]], hover)
            legend = {"name": _wrapped(label), "legendgroup": str(number), "showlegend": tested == tests[0]}
            traces.append(trace | legend | series(number))
    snapshots = max(map(len, matrices.values()))
    x: Trace = {"title": "After snapshot" + " (later points are retrospective)" * (protocol == "forecast")}
    x |= {"range": [0.8, snapshots + 0.2], "dtick": 1 + snapshots // 15}
    return chart(traces, f"Test MRR, one line a test set ({protocol})", x, {}, 290, **KEY_BESIDE)


def breakdown_chart(parts: Mapping[str, Sequence[Part]], protocol: str, baseline: str) -> go.Figure:
    """Each model's MRR on the same kinds of query, with its interval, beside the baseline's."""
    traces = []
    for number, (label, rows) in enumerate(parts.items()):
        below, above = ([abs(row.interval[side] - row.mrr) for row in rows] for side in (0, 1))
        interval = {"array": above, "arrayminus": below, "color": GREY, "thickness": 1.5}
        traces.append(_bars(rows, "mrr", label, SERIES[number % len(SERIES)]) | {"error_x": interval})
    fullest = max(parts.values(), key=lambda rows: sum(row.queries for row in rows))
    traces.append(_bars(fullest, "recurrency", f"{baseline}, the baseline", GREY))
    labels = [plain(f"{shorten(row.name, 44, placeholder='…')} ({row.queries:,}) ") for row in fullest]
    x = {"title": f"Test MRR ({protocol}), with its 95% interval", "rangemode": "tozero"}
    y = {"type": "category", "autorange": "reversed", "tickvals": traces[-1]["y"], "ticktext": labels}
    return chart(traces, "", x, y, 90 + 16 * len(fullest) * len(traces), **KEY_BESIDE)


def _bars(rows: Sequence[Part], figure: str, label: str, colour: str) -> Trace:
    kinds, figures = [plain(row.name) for row in rows], [getattr(row, figure) for row in rows]
    return bar_trace(kinds, figures, "%{y}: %{x:.3f}", name=_wrapped(label), marker={"color": colour})


def calibration_chart(runs: Mapping[str, Breakdown], protocol: str) -> go.Figure:
    traces, hover = [], "Stated %{x:.0%}, right %{y:.0%} of %{text}"
    for number, (label, (_, _, rows)) in enumerate(runs.items()):
        trace = line_trace([row.stated for row in rows], [row.observed for row in rows], hover, name=_wrapped(label))
        traces.append(trace | {"text": [f"{row.queries:,} queries" for row in rows]} | series(number))
    ideal = {"type": "scatter", "name": "as stated", "x": [0, 1], "y": [0, 1], "mode": "lines", "hoverinfo": "skip"}
    traces.append(ideal | {"line": {"color": GREY, "dash": "dash"}})
    axis = {"range": [0, 1.02], "tickformat": ".0%"}
    x, y = axis | {"title": "Stated probability of the first answer"}, axis | {"title": "Observed hit rate"}
    return chart(traces, f"Calibration ({protocol})", x, y, 320, **KEY_BESIDE)


def snapshots_chart(probabilities: pd.DataFrame) -> go.Figure:
    """One query put to each snapshot's model: a row for each model and a column for each answer."""
    traces = [
        line_trace(column.index, column, "%{y:.1%}", name=plain(answer)) | series(number)
        for number, (answer, column) in enumerate(probabilities.items())
    ]
    x, y = {"title": "The model after snapshot", "dtick": 1}, {"tickformat": ".0%", "rangemode": "tozero"}
    return chart(traces, "Probability of each answer", x, y, 240, **KEY_BESIDE)
