"""The list of runs: their true status and score, ticking, renaming and deleting."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from core.runs.library import delete_run, rename_run
from core.runs.overview import describe
from core.runs.run import Run

from . import url
from .components import table
from .text import hint, problems_shown, say

_NO_RUN = "/"  # in the address when nothing is ticked; no run can have this name


def run_list(runs: Sequence[Run], chosen: Sequence[Run], toolbar: Any) -> None:
    ticked, described = [run.name for run in chosen], [describe(run) for run in runs]

    def tick(name: str) -> None:
        url.change(runs=[each for each in ticked if each != name] + [name] * (name not in ticked) or _NO_RUN)

    frame = pd.DataFrame(
        {
            "compare": "☑" if run.name in ticked else "☐",
            "run": run.name,
            **{key: each.get(key) for key in ("status", "model", "data")},
            "protocol": each.get("protocol") if "success_rate" not in each else "static",
            "seed": str(each.get("seed", "")),
            "score": each.get("score"),
            "baseline": (each.get("recurrency") or {}).get("mrr") or (each.get("chance") or {}).get("fact_map"),
        }
        for run, each in zip(runs, described, strict=True)
    )
    lit = [row for row, run in enumerate(runs) if run.name in ticked]
    table(frame, "runs", [run.name for run in runs], tick, lit, height=170)
    with st.container():
        hint("Click a run to compare it. The score is the test MRR beside recurrency's, or the fact MAP beside chance.")
        for each in described:
            if "problem" in each:
                say(each["problem"], "problem")
    if toolbar.button("Rename or delete", icon=":material/edit:"):
        _manage({run.name: run for run in runs}, ticked)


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
