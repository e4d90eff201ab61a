"""What has it learned?"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from core.drawing.rules import relations_picture
from core.insight import rulebook
from core.rules.rule import RuleTable
from pages.parts import url
from pages.parts.browsing import page_of
from pages.parts.components import as_table, downloads, graph, search, table
from pages.parts.opened import Opened, opened
from pages.parts.rule_detail import read_rule, rule_code, show_rule
from pages.parts.runs import choose_run, header, is_readable, nothing_yet, report_missing_run
from pages.parts.text import hint, say

MAPPED = 200
STALE = ("page", "rule")  # after a filter changes


def some(rules: RuleTable, rows: slice) -> RuleTable:
    return rules.select(np.arange(len(rules))[rows])


def choose_head(name: str) -> None:
    url.change(**dict.fromkeys(STALE), head=name)


def filters(source: Opened) -> RuleTable:
    head, hops, support, confidence = st.columns([3, 1.6, 1.5, 2], gap="medium")
    relations = source.dataset.relations
    with head:
        search("Rules that predict", relations, url.text("head"), "head", choose_head, "Any relation", clearable=True)
    offered = sorted(set(source.rules.length.tolist()))
    lengths = [length for length in offered if str(length) in url.texts("hops")]
    hops.pills("Hops", offered, selection_mode="multi", **url.tie("hops", lengths, STALE))
    # Flukes such as 4 of 4 would crowd the first page, unless there is little else.
    least = min(url.number("support", 10 * (int((source.rules.support >= 10).sum()) >= 5)), 10**9)
    support.number_input("Support at least", 0, step=5, **url.tie("support", least, STALE))
    percent = min(url.number("confidence"), 100)
    confidence.slider("Confidence at least", 0, 100, step=5, format="%d%%", **url.tie("confidence", percent, STALE))
    return rulebook.filter_rules(source.rules, relations.ids.get(url.text("head")), lengths, least, percent / 100)


def listing(source: Opened, listed: RuleTable, frame: pd.DataFrame) -> None:
    """The first rule listed is the selected one, until another is clicked."""
    codes = [rule_code(*signature) for signature in rulebook.signatures(listed)]
    chosen = url.text("rule") if read_rule(source) else codes[0]
    lit = [row for row, code in enumerate(codes) if code == chosen]
    table(frame, "rules", codes, lambda code: url.change(rule=code), lit, height=390)


def ranked(source: Opened, rules: RuleTable) -> RuleTable:
    listed = some(rules, page_of(len(rules), "rule", 30))
    listing(source, listed, rulebook.rules_table(source.dataset, listed)[["rule", "support", "confidence"]])
    hint("Sorted by the low end of each confidence's interval, so that 3 of 3 does not outrank 263 of 412.")
    downloads("rules", lambda: rulebook.rules_table(source.dataset, rules))
    return listed


def mapped(source: Opened, rules: RuleTable) -> RuleTable:
    best = some(rules, slice(MAPPED))
    codes = [rule_code(*signature) for signature in rulebook.signatures(best)]
    picture = relations_picture(source.dataset, best, read_rule(source) or rulebook.signatures(best)[0], width=620)
    graph(picture, "relations", "Which relations lead to which", lambda pick: url.change(rule=codes[pick["row"]]))
    hint("Relations on the left lead to those on the right, in the best rules. Wider is more confident; click a link.")
    drawn = best.select(picture.graph["rows"])
    as_table("relation-links", lambda: rulebook.rules_table(source.dataset, drawn)[["rule", "support", "confidence"]])
    return best


def moving(source: Opened, rules: RuleTable) -> RuleTable:
    moved, frame = rulebook.movers(source.dataset, rules)
    if not len(moved):
        say("None of these rules has moved by more than chance would explain.")
        return rules
    listing(source, moved, frame)
    middle = (snapshots := rules.examined.shape[1]) // 2
    hint(f"Confidence up to snapshot {middle}, and from {middle + 1} to {snapshots}. The surest changes come first.")
    downloads("rule-changes", lambda: frame)
    return moved


def planted(source: Opened, rules: RuleTable) -> RuleTable:
    """All five, whatever the filters."""
    mined, frame = rulebook.planted_table(source.dataset, source.counter)
    listing(source, mined, frame)
    hint(
        "The demo is synthetic, and these rules were planted in it. Only training facts can confirm a rule, so the "
        "confidence to expect is the planted probability times their share. No model is told any of this."
    )
    downloads("planted-rules", lambda: frame)
    return mined


def beside_the_rule(view: Callable[[Opened, RuleTable], RuleTable], source: Opened, rules: RuleTable) -> None:
    """A view returns the rules that it lists."""
    left, right = st.columns(2, gap="medium")
    with left:
        if len(rules):
            rules = view(source, rules)
        else:
            say("No rule passes these filters." if len(source.rules) else "No pattern recurs in these facts.")
    if chosen := read_rule(source) or next(iter(rulebook.signatures(some(rules, slice(1)))), None):
        with right:
            show_rule(source, *chosen)


with header("What has it learned?"):
    run = choose_run(is_readable)
with st.container():
    report_missing_run()
if run is None:
    nothing_yet("Here you read the patterns that a run has found, how often each one holds, and how that changes.")
    st.stop()

source = opened(run)
rules = filters(source)
views = {"Rules": ranked, "Which leads to which": mapped}
if source.rules.examined.shape[1] > 1:
    views["Rising and falling"] = moving
if rulebook.has_planted_rules(source.dataset):
    views["Planted and mined"] = planted
url.tabs({name: partial(beside_the_rule, view, source, rules) for name, view in views.items()})
