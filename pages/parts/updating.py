"""Adding the next file to a run, and filling the cells that updates leave empty."""

import pandas as pd
import streamlit as st

from core.insight.words import counted
from core.runs.results import missing_cells, results
from core.runs.run import ACTIVE, Run
from core.runs.update import Order, prepare_update
from core.runs.worker import launch

from . import url
from .components import table
from .opened import close_all
from .own_files import choose_source, reading_options, remembered, understood
from .text import hint, problems_shown, say


def update_form(run: Run) -> None:
    if run.status() in ACTIVE:
        say("This run is training. New facts can be added when it has finished.")
        return
    say("New facts become the next snapshot. The model is first scored on them, and then learns from them.")
    key = f"update {run.name} {run.learned()}"
    if chosen := choose_source(key, "The next file"):
        source, stamp = chosen
        with st.expander("How to read it"):
            options = reading_options("update")
        with problems_shown():
            addition = remembered("update", (key, stamp, options), lambda: prepare_update(run, source, options))
            report = addition.report
            if st.button(f"Learn {counted(report['facts'], 'new fact')}", type="primary", disabled=not report["facts"]):
                close_all()
                launch(run, Order(addition))
                url.change(view=None)
                st.rerun()
            new = {key: f"{report[key]:,}" for key in ("new_entities", "new_relations")}
            period = report["facts"] and f"{report['first']} to {report['last']}"
            understood(report, "update", period=period, already_known=report["known"], **new)
    _earlier_updates(run)


def _earlier_updates(run: Run) -> None:
    if not (updates := results(run)["updates"]):
        return
    say("Updates so far", "title")
    rows = [
        {"file": each["source"]}
        | {key: each[key] for key in ("first", "last", "facts", "new_entities", "new_relations")}
        | {"MRR before learning": (each["before"] or {}).get("mrr")}
        for each in updates
    ]
    table(pd.DataFrame(rows), "updates")


def offer_to_fill(run: Run) -> None:
    if run.status() == "finished" and (cells := missing_cells(run)):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            hint(f"Updates skip the older test sets to stay quick, so BWT waits for {counted(len(cells), 'cell')}.")
            if st.button("Fill the matrix"):
                launch(run, Order(fill=True))
                st.rerun()
