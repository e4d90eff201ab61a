"""A run as it learns. It reads the run's folder and nothing else, so closing the tab loses nothing."""

from collections.abc import Callable, Sequence

import streamlit as st

from core.drawing.training import curve_chart, matrix_chart
from core.insight.progress import curves_table, latest, model_figures, time_words, transfer_so_far
from core.insight.tables import matrix_table
from core.insight.words import term
from core.runs.events import Event
from core.runs.results import results
from core.runs.run import ACTIVE, Run
from core.runs.worker import launch

from . import url
from .components import as_table, chart
from .opened import opened
from .text import hint, problems_shown, say

MEANINGS = {
    "mrr": "Mean reciprocal rank on test queries: 1 if the right answer always comes first, 0.5 if always second.",
    "recurrency": "The baseline's MRR on the same queries. It repeats what happened lately.",
    "hits10": "How often the right answer is among the first ten.",
    "fwt": "Forward transfer: the MRR on each snapshot before it was learned.",
    "bwt": "Backward transfer: how the MRR on earlier snapshots has changed since. Below zero is forgetting.",
}
_WAITING = {"starting": "Starting", "queued": "Queued: it begins when the runs ahead of it have finished"}
_HALTED = {
    "stopped": "This run was stopped. It can go on from its last checkpoint.",
    "interrupted": "This run was interrupted: its worker is gone. It can go on from its last checkpoint.",
}


def live(run: Run, draw: Callable[[Run, Sequence[Event]], None] | None = None) -> None:
    """The run's status, and what `draw` makes of its events, each second while it is at work."""
    was_active = run.status() in ACTIVE

    @st.fragment(run_every=1 if was_active and not st.session_state.get("paused") else None)
    def refresh() -> None:
        if was_active and run.status() not in ACTIVE:
            st.rerun()
        with problems_shown():
            events = run.events()
            with st.container():
                _status(run, events)
            if draw:
                draw(opened(run).run, events)

    refresh()


def _status(run: Run, events: Sequence[Event]) -> None:
    status = run.status()
    row = st.container(horizontal=True, vertical_alignment="center")
    if status in ACTIVE:
        progress = latest(events, "progress") if status == "running" else {}
        left = progress.get("seconds_left")
        stage = _WAITING.get(status) or progress.get("stage", "Loading")
        with row.container(gap=None):
            say(stage + ("" if left is None else f": about {time_words(left)} left"))
            st.progress(min(float(progress.get("done", 0)), 1.0))
        paused = st.session_state.get("paused", False)
        if row.button("Unfreeze charts" if paused else "Freeze charts", type="tertiary", key=f"freeze {run.name}"):
            st.session_state["paused"] = not paused
            st.rerun()
        label = "Stopping" if run.stop_file.exists() else "Stop"
        row.button(label, icon=":material/stop:", on_click=run.request_stop, key=f"stop {run.name}")
    elif status != "finished":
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


def learning(run: Run, events: Sequence[Event]) -> None:
    """A temporal run's scores, curves and matrix."""
    curves, transfer, figures = curves_table(events), transfer_so_far(run, events), results(run)
    protocol, snapshots = run.config.protocol, transfer.snapshots
    scores = {"mrr": figures["mrr"], "recurrency": (figures["recurrency"] or {}).get("mrr")}
    scores["hits10"] = figures["hits10"]
    if snapshots > 1:
        scores |= {"fwt": transfer.fwt(), "bwt": figures["bwt"]}
    for column, (key, value) in zip(st.columns(5), scores.items(), strict=False):
        label = {"mrr": "Test MRR", "recurrency": "Recurrency's MRR"}.get(key, term(key))
        column.metric(label, "–" if value is None else f"{value:{'+' * (key == 'bwt')}.3f}", help=MEANINGS[key])
    left, right = st.columns(2)
    with left:
        own = model_figures(curves)[:1]
        chart(curve_chart(curves, "valid_mrr", snapshots, protocol, 195 if own else 390), "validation", run.name)
        for figure in own:
            chart(curve_chart(curves, figure, snapshots, protocol, 195), "own figure", run.name)
    with right:
        chart(matrix_chart(transfer.matrix(), protocol, height=350), "matrix", run.name)
        if snapshots > 1:
            hint("Down a column: does it forget? Right of the diagonal: how does it do before learning?")
    as_table("curves", lambda: curves, "The curves as a table")
    as_table("matrix", lambda: matrix_table(transfer.matrix(), protocol), "The matrix as a table")
