"""A run as it learns. It reads the run's folder and nothing else, so closing the tab loses nothing."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.jobs.orders import Order
from core.jobs.worker import launch
from core.report.words import time_words
from core.runs.events import Event
from core.runs.run import ACTIVE, Run, Status

from ..shared import url
from ..shared.opened import opened
from ..shared.runs import screen_for, suits
from ..shared.text import hint, problems_shown, say

_WAITING = {"starting": "Starting", "queued": "Queued: it begins when the runs ahead of it have finished"}
_NO_OUTLOOK = "The run is whole, but its outlook could not be fitted."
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
    progress = run.latest("progress")
    if status != "running" or progress.get("time", 0) < run.latest("started").get("time", 0):  # of earlier work
        progress = Event()
    left = progress.get("seconds_left")
    stage = _WAITING.get(status) or progress.get("stage", "Loading")
    with st.container(gap=None):
        say(stage + ("" if left is None else f": about {time_words(left)} left"))
        st.progress(min(float(progress.get("done", 0)), 1.0))
        if note := run.latest("device").get("note"):
            hint(note)


def _outcome(run: Run, status: Status, row: Any) -> None:
    if status != "finished":
        with row:
            failure = f"This run failed. {run.problem()}"
            say(_HALTED.get(status, failure), "note" if status == "stopped" else "problem")
            if st.button("Resume", type="primary", icon=":material/play_arrow:"):
                launch(run)
                st.rerun()
            if run.config.device.startswith("cuda") and st.button("Resume on the CPU"):
                launch(run, Order(device="cpu"))
                st.rerun()
    else:
        if problem := run.problem():
            undone = "The latest update failed, and the run is as it was before."
            say(f"{_NO_OUTLOOK if run.latest()['kind'] == 'finished' else undone} {problem}", "problem")
        with row:
            say(f"Finished: {run.config.model} on {run.config.data}, seed {run.config.seed}.")
            if suits(run, "missing") and st.button("See what is missing", icon=":material/extension:"):
                url.go("missing", run=run.name)
            if st.button("See why it answers", type="primary", icon=":material/arrow_forward:"):
                url.go(screen_for(run) or "train", run=run.name)
