"""Pictures of rules: one as a chain, its drift, and which relations lead to which."""

from statistics import fmean

import networkx as nx
import pandas as pd
import plotly.graph_objects as go

from ..data.dataset import Dataset
from ..insight.rulebook import signatures
from ..insight.words import rule_letters, rule_words
from ..rules.rule import Body, Rule, RuleTable
from .railway import WIDTH, Hop, Lane, Stop, railway, wrap
from .style import BLUE, chart

_BOX, _ROW = 200, 46


def rule_picture(dataset: Dataset, rule: Rule, width: int = WIDTH) -> "nx.DiGraph[str]":
    """The body as a chain, under its dashed head."""
    stops = [Stop(letter) for letter in rule_letters(rule.head, rule.body)]

    def hop(step: int, caption: str, to: Stop) -> Hop:
        return Hop(dataset.relations[step // 2], caption if dataset.clock else "", to, bool(step % 2))

    last = len(rule.body) - 1
    body = [hop(step, "first" if place == last else "next", stops[place + 1]) for place, step in enumerate(rule.body)]
    head = Hop(dataset.relations[rule.head // 2], "expected", stops[-1], bool(rule.head % 2), "predicted")
    return railway(stops[0], [Lane([head]), Lane(body, rule.confidence / 2)], width)


def relations_picture(
    dataset: Dataset, rules: RuleTable, selected: tuple[int, Body] | None = None, rows: int = 9, width: int = WIDTH
) -> "nx.DiGraph[str]":
    """Body relations on the left and heads on the right, for as many of the first rules as `rows` allow.

    A link is as wide as the best rule that has it, and a click gives that rule's row.
    """
    links: dict[tuple[int, int], int] = {}
    for row, (head, body) in enumerate(signatures(rules)):
        wider = {(step // 2, head // 2): row for step in body} | links
        if len(wider) <= 2 * rows and all(len(set(side)) <= rows for side in zip(*wider, strict=True)):
            links = wider
    heads = list(dict.fromkeys(head for _, head in sorted(links, key=links.__getitem__)))
    bodies = sorted({body for body, _ in links}, key=lambda b: fmean(heads.index(h) for each, h in links if each == b))
    height = _ROW * max(len(heads), len(bodies), 1)
    graph: nx.DiGraph[str] = nx.DiGraph(width=width, height=height, rows=sorted(set(links.values())))
    for side, relations, x, port in (("body", bodies, 0, _BOX), ("head", heads, width - _BOX, width - _BOX)):
        for place, relation in enumerate(relations):
            name, y = dataset.relations[relation], height * (place + 0.5) / len(relations)
            look = {"group": "stop" if side == "body" else "end", "x": x + _BOX / 2, "y": y, "span": _BOX}
            graph.add_node(f"{side} {relation}", label=wrap(name, _BOX - 24, 2), title=name, **look)
            graph.add_node(f"{side} port {relation}", label="", group="port", x=port, y=y)
    lit = [step // 2 for step in selected[1]] if selected else []
    for (body_relation, head_relation), row in links.items():
        rule = rules[row]
        graph.add_edge(
            f"body port {body_relation}",
            f"head port {head_relation}",
            width=1 + 7 * rule.confidence,
            title=f"{rule_words(dataset, rule.head, rule.body)}\nConfidence {rule.confidence:.2f}",
            stroke="fact",
            arrow="to",
            curved=True,
            lit=selected is not None and head_relation == selected[0] // 2 and body_relation in lit,
            pick={"row": row},
        )
    return graph


def drift_chart(drift: pd.DataFrame, height: int = 220) -> go.Figure:
    """From `drift_table`."""
    above, below = drift["highest"] - drift["confidence"], drift["confidence"] - drift["lowest"]
    trace = {
        "type": "scatter",
        "x": drift["snapshot"].tolist(),
        "y": drift["confidence"].tolist(),
        "error_y": {"array": above.tolist(), "arrayminus": below.tolist(), "thickness": 1.2},
        "mode": "lines+markers",
        "line": {"color": BLUE},
        "hovertemplate": "Snapshot %{x}: %{y:.2f}<extra></extra>",
    }
    x = {"title": "Snapshot in which the pattern occurred", "dtick": 1 + len(drift) // 15}
    return chart([trace], "Confidence, with its 95% interval", x, {"range": [0, 1.04]}, height)
