"""The list of runs: their true status and score, ticking, renaming and deleting."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from core.runs.library import delete_run, rename_run
from core.runs.run import Run
from core.tasks.registry import Overview, describe

from ..shared import url
from ..shared.components import table
from ..shared.text import hint, problems_shown, say

_NO_RUN = "/"  # in the address when nothing is ticked; no run can have this name


def run_list(runs: Sequence[Run], chosen: Sequence[Run], toolbar: Any) -> None:
    ticked, described = [run.name for run in chosen], [describe(run) for run in runs]

    def tick(name: str) -> None:
        url.change(runs=[each for each in ticked if each != name] + [name] * (name not in ticked) or _NO_RUN)

    frame = pd.DataFrame(
        {
            " ": "☑" if run.name in ticked else "☐",
            "run": f"{run.name}\n{_about(each)}",
            "status": each.status,
            "score": each.results and each.results.score,
        }
        for run, each in zip(runs, described, strict=True)
    )
    lit = [row for row, run in enumerate(runs) if run.name in ticked]
    table(frame, "runs", [run.name for run in runs], tick, lit, height=500)
    with st.container():
        hint("Click a run to compare it. The score is the test MRR, or for a path finder the fact MAP.")
        for name in sorted(set(url.texts("runs")) - {_NO_RUN, *(run.name for run in runs)}):
            say(f"There is no run {name!r} here. It may have been deleted.", "problem")
        for each in described:
            if each.problem:
                say(each.problem, "problem")
    if toolbar.button("Rename or delete", icon=":material/edit:"):
        _manage({run.name: run for run in runs}, ticked)


def _about(described: Overview) -> str:
    if not described.results:
        return ""
    config, setting = described.run.config, described.results.setting.removesuffix(" protocol")
    return f"{config.model} on {config.data}, {setting}, seed {config.seed}"


@st.dialog("Rename or delete a run")
def _manage(runs: dict[str, Run], ticked: list[str]) -> None:
    run = runs[st.selectbox("Run", list(runs))]
    with st.form("rename", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name, renaming = st.text_input("New name", run.name).strip(), st.form_submit_button("Rename")
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        sure = st.checkbox("Delete its folder for good", key=f"sure about {run.name}")
        deleting = st.button("Delete", disabled=not sure, icon=":material/delete:")
    with problems_shown():
        others = [each for each in ticked if each != run.name]
        if renaming and name != run.name:
            rename_run(run, name)
            url.change(runs=others + [name] * (run.name in ticked))
            st.rerun()
        if deleting:
            delete_run(run)
            url.change(runs=others)
            st.rerun()
