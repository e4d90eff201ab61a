"""The lesson's step on graphs without dates: TMAPath's agent before, between and after its two phases."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from core.data.catalogue import load_dataset
from core.graph.facts import Fact
from core.report.findings import options_table, step_words
from core.report.pictures.findings import options_chart
from core.report.words import fact_words, percent
from core.runs.library import list_runs
from core.runs.run import Run

from ..shared import url
from ..shared.components import as_table, chart, table
from ..shared.opened import opened
from ..shared.runs import screen_for, start
from ..shared.text import hint, say
from .training import finished
from .world import try_this

if TYPE_CHECKING:
    from core.tasks.pairs.stages import Stage

DATA, TASK, STEPS = "demo-static", "thanks", 4
SETTINGS = {"tasks": TASK, "dimension": 64, "hidden": 64, "vector_epochs": 20, "updates": 30, "rounds": 10}
_STAGES = ("Untrained", "Pretrained", "Transferred and fine-tuned")


@lru_cache(2)
def _stages(folder: Path, started: float) -> tuple[Fact, "list[Stage]"]:
    from core.tasks.pairs.stages import stages_of  # loads torch

    source = opened(Run(folder))
    return stages_of(source.run, source.dataset.relations.ids[TASK], STEPS)


def _suits(run: Run) -> bool:
    """One that learns the lesson's task in both phases."""
    if screen_for(run) != "paths" or (run.config.data, run.config.model) != (DATA, "tmapath"):
        return False
    settings = run.config.settings
    return bool(settings["pretrain"] and settings["finetune"] and TASK in (settings["tasks"] or TASK))


def finding(words: Any, stage: Any) -> None:
    with words:
        st.markdown(
            "Most graphs have no dates. **TMAPath** is told both ends of a fact, and looks for another way between "
            "them. At each step it picks a relation, and loses the step if its entity has none such.\n\n"
            "**Pretraining** rewards single steps that lead anywhere. **Transfer** copies those weights into the real "
            "task, where only arriving is rewarded."
        )
    with stage:
        runs = list(filter(_suits, list_runs()))
        run = finished(runs, "tmapath", DATA, lambda: start(load_dataset(DATA), "tmapath", settings=SETTINGS))
        if not run:
            return
        with st.spinner("Loading the model"):
            fact, stages = _stages(run.folder, run.config_file.stat().st_mtime)
    dataset = opened(run).dataset
    with words:
        try_this("Take the agent through its stages, and watch its values. Then follow its walk.")
        chosen = url.choice(st.radio, "The agent", "stage", range(3), format_func=_STAGES.__getitem__, resets=["move"])
        now = stages[chosen]
        move = url.choice(st.segmented_control, "Step of its walk", "move", range(1, len(now.walk) + 1), required=True)
    with stage:
        say(
            f"{_STAGES[chosen]}, {percent(now.valid_steps)} of its steps lead somewhere, and "
            f"{percent(now.success_rate)} of its walks arrive within {STEPS} steps.",
            "reading",
        )
        rows = [(name, each.valid_steps, each.success_rate) for name, each in zip(_STAGES, stages, strict=True)]
        frame = pd.DataFrame(rows, columns=[f"on held-out facts of “{TASK}”", "valid_steps", "success_rate"])
        table(frame, "stages", lit=[chosen])
        step = now.walk[move - 1]
        ending = "arrives" if now.walk[-1].reached == fact.object else "does not arrive"
        say(f"For “{fact_words(dataset, fact)}”, this walk {ending}. Step {move}: {step_words(dataset, step)}", "note")
        chart(options_chart(dataset, step, "Q-value"), "lesson values", f"{chosen} {move}")
        hint(
            "Orange is the move that it drew, favouring high values. A hatched one leads nowhere. "
            "This fact is the trained agent's best case, and each walk is the one of 50 that did best."
        )
        as_table("choices", lambda: options_table(dataset, step, "Q-value"))
