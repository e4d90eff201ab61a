"""What has it learned?"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

import numpy as np
import pandas as pd
import streamlit as st

from core.graph.facts import TIME
from core.report import rulebook
from core.report.pictures.rules import Leads
from core.report.words import counted, when
from core.rules.listing import RuleList, RuleOrder
from core.tasks.registry import task_of
from pages.rules.detail import read_rule, rule_code, show_rule
from pages.shared import url
from pages.shared.components import as_table, downloads, page_of, search, table
from pages.shared.network import network
from pages.shared.opened import Opened
from pages.shared.runs import header, run_to_ask
from pages.shared.text import hint, say

PATTERNS, CONCLUSIONS, ROWS = 15, 3, 30  # on a page; shown for each pattern; on a page of one pattern's rules
STALE = ("page", "rule", "pattern")  # after a filter changes
FILTERS = ("head", "hops", "support", "confidence", "order")
ORDERS = {
    "rise": "First come the conclusions that clearly come more often after their pattern than before it, with one vote "
    "for each pair of X and Y. The others follow by confidence.",
    "confidence": "Sorted by the low end of each confidence's interval, so that 3 of 3 does not come first.",
    "support": "Sorted by how often the conclusion bore the pattern out.",
}


def choose_head(name: str) -> None:
    url.change(**dict.fromkeys(STALE), head=name)


def filters(source: Opened) -> tuple[RuleList, RuleOrder]:
    head, hops, support, confidence, ordering = st.columns([3, 1.7, 1.5, 1.8, 1.6], gap="medium")
    relations = source.dataset.relations
    with head:
        search("Rules that predict", relations, url.text("head"), "head", choose_head, "Any relation", clearable=True)
    offered = sorted(set(source.rules.length.tolist()))
    lengths = [length for length in offered if str(length) in url.texts("hops")]
    hops.pills("Hops", offered, selection_mode="multi", **url.tie("hops", lengths, STALE))
    least = min(url.number("support"), 10**9)
    support.number_input("Support at least", 0, step=5, **url.tie("support", least, STALE))
    percent = min(url.number("confidence"), 100)
    confidence.slider("Confidence at least", 0, 100, step=5, format="%d%%", **url.tie("confidence", percent, STALE))
    orders = [order for order in get_args(RuleOrder) if order != "rise" or source.census.has_rise]
    order = url.choice(ordering.selectbox, "Order by", "order", orders, resets=STALE, format_func=str.title)
    kept = rulebook.filter_rules(source.rules, relations.ids.get(url.text("head")), lengths, least, percent / 100)
    return kept.ordered(order), order


def codes_of(rules: RuleList) -> list[str]:
    return [rule_code(*signature) for signature in rules.signatures()]


def listing(source: Opened, frame: pd.DataFrame, picks: Sequence[dict[str, str | None]]) -> None:
    """The first rule listed is the selected one, until another is clicked."""
    chosen = url.text("rule") if read_rule(source) else picks[0]["rule"]
    lit = [row for row, pick in enumerate(picks) if pick == {"rule": chosen}]
    table(frame, "rules", picks, lambda pick: url.change(**pick), lit, height=440)


def ranked(order: RuleOrder, source: Opened, rules: RuleList) -> RuleList:
    """Each pattern with those of its conclusions that outrank the next pattern; or one pattern with them all."""
    dataset, groups = source.dataset, {rule_code(0, body): rows for body, rows in rulebook.by_pattern(rules).items()}
    if alone := groups.get(url.text("pattern")):
        leave = partial(url.change, **dict.fromkeys(STALE))
        st.button("All patterns", "back", icon=":material/arrow_back:", type="tertiary", on_click=leave)
        shown = [("", alone[page_of(len(alone), "conclusion", ROWS)], 0)]
    else:
        shown, patterns = [], list(groups.items())
        for place in range(len(patterns))[page_of(len(patterns), "pattern", PATTERNS)]:
            code, rows = patterns[place]
            rival = patterns[place + 1][1][0] if place + 1 < len(patterns) else len(rules)
            best = [row for row in rows[:CONCLUSIONS] if row < rival]
            shown.append((code, best, len(rows) - len(best)))
    figures = ["pairs", "before → after" if order == "rise" else "support", "confidence"][not dataset.clock :]
    frames, picks = [], list[dict[str, str | None]]()
    for pattern, rows, more in shown:
        group = rules.select(np.array(rows))
        frames.append(rulebook.group_table(dataset, group, figures))
        picks += [{"rule": code} for code in codes_of(group)]
        if more:
            frames.append(pd.DataFrame({"rule": [f"\n{rulebook.INDENT}Show {counted(more, 'more conclusion')}"]}))
            picks.append({"pattern": pattern, "page": None, "rule": None})
    counts = {name: "Int64" for name in figures if name in ("pairs", "support")}  # blank cells would make them floats
    listing(source, pd.concat(frames).astype(counts), picks)
    last = when(dataset, int(source.census.view.facts[-1, TIME]))
    hint(f"{ORDERS[order]} Counted on all facts{f' up to {last}' if last else ''}, held-out ones too.")
    downloads("rules", lambda: rulebook.rules_table(dataset, rules))
    return rules.select(np.array(shown[0][1]))


def mapped(order: RuleOrder, source: Opened, rules: RuleList) -> RuleList:
    if rising := order == "rise" and (rules.least_rise > 0).any():
        rules = rules.select(rules.least_rise > 0)
    leads, sight = Leads(source.dataset, rules), str([url.texts(name) for name in FILTERS])
    picture = leads.best(read_rule(source) or rules.select(np.arange(1)).signatures()[0])

    def choose(pick: dict[str, int]) -> None:
        url.change(rule=rule_code((rule := rules[pick["row"]]).head, rule.body))

    network(picture, "relations", "Which relations lead to which", choose, leads.expand, source.run.name + sight, sight)
    only = ", if that clearly comes more often after the pattern than before" if rising else ""
    hint(f"An arrow runs from a relation in a rule's pattern to its conclusion{only}. Wider is more confident.")
    as_table("relation-links", lambda: rulebook.rules_table(source.dataset, leads.drawn())[["rule", "confidence"]])
    return rules


def moving(source: Opened, rules: RuleList) -> RuleList:
    middle = (snapshots := rulebook.judged_snapshots(source.rules)) // 2
    moved, frame = rulebook.movers(source.dataset, rules, middle)
    if not len(moved):
        say("None of these rules has moved by more than chance would explain.")
        return rules
    listing(source, frame, [{"rule": code} for code in codes_of(moved)])
    later = f"from {middle + 1} to {snapshots}" if snapshots > middle + 1 else f"in snapshot {snapshots}"
    hint(f"Confidence up to snapshot {middle}, and {later}. Falls, then rises; the surest of each come first.")
    downloads("rule-changes", lambda: frame)
    return moved


def planted(source: Opened, rules: RuleList) -> RuleList:
    """All five, whatever the filters."""
    mined, frame = rulebook.planted_table(source.dataset, source.census)
    listing(source, frame, [{"rule": code} for code in codes_of(mined)])
    hint("The demo is synthetic, and these rules were planted in it with these probabilities. No model is told them.")
    downloads("planted-rules", lambda: frame)
    return mined


def beside_the_rule(view: Callable[[Opened, RuleList], RuleList], source: Opened, rules: RuleList) -> None:
    """A view returns the rules that it lists."""
    left, right = st.columns([7, 6], gap="medium")
    with left:
        if len(rules) or view is planted:
            rules = view(source, rules)
        else:
            say("No rule passes these filters." if len(source.rules) else task_of(source.run).no_rules)
    chosen = read_rule(source)
    with right:
        if url.text("rule") and not chosen:
            say("The link names a rule that this run's relations cannot make.", "problem")
        elif chosen or len(rules):
            show_rule(source, *chosen or (rules[0].head, rules[0].body))


purpose = "Here you read the patterns that a run has found, how often each one holds, and how that changes."
source = run_to_ask(header("What has it learned?"), purpose)
with st.spinner("Counting the rules"):
    snapshots = rulebook.judged_snapshots(source.rules)
rules, order = filters(source)
views: dict[str, Callable[[Opened, RuleList], RuleList]] = {"Rules": partial(ranked, order)}
views["Which leads to which"] = partial(mapped, order)
if snapshots > 1:
    views["Rising and falling"] = moving
if rulebook.has_planted_rules(source.dataset):
    views["Planted and mined"] = planted
url.tabs({name: partial(beside_the_rule, view, source, rules) for name, view in views.items()})
