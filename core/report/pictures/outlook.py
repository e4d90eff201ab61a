"""An outlook's pictures: a forecast's evidence, the pair's timeline, and how chances have come true."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from textwrap import shorten

import plotly.graph_objects as go

from ...data.dataset import Dataset
from ...graph.facts import Fact
from ...tasks.outlook.forecasts import Ground, Grounds
from ...tasks.outlook.scores import Band
from ...tasks.outlook.windows import Window
from ..outlook_words import band_outcome_words, forecast_words, ground_words, latest_hops
from ..words import counted, fact_words, percent
from .explanation import time_axis
from .neighbours import context_links
from .network import Link, Network, Node
from .style import BLUE, GREY, ORANGE, Trace, chart, plain

_ROWS, _NEIGHBOURS, _GROUP_FACTS = 5, 5, 3
_SLIGHT = 0.01  # a share


def calibration_chart(bands: Sequence[Band]) -> go.Figure:
    """The chance that was stated against the share that happened. A dot grows with its number of facts."""
    ideal: Trace = {"type": "scatter", "x": [0, 1], "y": [0, 1], "mode": "lines", "hoverinfo": "skip"}
    dots = {
        "type": "scatter",
        "x": [band.stated for band in bands],
        "y": [band.observed for band in bands],
        "mode": "markers",
        "marker": {"color": BLUE, "opacity": 1, "size": list(map(dot_size, bands))},
        "hovertext": list(map(band_outcome_words, bands)),
        "hoverinfo": "text",
    }
    axis = {"range": [-0.03, 1.03], "tickformat": ".0%", "dtick": 0.2}
    x, y = axis | {"title": "The chance that it gave"}, axis | {"title": "The share that happened"}
    return chart([ideal | {"line": {"color": GREY, "dash": "dash"}}, dots], "", x, y, 340, showlegend=False)


def dot_size(band: Band) -> int:
    """Pixels across."""
    return 3 + 4 * len(str(band.count))


def pair_chart(dataset: Dataset, grounds: Grounds, between: Sequence[Fact], window: Window) -> go.Figure:
    """A row for each relation and direction: the forecast's own, then those that weigh most. The rest share one."""
    forecast = grounds.forecast
    kinds = [(fact.relation, fact.subject != forecast.subject) for fact in between]
    weighty = [(each.relation, each.inverse) for each in grounds.evidence if each.relation is not None]
    order = list(dict.fromkeys([(forecast.relation, False), *weighty, *Counter(kinds)]))
    labels = [f"{shorten(dataset.relations[kind], 34, placeholder='…')} {'←' if back else '→'}" for kind, back in order]
    if len(order) > _ROWS:
        labels[_ROWS - 1 :] = [counted(len(order) - _ROWS + 1, "other kind")]
    rows = [min(order.index(kind), len(labels) - 1) for kind in kinds]
    marks = {
        "type": "scatter",
        "x": [dataset.label(fact.time) for fact in between],
        "y": rows,
        "mode": "markers",
        "marker": {"symbol": "line-ns-open", "size": 11, "line": {"width": 2}}
        | {"color": [BLUE if row else ORANGE for row in rows]},
        "hovertext": [plain(fact_words(dataset, fact)) for fact in between],
        "hoverinfo": "text",
    }
    shade: Trace = {"type": "rect", "x0": dataset.label(window.origin), "x1": dataset.label(window.until)}
    shade |= {"yref": "paper", "y0": 0, "y1": 1, "layer": "below", "fillcolor": GREY, "opacity": 0.3, "line_width": 0}
    y = {"tickvals": list(range(len(labels))), "ticktext": list(map(plain, labels)), "zeroline": False}
    y |= {"range": [len(labels) - 0.5, -0.5], "fixedrange": True}
    height = 70 + 21 * len(labels) + 20 * ("title" in (x := time_axis(dataset)))
    return chart([marks], "The pair's timeline", x, y, height, shapes=[shade])


def grounds_network(dataset: Dataset, grounds: Grounds) -> Network:
    """The two ends, their own facts, their weightiest common neighbours above, and their groups' latest facts below."""
    (subject, relation, object_), names = grounds.forecast.triple, dataset.entities
    title = f"Forecast: {forecast_words(dataset, grounds.forecast)}"
    links = [Link(subject, object_, f"{dataset.relations[relation]}?", stroke="predicted", title=title)]
    nodes = {subject: Node(subject, names[subject], "start", place=(0, 0.6))}
    nodes[object_] = Node(object_, names[object_], "end", weight=0.8, place=(1, 0.6), lit=True)

    def draw(ground: Ground, facts: Sequence[Fact]) -> None:
        # A ground holds only its latest facts, so the tooltip is its own sentence, which has the true count.
        title = f"{percent(ground.share)}: {ground_words(dataset, ground)}"
        for link in context_links(dataset, facts):
            links.append(replace(link, stroke="fact", weight=ground.share, title=title, faded=ground.share < _SLIGHT))

    common = [(each.through, each) for each in grounds.evidence if each.through is not None]
    for number, (through, ground) in enumerate(drawn := common[:_NEIGHBOURS], 1):
        place = number / (len(drawn) + 1), 0.15 * (number % 2)
        nodes.setdefault(through, Node(through, names[through], "stop", percent(ground.share), ground.share, place))
        draw(ground, latest_hops(ground))
    for ground in grounds.evidence:
        if ground.kind == "link":
            draw(ground, ground.facts[:1])
        elif ground.kind == "group":
            draw(ground, latest := ground.facts[:_GROUP_FACTS])
            ends = [end for fact in latest for end in (fact.subject, fact.object) if end not in nodes]
            for number, end in enumerate(members := dict.fromkeys(ends), 1):
                nodes[end] = Node(end, names[end], place=(number / (len(members) + 1), 0.85 + 0.15 * (number % 2)))
    blue = "Blue lines are its evidence, wider for a larger share; point at one."
    words = f"The dashed line is the forecast. {blue if grounds.evidence else 'No fact is evidence for it.'}"
    some = f" {len(drawn)} of {len(common)} common neighbours are drawn." * (len(drawn) < len(common))
    return Network(list(nodes.values()), links, words=words + some)
