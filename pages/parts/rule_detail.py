"""One rule: its sentence, its chain, its drift, and real occasions of it."""

from collections.abc import Sequence

import streamlit as st

from core.data.dataset import Dataset
from core.drawing.rules import drift_chart, rule_picture
from core.graph.facts import Query
from core.insight.rulebook import drift_table, occasions_table
from core.insight.words import record_words, rule_words
from core.rules.counter import Occasion
from core.rules.rule import Body, Rule

from . import url
from .components import as_table, chart, graph, table
from .explain.scene import query_address
from .opened import Opened
from .text import hint, say

_OCCASIONS = 4


def rule_code(head: int, body: Body) -> str:
    return ".".join(map(str, (head, *body)))


def open_rule_button(source: Opened, rule: Rule) -> None:
    if st.button("Open the rule", icon=":material/rule:"):
        url.go("rules", run=source.run.name, rule=rule_code(rule.head, rule.body))


def read_rule(source: Opened) -> tuple[int, Body] | None:
    """The rule in the address, if it is one that this run can count."""
    steps = url.text("rule").split(".")
    known = 2 * source.counter.view.relations
    if 2 <= len(steps) <= 12 and all(step.isdecimal() and len(step) < 10 and int(step) < known for step in steps):
        return int(steps[0]), tuple(map(int, steps[1:]))
    return None


def show_rule(source: Opened, head: int, body: Body) -> None:
    dataset, counts = source.dataset, source.counter.table([(body, [head])])
    rule, sentence = counts[0], rule_words(dataset, head, body)
    say(f"{sentence}. {record_words(dataset, rule, source.window)}", "reading")
    graph(rule_picture(dataset, rule, 580), "rule", sentence)
    if counts.examined.shape[1] > 1:
        chart(drift_chart(drift := drift_table(counts), 190), "drift", sentence)
        as_table("drift", lambda: drift)
    show_occasions(source, head, source.counter.occasions(head, body, _OCCASIONS))
    if dataset.clock:
        hidden = "the completion protocol hides 40% of the confirming facts, and " * (dataset.protocol == "completion")
        hint(f"A confidence understates its rule: {hidden}the newest occasions have had less time to be confirmed.")


def show_occasions(source: Opened, head: int, occasions: Sequence[Occasion]) -> None:
    occasions = [each for each in occasions if each.chain]
    say("Real occasions", "title")
    if not occasions:
        say("This pattern never occurs in the training facts.")
        return
    row = table(occasions_table(source.dataset, occasions), "occasions", range(len(occasions)))
    hint("Click one to ask the model about it.")
    if row is not None:
        screen, address = _question(source.dataset, head, occasions[row])
        url.go(screen, run=source.run.name, **address)


def _question(dataset: Dataset, head: int, occasion: Occasion) -> tuple[str, dict[str, object]]:
    """Asked just after the pattern, when the model cannot yet see what confirmed it."""
    first, last = occasion.chain[0], occasion.chain[-1]
    if not dataset.clock:
        source, target = (last.target, first.source) if head % 2 else (first.source, last.target)
        ends = {"source": dataset.entities[source], "target": dataset.entities[target]}
        return "paths", {**ends, "relation": dataset.relations[head // 2]}
    query = Query(first.source, head, first.time + (dataset.protocol == "forecast"))
    return "explain", query_address(dataset, query) | {"answer": dataset.entities[last.target]}
