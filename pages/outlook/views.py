"""A fitted outlook: its terms in one sentence, and its tabs."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.report.outlook import chances_table, forecasts_table
from core.report.outlook_words import asked_words, coming_words, record_words, terms_words, too_short_words
from core.report.pictures.outlook_page import outlook_page
from core.report.tables import facts_table
from core.tasks.outlook.fitted import Backtest
from core.tasks.outlook.windows import TooShort

from ..shared import url
from ..shared.components import download, downloads, search
from ..shared.text import hint, problems_shown, say
from . import what_if
from .evidence import evidence_panel, facts_list
from .fitting import OF_ONE_WINDOW, horizon_text
from .kept import Outlooks
from .record import follow_up_view, record_view, surprises_view
from .scene import PARTS, TOPS, Filters, Scene, choose_window, chosen_fact, read_scene


def show(kept: Outlooks, header: DeltaGenerator, reminder: DeltaGenerator) -> None:
    fitted, terms = kept.fitted, st.container(horizontal=True, vertical_alignment="center", wrap=False)
    views: dict[str, Callable[[], None]] = {"Likeliest": partial(_likeliest, kept, header, reminder)}
    if isinstance(fitted.backtest, Backtest):
        views["Track record"] = partial(record_view, kept, fitted.backtest)
        views["Surprises"] = partial(surprises_view, kept)
    if kept.run.outlook_file(kept.dataset.snapshots - 2, fitted.horizon).exists():
        views["Since the last outlook"] = partial(follow_up_view, kept)
    with terms:
        if isinstance(fitted.backtest, TooShort):
            _too_short(kept, fitted.backtest)
        else:
            say(f"{coming_words(kept.dataset, fitted)} {record_words(kept.dataset, fitted)}", "note")
    if fitted.can_forecast:
        url.tabs(views)


def _too_short(kept: Outlooks, short: TooShort) -> None:
    dataset, fitted = kept.dataset, kept.fitted
    words = record_words(dataset, fitted) if fitted.can_forecast else too_short_words(dataset, fitted.horizon, short)
    say(words, "problem")
    if short.longest_horizon:
        shorter = horizon_text(dataset, short.longest_horizon)
        changes = dict.fromkeys(("origin", *OF_ONE_WINDOW)) | {"horizon": shorter}
        st.button(f"Look {shorter} ahead", type="primary", on_click=url.change, kwargs=changes)
    url.link("train", "Add new facts", run=kept.run.name, view="Add new facts")


def _likeliest(kept: Outlooks, header: DeltaGenerator, reminder: DeltaGenerator) -> None:
    dataset, filters = kept.dataset, Filters.read()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        origin = choose_window(kept)
        _filter_boxes(kept, filters)
    with st.container():
        scene = read_scene(kept, origin)
    with reminder:
        what_if.banner(scene)
    left, right = st.columns([1, 1.35], gap="medium")
    with left, problems_shown():
        with st.spinner("Ranking the facts"):
            listed = filters.listed(scene)
        if not listed:
            is_one = all(map(url.text, PARTS))
            say("That fact has happened before." if is_one else "There is no such fact to list.", "note")
            return
        with st.container():
            hint(terms_words(scene.outlook, listed))
            chosen = chosen_fact(dataset, "fact", listed)
        frame = chances_table(dataset, listed, scene.outlook.checked)
        if scene.sight.is_what_if:
            frame.insert(1, "chance before", [each.forecast.probability for each in scene.untouched.explain(*listed)])
        facts_list(frame, listed, chosen, "fact", "likeliest", height=560)
        downloads("outlook", lambda: forecasts_table(dataset, scene.explain(*listed), scene.outlook))
        with header:
            about = "One HTML file with this list, its reasons and the track record. It works offline."
            download("Export", "outlook.html", partial(_page, scene, filters), type="secondary", help=about)
        with right, problems_shown():
            evidence_panel(scene, chosen)


def _filter_boxes(kept: Outlooks, filters: Filters) -> None:
    def narrow(part: str, name: str) -> None:
        url.change(**{part: name, "fact": None})

    for part in PARTS:
        names = kept.dataset.relations if part == "relation" else kept.dataset.entities
        if len(names) > 1 or url.text(part):
            search(part.title(), names, url.text(part), f"only {part}", partial(narrow, part), "Any", clearable=True)
    url.choice(st.selectbox, "How many", "top", TOPS, filters.top, width=90)
    with st.container(width="content", height=40, border=False, vertical_alignment="center"):
        st.checkbox("Never happened before", **url.tie("new", filters.new, ["fact"]))


def _page(scene: Scene, filters: Filters) -> str:
    dataset, sight = scene.dataset, scene.sight
    without, added = (facts_table(dataset, facts).itertuples(index=False, name=None) for facts in sight[1:])
    notes = asked_words(filters.subject, filters.relation, filters.object, filters.new, without, added)
    return outlook_page(dataset, scene.kept.fitted, scene.outlook, scene.explain(*filters.listed(scene)), notes)
