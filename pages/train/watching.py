"""A run as it learns. It reads the run's folder and nothing else, so closing the tab loses nothing."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.jobs.orders import Order
from core.jobs.worker import launch
from core.report.pictures.training import curve_chart, matrix_chart, run_transfer
from core.report.progress import (
    TWO_RECURRENCIES,
    curves_table,
    gaps_words,
    latest,
    matrix_so_far,
    model_figures,
    planned_snapshots,
    time_words,
    transfer_table,
)
from core.report.tables import matrix_table
from core.report.words import term
from core.runs.run import ACTIVE, Run, Status
from core.tasks.ranking.results import results, stored_transfer

from ..shared import url
from ..shared.components import as_table, chart
from ..shared.opened import opened
from ..shared.text import hint, problems_shown, say

MEANINGS = {
    "mrr": "Mean reciprocal rank on test queries: 1 if the right answer always comes first, 0.5 if always second. "
    "It is a mean over the snapshots' models; under completion, each is tested on all snapshots so far.",
    "recurrency": "The MRR of `recurrency` on the same queries. It repeats what happened lately. It sits each test "
    "once, so it has no FWT or BWT.",
    "hits10": "How often the right answer is among the first ten.",
    "fwt": "Forward transfer: the mean MRR on each snapshot before it was learned.",
    "bwt": "Backward transfer: how the MRR on earlier snapshots has changed since. Below zero is forgetting.",
}
_WAITING = {"starting": "Starting", "queued": "Queued: it begins when the runs ahead of it have finished"}
_HALTED = {
    "stopped": "This run was stopped. It can go on from its last checkpoint.",
    "interrupted": "This run was interrupted: its worker is gone. It can go on from its last checkpoint.",
}


def live(run: Run, draw: Callable[[Run], None] | None = None) -> None:
    """The run's status, and what `draw` makes of it, each second while it is at work."""
    status, frozen = run.status(), False
    row = st.container(horizontal=True, vertical_alignment="center")
    if status in ACTIVE:
        with row.container():
            _progress(run)
        # Streamlit forgets a widget that is not drawn, so the freeze ends with the work, or on leaving the run.
        frozen = bool(draw) and row.toggle("Freeze charts", key=f"freeze {run.name}")
        label = "Stopping" if run.stop_file.exists() else "Stop"
        row.button(label, icon=":material/stop:", on_click=run.request_stop, key=f"stop {run.name}")
    else:
        _outcome(run, status, row)

    @st.fragment(run_every=1 if status in ACTIVE and not frozen else None)
    def charts() -> None:
        with problems_shown():
            if draw:
                draw(opened(run).run)

    charts()


@st.fragment(run_every=1)
def _progress(run: Run) -> None:
    if (status := run.status()) not in ACTIVE:
        st.rerun()
    events = run.events() if status == "running" else []
    progress = latest(events, "progress")
    left = progress.get("seconds_left")
    stage = _WAITING.get(status) or progress.get("stage", "Loading")
    with st.container(gap=None):
        say(stage + ("" if left is None else f": about {time_words(left)} left"))
        st.progress(min(float(progress.get("done", 0)), 1.0))
        if note := latest(events, "device").get("note"):
            hint(note)


def _outcome(run: Run, status: Status, row: Any) -> None:
    if status != "finished":
        with row:
            failure = f"This run failed. {run.problem()}"
            say(_HALTED.get(status, failure), "note" if status == "stopped" else "problem")
            if st.button("Resume", type="primary", icon=":material/play_arrow:"):
                launch(run)
                st.rerun()
    else:
        if problem := run.problem():
            say(f"The latest update failed, and the run is as it was before. {problem}", "problem")
        with row:
            say(f"Finished: {run.config.model} on {run.config.data}, seed {run.config.seed}.")
            if st.button("See why it answers", type="primary", icon=":material/arrow_forward:"):
                url.go("paths" if run.config.entry.static else "explain", run=run.name)


def learning(run: Run) -> None:
    """A temporal run's scores, its transfer, its curves and its matrix."""
    events, protocol, snapshots = run.events(), run.config.protocol, planned_snapshots(run)
    curves, matrix = curves_table(events), matrix_so_far(run, events)
    with st.container():
        _scores(run, snapshots)
        _gaps(run)
    if lifelong := snapshots > 1:
        chart(run_transfer(run, 215), "transfer", run.name)
    left, right = st.columns(2)
    places = [(left, "validation"), (left if lifelong else right, "own figure")]
    for (place, key), figure in zip(places, ["valid_mrr", *model_figures(curves)], strict=False):
        with place:
            chart(curve_chart(curves, figure, snapshots, protocol, 245 if lifelong else 320), key, run.name)
    if lifelong:
        with right:
            chart(matrix_chart(matrix, protocol, height=245 if snapshots <= 6 else 340), "matrix", run.name)
            hint("Down a column: does it forget? Right of the diagonal: how does it do before learning?")
        as_table("transfer", lambda: transfer_table(run), "MRR, FWT and BWT as a table")
        as_table("matrix", lambda: matrix_table(matrix, protocol), "The matrix as a table")
    else:
        hint("FWT and BWT compare snapshots, and this data has only one. Adding new facts makes a second.")
    as_table("curves", lambda: curves, "The curves as a table")


def _scores(run: Run, snapshots: int) -> None:
    figures = results(run)
    scores = figures | {"recurrency": (figures["recurrency"] or {}).get("mrr")}
    for column, key in zip(st.columns(5), list(MEANINGS)[: 5 if snapshots > 1 else 3], strict=False):
        label, value = {"mrr": "Test MRR", "recurrency": "Baseline's MRR"}.get(key, term(key)), scores[key]
        column.metric(label, "–" if value is None else f"{value:{'+' * (key == 'bwt')}z.3f}", help=MEANINGS[key])
    if run.config.model == "recurrency" and scores["mrr"] != scores["recurrency"]:
        hint(TWO_RECURRENCIES)


def _gaps(run: Run) -> None:
    """Why a figure is missing, and the button that fills the matrix."""
    if words := gaps_words(transfer := stored_transfer(run), run.config.protocol):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            hint(words)
            if transfer.missing() and run.status() == "finished" and st.button("Fill the matrix"):
                launch(run, Order(fill=True))
                st.rerun()
