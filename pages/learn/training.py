"""The runs that the lesson looks into are trained on request."""

from collections.abc import Callable, Sequence

import streamlit as st

from core.runs.run import ACTIVE, Run

from ..shared.text import hint
from ..train.watching import live


def finished(runs: Sequence[Run], model: str, key: str, start: Callable[[], Run]) -> Run | None:
    """A finished one of the runs; or else its progress, or the button that starts it."""
    if done := [run for run in runs if run.status() == "finished"]:
        return done[0]
    if active := [run for run in runs if run.status() in ACTIVE]:
        live(active[0])
    elif st.button(f"Train {model} on the demo", key=f"train {model} {key}", icon=":material/play_arrow:"):
        start()
        st.rerun()
    else:
        hint("It takes about half a minute.")
    return None
