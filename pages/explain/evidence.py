"""The answers and their evidence: as a list, lanes, a network, a timeline and histories."""

import streamlit as st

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
    frame["answer"] = [f"{name} ✓" if known else name for name, known in zip(frame.answer, frame.recorded, strict=True)]
    if scene.is_what_if:
        frame["answer"] += changed_ranks(scene)
    frame = frame[[answer in answers for answer in scene.prediction.answers]]
    picks, lit = [{"answer": answer.entity} for answer in answers], [answers.index(scene.focus.answer)]
    hint(scene.prediction.condition)
    table(frame[["rank", "answer", "probability"]], "answers", picks, scene.select, lit)
    hint(scene.prediction.record.words)
    hint("✓ The data records this fact." if frame.recorded.any() else "The data records no answer to this query.")
    names = scene.dataset.entities
    search("Why not…", names, "", "why not", lambda name: scene.select({"answer": names.ids[name]}), "Name any entity")


def reading(scene: Scene) -> None:
    """The selection in one sentence, and what can be done with it."""
    focus = scene.focus
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        say(focus.reading(scene.dataset, scene.prediction, scene.source.window), "reading")
        edges = focus.path.edges if focus.path and len(focus.path.edges) <= DATED_FACTS else ()
        if (facts := [focus.fact] if focus.fact else [edge.fact for edge in edges]) and not focus.on_rule:
            st.button("Switch it off", icon=":material/toggle_off:", on_click=switch, args=(scene, *facts))
        if focus.on_rule and focus.path and (rule := focus.path.rule):
            open_rule_button(scene.source, rule)


def paths_view(scene: Scene) -> None:
    dataset, focus = scene.dataset, scene.focus
    reading(scene)
    picture = prediction_picture(dataset, scene.prediction, focus)
    graph(picture, "paths", f"Paths for: {question(dataset, scene.query)}", scene.select)
    hint(
        "Wider is likelier. Click a percentage for its path, a rule or a fact for its reading, a name for its history."
    )
    paths = focus.answer.paths[:_PATHS_LISTED]
    if paths:
        more = f", the likeliest {len(paths)} listed" * (len(paths) < len(focus.answer.paths))
        say(f"{counted(len(focus.answer.paths), 'path')} to {dataset.entities[focus.answer.entity]}{more}", "title")
        picks = [{"answer": focus.answer.entity, "path": number} for number in range(1, len(paths) + 1)]
        lit = [row for row, path in enumerate(paths) if focus.path and focus.lights(focus.answer, path)]
        frame = paths_table(dataset, [focus.answer]).head(len(paths)).drop(columns="answer")
        table(frame, "path rows", picks, scene.select, lit)
        if frame["rule"].isna().any():
            window = scene.source.predictor.clock.duration(scene.source.window)
            hint(f"A path has a rule only if it runs back in time from the query, by gaps of at most {window}.")
    if between := focus.answer.between:
        more = f", the latest {_HISTORY_LISTED} listed" * (len(between) > _HISTORY_LISTED)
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
        drawn = f" The latest {_HISTORY_DRAWN} are drawn." * (total > _HISTORY_DRAWN)
        say(f"This query can see {counted(total, 'fact')} about {name}.{drawn}", "reading")
        if trail:
            back = {"open": trail[:-1], "view": "History" if trail[:-1] else None}
            st.button("Undo", icon=":material/undo:", on_click=url.change, kwargs=back)
    if len(trail) > 1:
        hint("Opened: " + " › ".join(trail))
    if edges:
        graph(history_picture(dataset, entity, edges[:_HISTORY_DRAWN]), "history", f"History of {name}", scene.select)
        hint(f"Click a name to open its history in turn. The table holds the latest {len(edges)}.")
        frame = facts_table(dataset, [edge.fact for edge in edges])
        lit = [row for row, edge in enumerate(edges) if edge.fact == scene.focus.fact]
        table(frame, "history rows", [{"entity": edge.target} for edge in edges], scene.select, lit, height=380)
        downloads("history", lambda: frame)
