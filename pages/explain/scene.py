"""What the address asks of a run: a query, a what-if and a selection."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core.data.dataset import Dataset
from core.graph.facts import Fact, Query
from core.report.highlight import Highlight
from core.report.history import applicable
from core.report.pictures.vis import Pick
from core.report.words import counted
from core.tasks.ranking.prediction import Prediction

from ..shared import url
from ..shared.fact_codes import linked_facts
from ..shared.opened import Opened
from ..shared.text import problems_shown, say

TOP = 8
SELECTION = ("answer", "path", "edge", "rule", "open", "hop", "state", "move")
_RECORDED_SHOWN = 3


@dataclass(frozen=True)
class Scene:
    source: Opened
    prediction: Prediction
    before: Prediction  # the same answers, and perhaps more, with the facts untouched
    focus: Highlight

    @property
    def dataset(self) -> Dataset:
        return self.source.dataset

    @property
    def query(self) -> Query:
        return self.prediction.query

    @property
    def without(self) -> tuple[Fact, ...]:
        return self.prediction.without

    @property
    def added(self) -> tuple[Fact, ...]:
        return self.prediction.added

    @property
    def is_what_if(self) -> bool:
        return bool(self.without or self.added)

    @property
    def history_tab(self) -> str:
        return "History" if self.dataset.clock else "Facts"

    def select(self, pick: Pick) -> None:
        """A node opens its history; anything else becomes the selection."""
        names = self.dataset.entities
        if "entity" in pick:
            trail = url.texts("open") if url.text("view") == self.history_tab else []
            url.change(view=self.history_tab, open=[*trail, names[pick["entity"]]])
        else:
            within = {part: pick.get(part) for part in ("path", "edge", "rule")}
            url.change(answer=names[pick["answer"]], **within, **({"view": "Look-alikes"} if "alike" in pick else {}))


def query_address(dataset: Dataset, query: Query) -> dict[str, Any]:
    given = "object" if query.relation % 2 else "subject"
    relation = dataset.relations[query.relation // 2]
    return {given: dataset.entities[query.subject], "relation": relation, "time": dataset.label(query.time)}


def read_scene(source: Opened) -> Scene:
    """A query that cannot be asked is an error. Any other part that does not fit is named and left out."""
    predictor, names = source.predictor, source.dataset.entities
    subject, object_ = url.text("subject") or None, url.text("object") or None
    query = predictor.query(url.text("relation"), url.text("time"), subject, object_)
    recorded = tuple(predictor.answers_to_find(query)[:_RECORDED_SHOWN])
    snapshot: int | None = None
    without: tuple[Fact, ...] = ()
    added: tuple[Fact, ...] = ()
    problems = st.container()
    with problems, problems_shown():
        snapshot = source.run.checked_snapshot(url.number("snapshot") - 1) if url.number("snapshot") else None
    with problems, problems_shown():
        off, on = linked_facts(source.dataset, "without"), linked_facts(source.dataset, "with")
        without, added = applicable(predictor.view(query.time), off, on)
        if unfit := len(off + on) - len(without + added):
            where = "at this query's time" if source.dataset.clock else "to the facts that this query sees"
            say(f"The what-if leaves out {counted(unfit, 'change')} that cannot apply {where}.", "note")
    options = {"without": without, "added": added, "snapshot": snapshot}
    prediction = source.predict(query, TOP, explain=recorded, **options)
    chosen = prediction.answers[0].entity
    with problems, problems_shown():
        asked = names.find(url.text("answer"), "entity") if url.text("answer") else chosen
        if all(answer.entity != asked for answer in prediction.answers):
            prediction = source.predict(query, TOP, explain=(*recorded, asked), **options)
        chosen = asked
    focus = Highlight.on(prediction, chosen, *map(url.number, ("path", "edge", "rule")))
    before = prediction
    if without or added:
        before = source.predict(query, TOP, explain=recorded, **options | {"without": (), "added": ()})  # remembered
        if risen := {answer.entity for answer in prediction.answers} - {answer.entity for answer in before.answers}:
            more = source.predict(query, 0, explain=tuple(risen), snapshot=snapshot)
            before = replace(before, answers=before.answers + more.answers)
    return Scene(source, prediction, before, focus)
