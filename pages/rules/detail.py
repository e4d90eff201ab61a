"""One rule: its sentence, its chain, its drift, and real occasions of it."""

from collections.abc import Sequence

import streamlit as st

from core.graph.facts import Query
from core.report.pictures.rules import drift_chart, rule_picture
from core.report.rule_sentences import record_words, rise_words, rule_words
from core.report.rulebook import drift_table, occasions_table
from core.rules.counter import Occasion
from core.rules.rule import Body, Rule

from ..explain.scene import query_address
from ..shared import url
from ..shared.components import as_table, chart, graph, table
from ..shared.opened import Opened
from ..shared.text import hint, say

_OCCASIONS, _CONSIDERED = 4, 16  # that confirm a rule, and that do not


def rule_code(head: int, body: Body) -> str:
    return ".".join(map(str, (head, *body)))


def open_rule_button(source: Opened, rule: Rule) -> None:
    if st.button("Open the rule", icon=":material/rule:"):
        url.go("rules", run=source.run.name, rule=rule_code(rule.head, rule.body))


def read_rule(source: Opened) -> tuple[int, Body] | None:
    """The rule in the address, if it is one that this run can count."""
    steps = url.text("rule").split(".")
    known = 2 * source.census.view.relations
    if len(steps) >= 2 and all(step.isdecimal() and len(step) < 10 and int(step) < known for step in steps):
        return int(steps[0]), tuple(map(int, steps[1:]))
    return None


def show_rule(source: Opened, head: int, body: Body) -> None:
    dataset, counts = source.dataset, source.census.table([(body, [head])])
    rule, sentence = counts[0], rule_words(dataset, head, body)
    say(f"{sentence}. {record_words(dataset, rule, source.window)}", "reading")
    if rise := rise_words(dataset, rule, source.window):
        hint(rise)
    graph(rule_picture(dataset, rule, 520), "rule", sentence)
    if len(drift := drift_table(counts)) > 1:
        chart(drift_chart(drift), "drift", sentence)
        as_table("drift", lambda: drift)
    if occasions := _occasions(source, head, body):
        show_occasions(source, head, occasions)


def _occasions(source: Opened, head: int, body: Body) -> list[Occasion]:
    """The best to ask about are those whose pattern the model can see, and not its conclusion."""
    dataset, census = source.dataset, source.census
    if source.run.config.entry.task == "pairs" or dataset.protocol == "forecast":
        return census.occasions(head, body, _OCCASIONS)
    view = dataset.view(census.view.snapshot)

    def flaws(each: Occasion) -> tuple[bool, bool]:
        hidden = any(view.row_of(edge.fact) is None for edge in each.chain)
        return hidden, each.confirmation is not None and view.row_of(each.confirmation.fact) is not None

    found = sorted(census.occasions(head, body, _CONSIDERED), key=flaws)
    confirmed, failed = ([each for each in found if bool(each.confirmation) == side] for side in (True, False))
    return confirmed[:_OCCASIONS] + failed[:_OCCASIONS]


def show_occasions(source: Opened, head: int, occasions: Sequence[Occasion]) -> None:
    say("Real occasions", "title")
    row = table(occasions_table(source.dataset, occasions), "occasions", range(len(occasions)))
    hint("Click one to ask the model about it.")
    if row is not None:
        screen, address = _where_to_ask(source, head, occasions[row])
        url.go(screen, run=source.run.name, **address)


def _where_to_ask(source: Opened, head: int, occasion: Occasion) -> tuple[str, dict[str, object]]:
    """Asked at the time of the fact that confirmed it, or else as soon as the model can see the pattern."""
    dataset, first, last = source.dataset, occasion.chain[0], occasion.chain[-1]
    if source.run.config.entry.task == "pairs":
        start, end = (last.target, first.source) if head % 2 else (first.source, last.target)
        ends = {"source": dataset.entities[start], "target": dataset.entities[end]}
        return "paths", {**ends, "relation": dataset.relations[head // 2]}
    time = occasion.confirmation.time if occasion.confirmation else first.time + (dataset.protocol == "forecast")
    query = Query(first.source, head, time)
    return "explain", query_address(dataset, query) | {"answer": dataset.entities[last.target]}
