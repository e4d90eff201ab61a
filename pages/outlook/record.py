"""How past outlooks fared: the backtest, a window's surprises, and the outlook that an update has overtaken."""

import streamlit as st

from core.report.outlook import (
    calibration_table,
    chances_table,
    forecasts_table,
    measures_table,
    past_table,
    record_table,
)
from core.report.outlook_words import (
    backtest_words,
    calibration_words,
    follow_up_words,
    never_linked_words,
    unforeseeable_words,
    verdict_words,
)
from core.report.pictures.outlook import calibration_chart
from core.tasks.outlook.fitted import Backtest

from ..shared import url
from ..shared.components import as_table, chart, downloads, table
from ..shared.text import hint, problems_shown, say
from .evidence import evidence_panel, facts_list
from .fitting import OF_ONE_WINDOW
from .kept import Outlooks, Sight
from .scene import Scene, choose_window, chosen_fact

_SURPRISES = 20


def record_view(kept: Outlooks, backtest: Backtest) -> None:
    dataset, bands = kept.dataset, backtest.scores.calibration
    left, right = st.columns([1.35, 1], gap="large")
    with left:
        say(verdict_words(backtest), "title")
        say(backtest_words(dataset, backtest))
        table(measures_table(backtest), "measures")
        say("Pairs that were never linked", "title")
        say(never_linked_words(backtest))
        as_table("record", lambda: record_table(backtest), "All scores as a table")
    with right:
        say("Do its chances come true?", "title")
        if bands:
            chart(calibration_chart(bands), "calibration", kept.run.name)
            hint(calibration_words(bands))
            as_table("calibration", lambda: calibration_table(bands))
        else:
            say("It gave no fact 5% or more, so there is nothing to chart.")

    def open_window(origin: str) -> None:
        url.change(**dict.fromkeys(OF_ONE_WINDOW), origin=origin, view=None)

    say("Window by window", "title")
    hint("Click a window for its outlook, and what came true.")
    origins = [str(dataset.label(each.window.origin)) for each in backtest.windows]
    table(frame := past_table(dataset, backtest), "windows", origins, open_window, height=480)
    downloads("windows", lambda: frame)


def surprises_view(kept: Outlooks) -> None:
    left, right = st.columns([1, 1.35], gap="medium")
    with left:
        scene = Scene(kept, Sight(choose_window(kept, closed=True)))
        with st.spinner("Looking for surprises"):
            surprises = kept.surprises(scene.sight.origin, _SURPRISES)
        if not (listed := surprises.facts + surprises.absences):
            say("This window has no fact to list.")
            return
        chosen = chosen_fact(kept.dataset, "surprise", listed)
        lists = {"Happened, the least likely first": surprises.facts}
        lists["Did not happen, the likeliest first"] = surprises.absences
        for (title, facts), key in zip(lists.items(), ("unlikely", "absent"), strict=True):
            say(title, "title")
            if facts:
                frame = chances_table(kept.dataset, facts, checked=True).drop(columns="happened")
                facts_list(frame, facts, chosen, "surprise", key, height=235)
            else:
                say("There is none.")
        hint(unforeseeable_words(surprises))
        downloads("surprises", lambda: forecasts_table(kept.dataset, scene.explain(*listed), scene.outlook))
    with right, problems_shown():
        evidence_panel(scene, chosen, what_if=False)


def follow_up_view(kept: Outlooks) -> None:
    if not (fared := kept.follow_up):
        say("Before the latest update, the log was too short for an outlook.")
        return
    say(follow_up_words(kept.dataset, fared), "reading")
    hint("This is the list as it stood before the latest update, set against the facts that the update brought.")
    with st.container(width=760):
        table(frame := chances_table(kept.dataset, fared.forecasts, fared.checked), "fared")
    downloads("last-outlook", lambda: frame)
