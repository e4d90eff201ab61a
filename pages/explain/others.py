"""The same query put to each snapshot's model, and to another run."""

import pandas as pd
import streamlit as st

from core.report.pictures.comparison import snapshots_chart
from core.report.tables import answers_table, paths_table
from core.runs.library import list_runs
from core.tasks.ranking.prediction import Prediction

from ..shared import url
from ..shared.components import chart, downloads, table
from ..shared.opened import Opened, opened
from ..shared.runs import suits
from ..shared.text import hint, problems_shown, say
from .scene import TOP, Scene, query_address

_FOLLOWED = 4


def snapshots_view(scene: Scene) -> None:
    source, names = scene.source, scene.dataset.entities
    followed = [answer.entity for answer in (scene.focus.answer, *scene.prediction.answers)]
    followed = list(dict.fromkeys(followed))[:_FOLLOWED]
    what_if = {"without": scene.without, "added": scene.added}
    rows, shares, records = [], {}, []
    for snapshot in range(source.run.learned()):
        prediction = source.predict(scene.query, 1, explain=tuple(followed), snapshot=snapshot, **what_if)
        answers = prediction.answers
        records.append(prediction.record.words)
        by_entity = {answer.entity: answer for answer in answers}
        shares[snapshot + 1] = {names[entity]: by_entity[entity].probability for entity in followed}
        mine = by_entity[followed[0]]
        rank = mine.rank if mine.known else None
        rows.append((snapshot + 1, names[answers[0].entity], names[mine.entity], rank, mine.probability))
    own = scene.dataset.snapshot_at(scene.query.time) + 1
    say(f"Every model sees the same facts; only its training differs. The query falls in snapshot {own}.", "reading")
    chart(snapshots_chart(pd.DataFrame(shares).T), "by snapshot", str(scene.query))
    frame = pd.DataFrame(rows, columns=["after snapshot", "its first answer", "selected answer", "rank", "probability"])

    def choose(number: int) -> None:
        url.change(snapshot=number if number < len(rows) else None, path=None)

    table(frame, "snapshot rows", range(1, len(rows) + 1), choose, [scene.prediction.snapshot])
    hint("Click a row to have that model answer in every view.")
    downloads("snapshots", lambda: frame.assign(condition=scene.prediction.condition, record=records))


def two_runs_view(scene: Scene) -> None:
    mine = scene.source.run
    alike = "outlook" if scene.dataset.clock else "missing"  # the screen that takes the same runs
    others = [run for run in list_runs() if suits(run, alike) and run.learned() and run.folder != mine.folder]
    runs = {run.name: run for run in sorted(others, key=lambda run: run.config.data != mine.config.data)}
    if not runs:
        say("There is no other run to ask yet.")
        url.link("train", "Train another model", data=mine.config.data)
        return
    name = url.choice(st.selectbox, "Ask this run too", "other", list(runs), width=320)
    chosen = scene.dataset.entities[scene.focus.answer.entity]
    left, right = st.columns(2, gap="medium")
    with left:
        _side(scene, scene.source, scene.prediction, chosen)
    with right, problems_shown():
        other = opened(runs[name])
        if other.run.config.data != mine.config.data:
            hint(f"{name} learned other data, {other.run.config.data}, so it may not know this query's names.")
        query = other.predictor.query(**query_address(scene.dataset, scene.query))
        explain = (other.dataset.entities.find(chosen, "entity"),)
        _side(scene, other, other.predict(query, TOP, explain=explain), chosen)
        if scene.is_what_if:
            hint("The what-if applies on the left only.")


def _side(scene: Scene, source: Opened, prediction: Prediction, chosen: str) -> None:
    config, key = source.run.config, "left" if source is scene.source else "right"
    say(f"{source.run.name}: {config.model}" + f", {config.protocol} protocol" * config.entry.dated, "title")
    frame = answers_table(source.dataset, prediction)
    row, ids = frame["answer"].tolist().index(chosen), scene.dataset.entities.ids
    picks = [{"answer": ids.get(name, scene.focus.answer.entity)} for name in frame["answer"]]
    table(frame[["rank", "answer", "probability", "recorded"]], f"{key} answers", picks, scene.select, [row])
    hint(prediction.record.words)
    if len(paths := paths_table(source.dataset, [prediction.answers[row]])):
        table(paths[["path", "probability", "confidence"]].head(5), f"{key} paths")
    else:
        hint(f"{chosen}: {prediction.answers[row].why_not}")
    for note in prediction.notes if key == "right" else ():
        say(note, "note")
