"""Choosing a horizon, and having the run's worker fit its outlook. None of this needs torch."""

from contextlib import suppress

import streamlit as st

from core.data.dataset import Dataset
from core.graph.clock import SECONDS
from core.jobs.orders import Order
from core.jobs.worker import launch
from core.runs.run import ACTIVE, Run
from core.tasks.outlook.windows import clock_of, default_horizon, parse_horizon, step_of

from ..shared import url
from ..shared.opened import Opened
from ..shared.text import hint, say
from ..train.watching import live

OF_ONE_WINDOW = ("fact", "surprise", "without", "with")
_DAYS, _STEPS = (1, 7, 30), (1, 3, 6)
_STOPPED = "The work was stopped before this outlook was fitted."


def horizon_text(dataset: Dataset, horizon: int) -> str:
    """In words that `parse_horizon` reads."""
    words = (clock := clock_of(dataset)).duration(horizon).replace(",", "")
    return words if words.count(" ") == 1 else f"{horizon} {clock.unit}s"


def choose_horizon(dataset: Dataset) -> int:
    clock, step, usual = clock_of(dataset), step_of(dataset), default_horizon(dataset)
    is_daily = clock.unit in SECONDS and step == 1
    lengths = [days * clock.per_day for days in _DAYS] if is_daily else [steps * step for steps in _STEPS]
    offered = [*(horizon_text(dataset, length) for length in sorted({usual, *lengths})), *url.texts("horizon")]
    st.markdown("Within", width="content")
    chosen = url.choice(
        st.selectbox,
        "Horizon",
        "horizon",
        list(dict.fromkeys(offered)),
        horizon_text(dataset, usual),
        ("origin", *OF_ONE_WINDOW),
        accept_new_options=True,
        label_visibility="collapsed",
        width=130,
    )
    return parse_horizon(chosen, dataset)


def await_fit(source: Opened, horizon: int) -> bool:
    """Whether it is fitted. If not, the worker is asked once; after a stop or a failure, only a button asks again."""
    run, status = source.run, source.run.status()  # before the file is looked for, or a fit could end between the two
    latest = source.dataset.snapshots - 1
    asked: set[tuple[object, ...]] = st.session_state.setdefault("outlooks asked for", set())
    request = run.config.created, latest, horizon
    if run.outlook_file(latest, horizon).exists():
        asked.discard(request)
        return True
    if status in ACTIVE and _is_fitting(run, horizon):
        asked.add(request)
        length = clock_of(source.dataset).duration(horizon)
        say(f"Learning what tends to happen within {length}, and checking that against the past.", "lead")
        live(run)
        hint("This is done once for each horizon, and kept. It goes on if you leave this screen.")
    elif status != "finished":
        doing = "is at work" if status in ACTIVE else "has not finished"
        say(f"This run {doing}. Its outlook follows by itself when it is done.", "lead")
        live(run)
    elif request in asked:
        problem = run.problem()
        say(f"The outlook could not be fitted. {problem}" if problem else _STOPPED, "problem" if problem else "note")
        st.button("Fit it again", type="primary", icon=":material/play_arrow:", on_click=asked.discard, args=[request])
    else:
        launch(run, Order(outlook=horizon))
        asked.add(request)
        st.rerun()
    return False


def _is_fitting(run: Run, horizon: int) -> bool:
    with suppress(OSError):
        return run.horizon_file.read_text() == str(horizon)
    return False
