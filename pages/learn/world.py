"""The lesson's first steps, which need the demo world but no model. Each fills two columns."""

from functools import cache
from typing import Any

import streamlit as st

from core.data.demo import PLANTED, demo_world
from core.graph.facts import Edge
from core.graph.view import View
from core.report.history import history, snapshots_table
from core.report.pictures.explanation import history_picture, walk_picture
from core.report.pictures.growth import growth_chart, world_chart
from core.report.pictures.rules import rule_picture
from core.report.rule_sentences import record_words, rule_words
from core.report.rulebook import occasions_table, planted_signature
from core.report.tables import facts_table
from core.report.words import counted, question, when

from ..shared import url
from ..shared.components import as_table, chart, graph, table
from ..shared.text import hint, say
from . import cases as lesson

WIDTH = 640  # what a projector leaves the stage; a wider screen enlarges the picture
_HOPS = 3
ONE_HOP, TWO_HOPS = (next(rule for rule in PLANTED if len(rule.body) == hops) for hops in (1, 2))
demo = cache(demo_world)


@cache
def training_view() -> View:
    return demo().view(demo().snapshots - 1)


@cache
def cases_of(hops: int) -> list[lesson.Case]:
    return lesson.cases(demo(), ONE_HOP if hops == 1 else TWO_HOPS)


def try_this(words: str) -> None:
    say(f"Try it. {words}", "note")


def _slider(label: str, name: str, most: int, default: int, *resets: str) -> int:
    value = min(max(url.number(name, default), 1), most)
    st.slider(label, 1, most, **url.tie(name, value, resets))
    return value


def growing(words: Any, stage: Any) -> None:
    dataset = demo()
    with words:
        st.markdown(
            "A **fact** says who did what to whom, and when. Together, facts make a graph: towns are its nodes, and "
            "each fact is a dated edge.\n\nThe world does not stand still. Facts keep arriving and towns keep being "
            "founded, so the graph comes in **snapshots**, here of a month each. A lifelong model learns them one "
            "after another, without starting again."
        )
        try_this("Move through the snapshots, and watch towns appear that no earlier month had.")
        snapshot = _slider("Snapshot", "snapshot", dataset.snapshots, 2) - 1
    with stage:
        new = dataset.entities[dataset.entity_count(snapshot - 1) if snapshot else 0 : dataset.entity_count(snapshot)]
        facts = counted(len(dataset.facts[dataset.rows(snapshot)]), "fact")
        towns = f"{counted(len(new), 'new town')}, such as {', '.join(new[:3])}"
        say(f"Snapshot {snapshot + 1} brings {facts} and {towns}.", "reading")
        left, right = st.columns([1.4, 1])
        with left:
            chart(world_chart(dataset, snapshot), "world")
        with right:
            for counting in ("entities", "facts"):
                chart(growth_chart(dataset, counting, snapshot, 195), f"growth of {counting}")
        as_table("snapshots", lambda: snapshots_table(dataset).head(snapshot + 1), "The charts as a table")


def querying(words: Any, stage: Any) -> None:
    dataset, number = demo(), url.number("case")
    query, _, clues = case = cases_of(1)[number % len(cases_of(1))]
    edges = list(dict.fromkeys([*history(training_view(), query.subject, query.time, 5).edges, *clues]))
    with words:
        st.markdown(
            "A **query** is a fact with one end left out. A model answers by ranking every town, and it may look "
            "only at facts that came no later.\n\nTo score it, real facts are hidden and asked about. A right answer "
            "in first place earns 1, in second place ½, in third ⅓. The mean of those is the **MRR**, the mean "
            "reciprocal rank."
        )
        try_this("Be the model: read the town's latest facts, and click the town that you would answer.")
        st.button("Another query", on_click=url.change, kwargs={"case": number + 1, "guess": None})
    with stage:
        say(question(dataset, query), "title")
        names, guess = dataset.entities, url.text("guess")

        def choose(pick: dict[str, int]) -> None:
            url.change(guess=names[pick["entity"]])

        graph(history_picture(dataset, query.subject, edges, WIDTH), "clues", "The town's latest facts", choose)
        if guess in names.ids:
            say(lesson.guess_words(dataset, case, edges, names.ids[guess]), "reading")
        as_table("clues", lambda: facts_table(dataset, [edge.fact for edge in edges]))


