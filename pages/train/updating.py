"""Adding the next file to a run, and taking it back."""

import pandas as pd
import streamlit as st

from core.jobs.orders import Order, prepare_update
from core.jobs.worker import launch, undo
from core.report.words import counted
from core.runs.run import ACTIVE, Run
from core.tasks.ranking.results import RankingResults

from ..outlook.fitting import horizon_text
from ..shared import url
from ..shared.components import table
from ..shared.opened import close_all
from ..shared.own_files import choose_source, reading_options, remembered, understood
from ..shared.text import hint, problems_shown, say


def update_form(run: Run) -> None:
    if run.status() in ACTIVE:
        say("This run is training. New facts can be added when it has finished.")
        return
    if pending := run.pending():
        say(f"The facts of {pending.report['source']} are not learned yet. They come before any others.", "note")
        with st.container(horizontal=True):
            if st.button("Learn them", type="primary", icon=":material/play_arrow:"):
                _learn(run, None)
            if st.button("Discard them", icon=":material/undo:"):
                undo(run)
                st.rerun()
        return
    fate = "become the next snapshot" if run.dataset.clock else "join the graph, with any new entities and relations"
    say(f"New facts {fate}. The model is first scored on them, and then learns from them.")
    key = f"update {run.name} {run.learned()}"
    if chosen := choose_source(key, "The next file"):
        source, stamp = chosen
        options = reading_options("update")
        with problems_shown():
            addition = remembered("update", (key, stamp, options), lambda: prepare_update(run, source, options))
            report = addition.report
            if st.button(f"Learn {counted(report['facts'], 'new fact')}", type="primary", disabled=not report["facts"]):
                _learn(run, Order(addition))
            new = {key: f"{report.get(key):,}" for key in ("new_entities", "new_relations")}
            period = report["facts"] and "first" in report and f"{report['first']} to {report['last']}"
            understood(report, "update", period=period, already_known=report["known"], **new)
    _earlier_updates(run)


def _learn(run: Run, order: Order | None) -> None:
    close_all()
    launch(run, order)
    url.change(view=None)
    st.rerun()


def _earlier_updates(run: Run) -> None:
    if not (updates := RankingResults(run).updates):
        return
    say("Updates so far", "title")
    rows = [
        {"file": each["source"]}
        | {key: each.get(key) for key in ("first", "last", "facts", "new_entities", "new_relations") if key in each}
        | {"MRR before learning": (each["before"] or {}).get("mrr")}
        for each in updates
    ]
    table(pd.DataFrame(rows), "updates")
    if horizons := run.horizons(run.learned() - 2):
        horizon, view = horizon_text(run.dataset, horizons[0]), "Since the last outlook"
        url.link("outlook", "See how the last outlook fared", run=run.name, horizon=horizon, view=view)
    with st.popover("Undo the latest update", icon=":material/undo:", key=f"undo {run.name} {run.learned()}"):
        facts = f"{counted(updates[-1]['facts'], 'fact')} from {updates[-1]['source']}"
        hint(f"The run loses {facts}, and is again as it was before. Your own file is not touched.")
        if st.button("Take it back"):
            undo(run)
            st.rerun()
