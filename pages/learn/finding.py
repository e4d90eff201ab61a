"""The lesson's step on graphs without dates: TMAPath's agent before, between and after its two phases."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from core.data.catalogue import load_dataset
from core.graph.facts import Fact
from core.report.findings import options_table, step_words
from core.report.pictures.findings import options_chart, phase_chart
from core.report.words import fact_words, percent
from core.runs.library import list_runs
from core.runs.run import Run
from core.tasks.pairs.results import PairResults

from ..shared import url
from ..shared.components import as_table, chart, table
from ..shared.opened import opened
from ..shared.runs import screen_for, start
from ..shared.text import hint, say
from .training import finished
from .world import try_this

if TYPE_CHECKING:
    from core.tasks.pairs.stages import Stage

DATA, STEPS = "demo-static", 4
SETTINGS = {"tasks": "thanks", "dimension": 64, "hidden": 64, "vector_epochs": 20, "updates": 30, "rounds": 10}
_STAGES = ("Untrained", "Pretrained", "Transferred and fine-tuned")


@lru_cache(2)
def _stages(folder: Path, started: float) -> tuple[Fact, "list[Stage]"]:
    from core.tasks.pairs.stages import stages_of  # loads torch

    source = opened(Run(folder))
    (fact,) = source.explorer.examples(source.explorer.tasks()[0], 1)
    return fact, stages_of(source.run, fact, STEPS)


def _suits(run: Run) -> bool:
    """One with both phases."""
    if screen_for(run) != "paths" or (run.config.data, run.config.model) != (DATA, "tmapath"):
        return False
    return bool(run.config.settings["pretrain"] and run.config.settings["finetune"])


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
        left, right = st.columns(2, gap="medium", vertical_alignment="center")
        with left:
            epochs = PairResults(run).phase_table("source")
            chart(phase_chart(epochs, "valid_steps", "Pretraining: share of valid steps", 200), "lesson pretraining")
        with right:
            rows = [(name, each.valid_steps, each.success_rate) for name, each in zip(_STAGES, stages, strict=True)]
            table(pd.DataFrame(rows, columns=["agent", "valid_steps", "success_rate"]), "stages", lit=[chosen])
            hint(f"On held-out facts of “{dataset.relations[fact.relation]}”.")
        step = now.walk[move - 1]
        say(f"Another way for: {fact_words(dataset, fact)}", "title")
        say(f"Step {move}. {step_words(dataset, step)}")
        chart(options_chart(dataset, step, "Q-value"), "lesson values", f"{chosen} {move}")
        hint("Orange is the move that it drew, favouring high values. A hatched one leads nowhere.")
        as_table("choices", lambda: options_table(dataset, step, "Q-value"))
