"""A path finder as it learns: both phases, each agent's success, and the tasks finished so far."""

import streamlit as st

from core.report.pictures.findings import phase_chart
from core.report.words import term
from core.runs.run import Run
from core.tasks.pairs.results import PairResults

from ..shared import url
from ..shared.components import as_table, chart, downloads, table
from ..shared.text import hint

MEANINGS = {
    "success_rate": "The share of held-out pairs that one walk connects. Chance is a random walker's.",
    "fact_map": "How well true facts are ranked above false ones: mean average precision.",
    "link_mrr": "The mean reciprocal rank of the true entity among ten false ones.",
    "mrr": "The mean reciprocal rank of the true entity among all entities, on the test facts of every relation.",
}
_FIRST_PHASES = (  # the first that the model has is shown
    ("source", "valid_steps", "Phase 1, pretraining: share of valid steps"),
    ("imitation", "loss", "Phase 1, imitating a search: loss"),
    ("vectors", "loss", "Learning entity vectors: loss"),
    ("judge", "loss", "Learning the vectors that judge a tail: loss"),
)


def learning(run: Run) -> None:
    results = PairResults(run)
    ranked = results.figures["mrr"] is not None  # such a model does not walk
    for column, key in zip(st.columns(3), list(MEANINGS)[ranked:], strict=False):
        value, chance = results.figures[key], results.baseline.get(key)
        shown = "–" if value is None else f"{value:.3f}" + ("" if chance is None else f" (chance {chance:.3f})")
        column.metric(term(key), shown, help=MEANINGS[key])
    tasks = list(dict.fromkeys(event["task"] for event in run.events() if event.get("task")))
    task = url.text("task") if url.text("task") in tasks else next(reversed(tasks), None)
    left, right = st.columns(2)
    if begun := [(phase, *rest) for phase, *rest in _FIRST_PHASES if len(results.phase_table(phase, task))]:
        phase, figure, title = begun[0]
        first = results.phase_table(phase, task)
        with left:
            chart(phase_chart(first, figure, title), "first phase", f"{run.name} {phase}")
            as_table("first-phase", lambda: first)
    if len(second := results.phase_table("target", task)):
        with right:
            title = f"Phase 2, {task}: each agent's success"
            chart(phase_chart(second, "agents", title), "agents", f"{run.name} {task}")
            as_table("agents", lambda: second)
    if results.relations:
        frame = results.tables()["tasks"]
        lit = frame.index[frame["task"] == task].tolist()
        table(frame, "tasks", frame["task"].tolist(), lambda name: url.change(task=name), lit)
        hint(f"{results.caption} Click a task for its curves.")
        downloads("tasks", lambda: frame)
