"""Choosing a run, and starting one."""

from contextlib import suppress
from typing import Any

import streamlit as st

from core.data.catalogue import load_dataset
from core.data.dataset import Dataset
from core.errors import ChronopathError
from core.jobs.request import configure
from core.jobs.worker import start_run
from core.runs.library import list_runs, renamed_to, runs_folder
from core.runs.run import ACTIVE, Run
from core.tasks.registry import task_of

from . import url
from .opened import Opened, opened
from .text import say

STATIC_DEMO_TASKS = ("boycotts", "signs a treaty with", "thanks")  # all of them would take over a minute
_SCREENS = {"ranking": "explain", "pairs": "paths"}  # for each kind of question
_BY_DATES = {"outlook": True, "missing": False}  # these take the runs of Explain that have dates, or that have none
_NEEDS = {
    "outlook": "An outlook needs a run on facts that have dates. Without them, Missing lists what a graph may lack.",
    "missing": "It needs a pathsum run on facts without dates. For dated facts, see Outlook.",
    "paths": "It needs a path finder, such as tmapath, which is given both ends. Explain shows that run's own paths.",
    "explain": "A path finder has to be given both ends of a fact. Ask that run on Paths.",
}
_UNDATED_DEMOS = {"paths": "tmapath", "missing": "pathsum"}
_USUAL_NAME = 32  # letters
_QUERY = ("subject", "object", "relation", "time", "source", "target")


def screen_for(run: Run) -> str | None:
    """The one where it is questioned; None if it cannot be read."""
    with suppress(ChronopathError):
        return _SCREENS[run.config.entry.task]
    return None


def suits(run: Run, screen: str) -> bool:
    if screen in _BY_DATES:
        return screen_for(run) == "explain" and run.config.entry.dated == _BY_DATES[screen]
    return screen_for(run) == screen


def choose_run(screen: str | None = None, ready: bool = True) -> Run | None:
    """The run in the address, else the one last looked at, else the newest; None if none suits the `screen`."""
    asked = url.text("run")
    fit = {run.name: run for run in list_runs() if not screen or suits(run, screen)}
    fit = {name: run for name, run in fit.items() if not ready or _is_ready(run, named=name == asked)}
    if asked and asked not in fit:
        st.session_state["missing run"] = asked, screen
        url.keep_only(*url.FORM)
    if not fit:
        in_hand = st.session_state.get("run in hand")
        if screen and not asked and any(run.name == in_hand and not suits(run, screen) for run in list_runs()):
            st.session_state["missing run"] = in_hand, screen
        return None
    name = next(name for name in (asked, st.session_state.get("run in hand"), *fit) if name in fit)
    st.session_state["run in hand"] = name
    url.change(run=name)

    def switch(to: str) -> None:
        same_facts = screen_for(fit[to]) and screen_for(fit[name]) and fit[to].config.data == fit[name].config.data
        url.keep_only("view", *url.FORM, *_QUERY * bool(same_facts), run=to)

    width = 60 + 7 * max(len(name), min(max(map(len, fit)), _USUAL_NAME))  # pixels
    url.choice(st.selectbox, "Run", "run", list(fit), on_pick=switch, width=width, label_visibility="collapsed")
    return fit[name]


def _is_ready(run: Run, named: bool) -> bool:
    """One that the address names is opened anyway, to say what it lacks."""
    with suppress(ChronopathError):
        return task_of(run).is_ready() or named
    return False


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
    if "missing run" not in st.session_state:
        return
    name, screen = st.session_state.pop("missing run")
    words = f"There is no run {name!r} here. It may have been deleted."
    for run in list_runs():
        if run.name == name:
            try:
                words = f"This screen is not for {name}, a run of {run.config.entry.name}. {_NEEDS.get(screen, '')}"
            except ChronopathError as error:
                words = str(error)
    say(words, "problem")


def header(question: str) -> Any:
    """The screen's question, and room on its right for the choice of run."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.title(question, anchor=False)
    return row


def run_to_ask(row: Any, purpose: str, screen: str | None = None) -> Opened:
    """The run chosen in the header's `row`. If none suits the `screen`, that says its `purpose` and ends."""
    with row:
        run = choose_run(screen)
    with st.container():
        report_missing_run()
    if run is None:
        nothing_yet(purpose, screen or "explain")
        st.stop()
    return opened(run)


def start(dataset: Dataset, model: str | None = None, **options: Any) -> Run:
    """A second click finds the first one's run at work, and starts no other."""
    return start_run(*configure(dataset, model, **options))


def start_demo(screen: str = "explain") -> None:
    """A run that this screen can show."""
    dataset = load_dataset("demo-static" if screen in _UNDATED_DEMOS else "demo")
    settings = {"tasks": ",".join(STATIC_DEMO_TASKS)} if screen == "paths" else {}
    url.go("train", data=dataset.name, run=start(dataset, _UNDATED_DEMOS.get(screen), settings=settings).name)


def nothing_yet(purpose: str, screen: str = "explain") -> None:
    """An empty screen says what it is for, and offers the way to fill it."""
    say(purpose, "lead")
    if waiting := [run for run in list_runs() if suits(run, screen) and run.status() in ACTIVE]:
        say("A run is training. It appears here when it has something to show.")
        url.link("train", "Watch it learn", run=waiting[0].name)
    else:
        demo = "The demo is a small invented world; it trains in about half a minute."
        say(f"No run has learned what this screen shows yet. {demo}")
        if st.button("Train the demo", type="primary", icon=":material/play_arrow:"):
            start_demo(screen)
