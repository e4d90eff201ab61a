"""The answers and their evidence: as a list, lanes, a network, a timeline and histories."""

import pandas as pd
import streamlit as st

from core.graph.facts import Edge, Fact
from core.report.highlight import DATED_FACTS, featured
from core.report.history import history, visible_facts
from core.report.pictures.explanation import history_picture, prediction_picture, timeline_chart
from core.report.pictures.merged import prediction_network
from core.report.pictures.neighbours import Neighbours
from core.report.tables import answers_table, facts_table, paths_table, with_terms
from core.report.words import counted, question

from ..rules.detail import open_rule_button
from ..shared import url
from ..shared.components import chart, downloads, graph, search, table
from ..shared.network import network
from ..shared.text import hint, say
from .scene import TOP, Scene
from .what_if import changed_ranks, switch

_PATHS_LISTED, _HISTORY_DRAWN, _HISTORY_LISTED = 30, 7, 100


def answers_list(scene: Scene) -> None:
    # A long tie of entities with no evidence would be listed by chance alone.
    answers = [a for a in scene.prediction.answers if a.rank <= TOP or a.paths or a.recorded or a is scene.focus.answer]
    frame = answers_table(scene.dataset, scene.prediction)
    frame["answer"] += [
        "\nin the graph" if each.in_graph else " ✓" * each.recorded for each in scene.prediction.answers
    ]
    if scene.is_what_if:
        frame["answer"] += changed_ranks(scene)
    frame = frame[[answer in answers for answer in scene.prediction.answers]]
    picks, lit = [{"answer": answer.entity} for answer in answers], [answers.index(scene.focus.answer)]
    hint(scene.prediction.condition)
    table(frame[["rank", "answer", "probability"]], "answers", picks, scene.select, lit)
    hint(scene.prediction.record.words)
    is_found = any(answer.recorded and not answer.in_graph for answer in answers)
    if scene.dataset.clock:
        hint("✓ The data records this fact." if is_found else "The data records no answer to this query.")
    elif is_found:
        hint("✓ The data records this fact, but it is hidden from the query.")
    names = scene.dataset.entities
    search("Why not…", names, "", "why not", lambda name: scene.select({"answer": names.ids[name]}), "Name any entity")


def known_answers(scene: Scene) -> None:
    if known := scene.prediction.in_graph:
        listed, names = known[:_HISTORY_LISTED], scene.dataset.entities
        title = f"Already in the graph: {len(known):,}" + f", {len(listed)} listed" * (len(listed) < len(known))
        lit = [row for row, entity in enumerate(listed) if entity == scene.focus.answer.entity]
        frame, picks = pd.DataFrame({title: [names[each] for each in listed]}), [{"answer": each} for each in listed]
        table(frame, "known", picks, scene.select, lit, height=112)


def reading(scene: Scene) -> None:
    """The selection in one sentence, and what can be done with it."""
    focus = scene.focus
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        say(focus.reading(scene.dataset, scene.prediction, scene.source.window), "reading")
        if facts := _selected_facts(scene):
            st.button("Switch it off", icon=":material/toggle_off:", on_click=switch, args=(scene, *facts))
        if focus.on_rule and focus.path and (rule := focus.path.rule):
            open_rule_button(scene.source, rule)


def _selected_facts(scene: Scene) -> list[Fact]:
    focus, query = scene.focus, scene.query
    if focus.fact:
        return [focus.fact]
    if focus.answer.in_graph:
        return [Edge(query.subject, query.relation, focus.answer.entity, query.time).fact]
    if not focus.path or focus.on_rule:
        return []
    edges = focus.path.edges[:1] if focus.path.alike else focus.path.edges  # look-alikes rest on their one trait
    return [edge.fact for edge in edges] if len(edges) <= DATED_FACTS else []


def _some(scene: Scene, number: int) -> str:
    """Those of an entity's facts that there is room for."""
    return f"the latest {number}" if scene.dataset.clock else f"the first {number}"


