"""Choosing a run, and starting one."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.data.catalogue import load_dataset
from core.data.dataset import Dataset
from core.errors import ChronopathError
from core.jobs.worker import start_run
from core.runs.config import configure
from core.runs.library import list_runs, renamed_to, runs_folder
from core.runs.run import ACTIVE, Run

from . import url
from .text import say

STATIC_DEMO_TASKS = ("boycotts", "signs a treaty with", "thanks")  # all of them would take over a minute
_USUAL_NAME = 32  # letters
_QUERY = ("subject", "object", "relation", "time", "source", "target")


def is_readable(run: Run) -> bool:
    try:
        return bool(run.config.entry)
    except ChronopathError:
        return False


def is_temporal(run: Run) -> bool:
    return is_readable(run) and not run.config.entry.static


def is_static(run: Run) -> bool:
    return is_readable(run) and run.config.entry.static


def choose_run(suits: Callable[[Run], bool], learned: bool = True) -> Run | None:
    """The run in the address, else the one last looked at, else the newest; None if none suits the screen."""
    runs, asked = {run.name: run for run in list_runs()}, url.text("run")
    fit = {name: run for name, run in runs.items() if suits(run) and (name == asked or not learned or run.learned())}
    if asked and asked not in fit:
        st.session_state["missing run"] = asked
        url.keep_only(*url.FORM)
    if not fit:
        return None
    name = next(name for name in (asked, st.session_state.get("run in hand"), *fit) if name in fit)
    st.session_state["run in hand"] = name
    url.change(run=name)

    def switch(to: str) -> None:
        same_facts = is_readable(fit[to]) and is_readable(fit[name]) and fit[to].config.data == fit[name].config.data
        url.keep_only("view", *url.FORM, *_QUERY * same_facts, run=to)

    width = 60 + 7 * max(len(name), min(max(map(len, fit)), _USUAL_NAME))  # pixels
    url.choice(st.selectbox, "Run", "run", list(fit), on_pick=switch, width=width, label_visibility="collapsed")
    return fit[name]


def follow_renamings() -> None:
    """A link made before a run was renamed still opens it."""
    url.change(**{parameter: list(map(_name_now, url.texts(parameter))) for parameter in url.RUNS})
    if in_hand := st.session_state.get("run in hand"):
        st.session_state["run in hand"] = _name_now(in_hand)


def _name_now(name: str) -> str:
    now = renamed_to(name)
    return now if now and not (runs_folder() / name).exists() else name


def report_missing_run() -> None:
    """Says why a link did not open the run that it names."""
    if not (name := st.session_state.pop("missing run", None)):
        return
    words = f"There is no run {name!r} here. It may have been deleted."
    for run in list_runs():
        if run.name == name:
            try:
                words = f"This screen is not for {run.config.entry.name} runs, such as {name}."
            except ChronopathError as error:
                words = str(error)
    say(words, "problem")


def header(question: str) -> Any:
    """The screen's question, and room on its right for the choice of run."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.title(question, anchor=False)
    return row


def start(dataset: Dataset, model: str | None = None, **options: Any) -> Run:
    """A second click finds the first one's run at work, and starts no other."""
    return start_run(*configure(dataset, model, **options))


def start_demo(static: bool = False) -> None:
    dataset = load_dataset("demo-static" if static else "demo")
    settings = {"tasks": ",".join(STATIC_DEMO_TASKS)} if static else {}
    url.go("train", data=dataset.name, run=start(dataset, settings=settings).name)


def nothing_yet(purpose: str, static: bool = False) -> None:
    """An empty screen says what it is for, and offers the way to fill it."""
    say(purpose, "lead")
    if waiting := [run for run in list_runs() if is_static(run) == static and run.status() in ACTIVE]:
        say("A run is training. It appears here when it has something to show.")
        url.link("train", "Watch it learn", run=waiting[0].name)
    else:
        kind = "a graph without dates" if static else "dated facts"
        say(f"There is no run on {kind} yet. The demo is a small invented world; it trains in about half a minute.")
        if st.button("Train the demo", type="primary", icon=":material/play_arrow:"):
            start_demo(static)