def walking(words: Any, stage: Any) -> None:
    dataset, view = demo(), training_view()
    right = lesson.right_answers(dataset, query := cases_of(2)[0].query)
    with words:
        st.markdown(
            "The **walker** answers by walking. It starts at the query's town and crosses one fact after another, "
            "with or against its arrow, **never forward in time**. Where it stops is its answer.\n\nEach step may go "
            "back at most T days: the **window**. (The trained walker's first step may go back three windows.) "
            "A narrow window hides old clues; a wide one buries them among many moves. "
            "The walker learns which moves to prefer, because it is rewarded when it ends in the right place."
        )
        try_this("Click moves to reach the answer: who raided a town that it vowed to defend? Then narrow the window.")
        window = _slider("Window T, in days", "window", 2 * dataset.window, dataset.window, "walk")
    walked, offered = _walk(view, query.subject, query.time, window)
    with stage:
        say(question(dataset, query), "title")
        here, now = (walked[-1].target, walked[-1].time) if walked else (query.subject, query.time)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            standing = f"You stand at {dataset.entities[here]} on {when(dataset, now)}"
            outcome = ". That is a right answer!" if here in right else f", with {counted(len(offered), 'move')}."
            say(standing + outcome, "reading")
            back = {"walk": url.texts("walk")[: len(walked) - 1]}
            st.button("Step back", icon=":material/undo:", disabled=not walked, on_click=url.change, kwargs=back)
        if walked:
            graph(walk_picture(dataset, walked, WIDTH), "walk", "Your walk so far")
        if not right & lesson.within_reach(view, query, window, _HOPS):
            hint(f"With a window of {counted(window, 'day')}, no walk reaches a right answer. Widen it.")
        elif here not in right and (len(walked) == _HOPS or not offered):
            reason = (
                "Three hops are all that a walker gets" if len(walked) == _HOPS else "No fact here is in the window"
            )
            hint(f"{reason}. Step back and try another way.")
        if offered and here not in right and len(walked) < _HOPS:
            frame = facts_table(dataset, [edge.fact for edge in offered])
            frame["days back"] = [now - edge.time for edge in offered]
            frame["leads to"] = [dataset.entities[edge.target] for edge in offered]
            taken = url.texts("walk")[: len(walked)]
            table(frame, "moves", range(len(offered)), lambda move: url.change(walk=[*taken, move]), height=330)


def _walk(view: View, entity: int, time: int, window: int) -> tuple[list[Edge], list[Edge]]:
    """The moves in the address, and those on offer after them."""
    walked, offered = [], lesson.moves(view, entity, time, window)
    for step in url.texts("walk")[:_HOPS]:
        if step not in map(str, range(len(offered))):
            break
        walked.append(edge := offered[int(step)])
        offered = lesson.moves(view, edge.target, edge.time, window)
    return walked, offered


def counting(words: Any, stage: Any) -> None:
    dataset = demo()
    with words:
        st.markdown(
            "Forget a walk's towns and keep its relations: that is a **rule**. Its **confidence** is counted, not "
            "learned. Find every occasion of the pattern in all the facts, and see how often the conclusion followed "
            "within T days. Those of the last T days are left out, as it may still come.\n\nThe walker earns a rule's "
            "confidence on top of its reward, which steers it towards walks that make sense. It counts on its "
            "training facts alone."
        )
        try_this("Shrink the window to a day, and see the confidence fall: most conclusions now come too late.")
        head = url.choice(st.selectbox, "A rule that predicts", "head", [rule.head for rule in PLANTED])
        window = _slider("Window T, in days", "window", 2 * dataset.window, dataset.window)
    planted = next(rule for rule in PLANTED if rule.head == head)
    census = lesson.census(dataset, window)
    rule = census.rule(*planted_signature(dataset, planted))
    with stage:
        sentence = rule_words(dataset, rule.head, rule.body)
        say(f"{sentence}. {record_words(dataset, rule, window)}", "reading")
        graph(rule_picture(dataset, rule, WIDTH), "rule", sentence)
        table(occasions_table(dataset, census.occasions(rule.head, rule.body, 2)), "occasions")
        hint(lesson.planted_words(planted, window))
