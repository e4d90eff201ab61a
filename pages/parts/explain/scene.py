"""What the address asks of a run: a query, a what-if and a selection."""

from dataclasses import dataclass, replace
from typing import Any

from core.data.dataset import Dataset
from core.errors import ChronopathError
from core.graph.facts import Fact, Query
from core.graph.index import MAX_TIME
from core.insight.focus import Focus, Pick
from core.runs.prediction import Prediction

from .. import url
from ..opened import Opened

TOP = 8
SELECTION = ("answer", "path", "edge", "rule", "open", "hop", "state", "move")
_RECORDED_SHOWN = 3


@dataclass(frozen=True)
class Scene:
    source: Opened
    prediction: Prediction
    before: Prediction  # the same answers, and perhaps more, with the facts untouched
    focus: Focus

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

    def select(self, pick: Pick) -> None:
        """A node opens its history; anything else becomes the selection."""
        names = self.dataset.entities
        if "entity" in pick:
            trail = url.texts("open") if url.text("view") == "History" else []
            url.change(view="History", open=[*trail, names[pick["entity"]]])
        else:
            url.change(**dict.fromkeys(("path", "edge", "rule")) | pick | {"answer": names[pick["answer"]]})


def query_address(dataset: Dataset, query: Query) -> dict[str, Any]:
    given = "object" if query.relation % 2 else "subject"
    relation = dataset.relations[query.relation // 2]
    return {given: dataset.entities[query.subject], "relation": relation, "time": dataset.label(query.time)}


def read_scene(source: Opened) -> Scene:
    predictor, names = source.predictor, source.dataset.entities
    subject, object_ = url.text("subject") or None, url.text("object") or None
    query = predictor.query(url.text("relation"), url.text("time"), subject, object_)
    without, added = _facts(source.dataset, "without"), _facts(source.dataset, "with")
    snapshot = url.number("snapshot") - 1 if url.number("snapshot") else None
    options = {"without": without, "added": added, "snapshot": snapshot}
    recorded = tuple(sorted(predictor.recorded_answers(query))[:_RECORDED_SHOWN])
    prediction = source.predict(query, TOP, explain=recorded, **options)
    chosen = names.find(url.text("answer"), "entity") if url.text("answer") else prediction.answers[0].entity
    if all(answer.entity != chosen for answer in prediction.answers):
        prediction = source.predict(query, TOP, explain=(*recorded, chosen), **options)
    focus = Focus.on(prediction, chosen, *map(url.number, ("path", "edge", "rule")))
    before = prediction
    if without or added:
        before = source.predict(query, TOP, explain=recorded, **options | {"without": (), "added": ()})  # remembered
        if risen := {answer.entity for answer in prediction.answers} - {answer.entity for answer in before.answers}:
            more = source.predict(query, 0, explain=tuple(risen), snapshot=snapshot)
            before = replace(before, answers=before.answers + more.answers)
    return Scene(source, prediction, before, focus)


def fact_code(fact: Fact) -> str:
    return ".".join(map(str, fact))


def _facts(dataset: Dataset, name: str) -> tuple[Fact, ...]:
    limits = len(dataset.entities), len(dataset.relations), len(dataset.entities)
    try:
        facts = tuple(Fact(*map(int, code.split("."))) for code in url.texts(name))
        if all(0 <= n < limit and abs(f.time) < MAX_TIME for f in facts for n, limit in zip(f, limits, strict=False)):
            return facts
    except (ValueError, TypeError):
        pass
    raise ChronopathError("The what-if in this link does not fit this run.")
