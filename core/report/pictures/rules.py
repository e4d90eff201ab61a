"""Pictures of rules: one as a chain, its drift, and which relations lead to which."""

from collections.abc import Collection

import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...data.dataset import Dataset
from ...rules.listing import RuleList
from ...rules.rule import Body, Rule
from ..rule_sentences import confidence_words, rule_letters, rule_words
from ..words import counted
from .lanes import WIDTH, Hop, Lane, Stop, railway
from .network import Link, Network, Node, scattered
from .style import BLUE, chart, line_trace

_FIRST_LINKS, _EXPANSION = 25, 8


def rule_picture(dataset: Dataset, rule: Rule, width: int = WIDTH) -> "nx.DiGraph[str]":
    """The body as a chain, under its dashed head."""
    stops = [Stop(letter) for letter in rule_letters(rule.body)]

    def hop(step: int, caption: str, to: Stop) -> Hop:
        return Hop(dataset.relations[step // 2], caption if dataset.clock else "", to, bool(step % 2))

    last = len(rule.body) - 1
    body = [hop(step, "first" if place == last else "next", stops[place + 1]) for place, step in enumerate(rule.body)]
    head = Hop(dataset.relations[rule.head // 2], "expected", stops[-1], bool(rule.head % 2), "predicted")
    return railway(stops[0], [Lane([head]), Lane(body, np.nan_to_num(rule.confidence) / 2)], width)


class Leads:
    """Which relations lead to which. A link, from a relation of a body to a head, is the first rule that has it."""

    def __init__(self, dataset: Dataset, rules: RuleList) -> None:
        self.dataset, self.rules, self.signatures = dataset, rules, rules.signatures()
        self.rows: dict[tuple[int, int], int] = {}
        for row, (head, body) in enumerate(self.signatures):
            for step in body:
                self.rows.setdefault((step // 2, head // 2), row)
        self.first = list(self.rows)[:_FIRST_LINKS]

    def drawn(self) -> RuleList:
        return self.rules.select(np.unique([self.rows[ends] for ends in self.first]))

    def best(self, selected: tuple[int, Body]) -> Network:
        """The first links, and those of the selected rule."""
        rows, lit = {ends: self.rows[ends] for ends in self.first}, None
        if selected in self.signatures:
            lit = self.signatures.index(selected)
            rows |= {(step // 2, selected[0] // 2): lit for step in selected[1]}
        links = [self._link(ends, row, row == lit) for ends, row in rows.items()]
        nodes = [Node(each, self.dataset.relations[each], place=place) for each, place in scattered(links).items()]
        words = f"{len(links)} of {counted(len(self.rows), 'link')}. Click one for its rule, or expand a relation."
        return Network(nodes, links, words=words)

    def expand(self, relation: int, shown: Collection[int], _: int | None) -> Network:
        """The first links between a relation and those that are not on screen."""
        names = self.dataset.relations
        others = [ends for ends in self.rows if relation in ends and not set(ends) <= set(shown)]
        links = [self._link(ends, self.rows[ends]) for ends in others[:_EXPANSION]]
        nodes = [Node(each, names[each]) for each in {relation}.union(*others[:_EXPANSION])]
        words = f"Added {len(links)} of {counted(len(others), 'link')} of {names[relation]} to other relations."
        return Network(nodes, links, words=words if links else f"All that {names[relation]} is linked to is shown.")

    def _link(self, ends: tuple[int, int], row: int, lit: bool = False) -> Link:
        rule = self.rules[row]
        title = f"{rule_words(self.dataset, rule.head, rule.body)}: {confidence_words(rule)}"
        return Link(*ends, "", float(np.nan_to_num(rule.confidence)), title=title, pick={"row": row}, lit=lit)


def drift_chart(drift: pd.DataFrame) -> go.Figure:
    """From `drift_table`."""
    above, below = drift["highest"] - drift["confidence"], drift["confidence"] - drift["lowest"]
    hover = "Snapshot %{x}: %{y:.2f}<extra></extra>"
    interval = {"array": above.tolist(), "arrayminus": below.tolist(), "thickness": 1.2}
    trace = line_trace(drift["snapshot"], drift["confidence"], hover, error_y=interval, line={"color": BLUE})
    x = {"title": "Snapshot in which the pattern occurred", "dtick": 1 + len(drift) // 15}
    return chart([trace], "Confidence, with its 95% interval", x, {"range": [0, 1.04]}, 190)