def paths_view(scene: Scene) -> None:
    dataset, focus = scene.dataset, scene.focus
    reading(scene)
    picture = prediction_picture(dataset, scene.prediction, focus)
    graph(picture, "paths", f"Paths for: {question(dataset, scene.query)}", scene.select)
    hint("Wider is likelier. Click a percentage for its path, a rule or a fact for its reading, a name for its facts.")
    paths = focus.answer.paths[:_PATHS_LISTED]
    if paths:
        more = f", the likeliest {len(paths)} listed" * (len(paths) < len(focus.answer.paths))
        say(f"{counted(len(focus.answer.paths), 'path')} to {dataset.entities[focus.answer.entity]}{more}", "title")
        picks = [{"answer": focus.answer.entity, "path": number} for number in range(1, len(paths) + 1)]
        lit = [row for row, path in enumerate(paths) if focus.path and focus.lights(focus.answer, path)]
        frame = paths_table(dataset, [focus.answer]).head(len(paths)).drop(columns="answer")
        table(frame, "path rows", picks, scene.select, lit)
        if dataset.clock and frame["rule"].isna().any():
            window = dataset.clock.duration(scene.source.window)
            hint(f"A path has a rule only if it runs back in time from the query, by gaps of at most {window}.")
    if between := focus.answer.between:
        more = f", {_some(scene, _HISTORY_LISTED)} listed" * (len(between) > _HISTORY_LISTED)
        say(f"The query sees {counted(len(between), 'fact')} between the two{more}", "title")
        table(facts_table(dataset, [edge.fact for edge in between[:_HISTORY_LISTED]]), "facts between", height=380)
    downloads("paths", lambda: with_terms(paths_table(dataset, scene.prediction.answers), scene.prediction))


def network_view(scene: Scene) -> None:
    dataset, query = scene.dataset, scene.query
    reading(scene)
    seen = visible_facts(scene.source.predictor.seen_by(scene.prediction), query.time)
    network(
        prediction_network(dataset, scene.prediction, scene.focus),
        "merged paths",
        f"A network of the paths for: {question(dataset, query)}",
        scene.select,
        Neighbours.by_time(dataset, seen).expand,
        subject=f"{scene.source.run.folder} {query}",
        sight=f"{len(seen)} {scene.without} {scene.added}",
    )


def timeline_view(scene: Scene) -> None:
    dataset, focus = scene.dataset, scene.focus
    reading(scene)
    rows = [
        (answer, answer.paths[number - 1], edge.fact, {"answer": answer.entity, "path": number, "edge": place})
        for answer, numbers in featured(scene.prediction, focus)
        for number in numbers
        for place, edge in enumerate(answer.paths[number - 1].edges[:DATED_FACTS], 1)
    ]
    if not rows:
        say("No path leads to these answers, so there is no fact to date.")
        return
    chart(timeline_chart(dataset, scene.prediction, focus), "timeline", str(scene.query), scene.select)
    hint(f"Each dot is a fact, up to {DATED_FACTS} a path; numbers give the order of a walk. Click one to select it.")
    frame = facts_table(dataset, [fact for _, _, fact, _ in rows])
    frame.insert(0, "evidence for", [f"{dataset.entities[row[0].entity]}, path {row[3]['path']}" for row in rows])
    lit = [number for number, (answer, path, fact, _) in enumerate(rows) if focus.lights_fact(answer, path, fact)]
    table(frame, "timeline rows", [pick for *_, pick in rows], scene.select, lit, height=380)
    downloads("timeline", lambda: frame)


def history_view(scene: Scene) -> None:
    dataset, trail = scene.dataset, url.texts("open")
    entity = dataset.entities.find(trail[-1], "entity") if trail else scene.query.subject
    view = scene.source.predictor.seen_by(scene.prediction)
    edges, total = history(view, entity, scene.query.time, _HISTORY_LISTED)
    name = dataset.entities[entity]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        drawn = f" {_some(scene, _HISTORY_DRAWN).capitalize()} are drawn." * (total > _HISTORY_DRAWN)
        say(f"This query can see {counted(total, 'fact')} about {name}.{drawn}", "reading")
        if trail:
            back = {"open": trail[:-1], "view": scene.history_tab if trail[:-1] else None}
            st.button("Undo", icon=":material/undo:", on_click=url.change, kwargs=back)
    if len(trail) > 1:
        hint("Opened: " + " › ".join(trail))
    if edges:
        graph(history_picture(dataset, entity, edges[:_HISTORY_DRAWN]), "history", f"Facts about {name}", scene.select)
        hint(f"Click a name to open its facts in turn. The table holds {_some(scene, len(edges))}.")
        frame = facts_table(dataset, [edge.fact for edge in edges])
        lit = [row for row, edge in enumerate(edges) if edge.fact == scene.focus.fact]
        table(frame, "history rows", [{"entity": edge.target} for edge in edges], scene.select, lit, height=380)
        downloads("history", lambda: frame)
