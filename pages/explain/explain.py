"""Why this answer?"""

from functools import partial

import streamlit as st

from core.errors import ChronopathError
from core.report.pictures.page import explanation_page
from pages.explain import asking, evidence, many, others, what_if
from pages.explain.look_alikes import look_alikes_view
from pages.explain.scene import Scene, read_scene
from pages.explain.searching import search_view
from pages.shared import url
from pages.shared.components import download
from pages.shared.runs import header, run_to_ask
from pages.shared.text import problems_shown, say


def reminders(scene: Scene) -> None:
    """What makes these answers other than the run's own. They sit in the header, so nothing below them moves."""
    if scene.is_what_if:
        what_if.banner(scene)
    if url.number("snapshot"):
        say(f"The model after snapshot {scene.prediction.snapshot + 1}", "note", "content")
        st.button("Use the latest", type="tertiary", on_click=url.change, kwargs={"snapshot": None})


def show(scene: Scene) -> None:
    views = {
        "Paths": evidence.paths_view,
        "Look-alikes": look_alikes_view,
        "Network": evidence.network_view,
        "Timeline": evidence.timeline_view,
        scene.history_tab: evidence.history_view,
        "Search": search_view,
        "What if": what_if.what_if_view,
        "Snapshots": others.snapshots_view,
        "Two runs": others.two_runs_view,
        "Many queries": many.many_view,
    }
    unfit = ["Look-alikes"] if scene.dataset.clock else ["Timeline", "Search", "Snapshots"]
    unfit += ["Snapshots"] * (scene.source.run.learned() == 1)
    with st.container():
        if scene.prediction.notes:
            say(" ".join(scene.prediction.notes), "note")
    left, right = st.columns([1, 2.85], gap="medium")
    with left:
        evidence.known_answers(scene)
        evidence.answers_list(scene)
    with right, problems_shown():
        url.tabs({name: partial(view, scene) for name, view in views.items() if name not in unfit})


row = header("Why this answer?")
reminder = row.container(horizontal=True, vertical_alignment="center", width="content")
purpose = "Here you ask a trained model a question, and see the paths behind each of its answers."
source = run_to_ask(row, purpose, "explain")
if not any(map(url.text, ("subject", "object", "relation", "time"))):
    with st.spinner("Loading the model"):
        kind, starters = next(iter(source.starters.items()))
    asking.ask_starter(source.dataset, kind, starters[0])
with row:
    asking.examples(source)
asking.query_bar(source.dataset)
try:
    with st.spinner("Loading the model"):
        scene = read_scene(source)
except ChronopathError as error:
    say(str(error), "problem")
    st.button("Back to an example", on_click=url.keep_only, args=("run",))
    st.stop()
with row:
    page = partial(explanation_page, source.run, scene.prediction, scene.focus)
    download("Export", "explanation.html", page, type="secondary", help="One HTML file that works offline")
with reminder:
    reminders(scene)
show(scene)
