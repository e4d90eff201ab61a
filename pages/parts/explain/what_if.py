"""Switching facts off and adding others. Nothing is retrained or stored."""

from functools import partial

import streamlit as st

from core.errors import ChronopathError
from core.graph.facts import Fact
from core.insight.tables import facts_table, moves_table
from core.insight.words import counted, when
from core.runs.prediction import Prediction

from .. import url
from ..components import downloads, search, table
from ..text import hint, problems_shown, say
from .scene import TOP, Scene, fact_code

_FACTS_OFFERED = 40
_PATH = dict.fromkeys(("path", "edge", "rule"))  # paths are renumbered by any change


def switch(scene: Scene, fact: Fact) -> None:
    """Off if it is on, and on if it is off. An added fact is taken away again."""
    name = "with" if fact in scene.added else "without"
    codes, code = url.texts(name), fact_code(fact)
    changed = [each for each in codes if each != code] if code in codes else [*codes, code]
    url.change(**_PATH | {name: changed, "answer": scene.dataset.entities[scene.focus.answer.entity]})


def undo_all() -> None:
    url.change(**_PATH | {"without": None, "with": None})


def banner(scene: Scene) -> None:
    changes = [f"{counted(len(scene.without), 'fact')} switched off"] * bool(scene.without)
    changes += [f"{counted(len(scene.added), 'fact')} added"] * bool(scene.added)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        say(f"What if: {' and '.join(changes)}. Nothing is retrained or stored.", "note")
        st.button("Restore the facts", type="tertiary", icon=":material/undo:", on_click=undo_all)


def _as_it_was(scene: Scene) -> Prediction:
    """The same answers with the facts untouched."""
    if not scene.is_what_if:
        return scene.prediction
    entities = tuple(answer.entity for answer in scene.prediction.answers)
    return scene.source.predict(scene.query, TOP, explain=entities, snapshot=scene.prediction.snapshot)


def changed_ranks(scene: Scene) -> list[str]:
    before = {answer.entity: answer.rank for answer in _as_it_was(scene).answers}
    moves = [before[answer.entity] - answer.rank for answer in scene.prediction.answers]
    return [f" {'▲' if move > 0 else '▼'}{abs(move):,g}" if move else "" for move in moves]


def what_if_view(scene: Scene) -> None:
    before = _as_it_was(scene)
    left, right = st.columns([1.25, 1], gap="medium")
    with left:
        _switches(scene, before)
    with right:
        say("How the answers move", "title")
        moves = moves_table(scene.dataset, before, scene.prediction)
        name = scene.dataset.entities[scene.focus.answer.entity]
        table(moves, "moves", lit=moves.index[moves["answer"] == name].tolist(), height=330)
        downloads("what-if", lambda: moves)
    _adding(scene)


def _switches(scene: Scene, before: Prediction) -> None:
    """The facts stay in the order that they had before any change, so none moves from under the pointer."""
    answer = next(each for each in before.answers if each.entity == scene.focus.answer.entity)
    evidence = [edge.fact for each in (answer, scene.focus.answer) for path in each.paths for edge in path.edges]
    facts = list(dict.fromkeys([*list(dict.fromkeys(evidence))[:_FACTS_OFFERED], *scene.without, *scene.added]))
    say(f"Facts behind {scene.dataset.entities[answer.entity]}", "title")
    if not facts:
        say("There are none to switch off. Add one below.")
        return
    frame = facts_table(scene.dataset, facts)
    states = ["☐ off" if fact in scene.without else "☑ added" if fact in scene.added else "☑ on" for fact in facts]
    frame.insert(0, "switch", states)
    lit = [row for row, fact in enumerate(facts) if fact in (*scene.without, *scene.added, scene.focus.fact)]
    table(frame, "switches", [list(fact) for fact in facts], lambda fact: switch(scene, Fact(*fact)), lit, height=330)
    hint("Click a fact to switch it off or on.")


def _adding(scene: Scene) -> None:
    dataset, query, state = scene.dataset, scene.query, st.session_state
    view = scene.source.predictor.view(query.time)
    latest = query.time if view.same_time else query.time - 1
    ends = [dataset.entities[query.subject], dataset.entities[scene.focus.answer.entity]]
    suggested = dict(zip(("subject", "object"), ends[::-1] if query.relation % 2 else ends, strict=True))
    draft_key = f"new fact {scene.source.run.name} {query}"
    draft = suggested | {"relation": dataset.relations[query.relation // 2]} | state.setdefault(draft_key, {})
    say("Add a fact", "title")
    *boxes, moment, button = st.columns([3, 3, 3, 2, 1.3], vertical_alignment="bottom")
    for box, part in zip(boxes, ("subject", "relation", "object"), strict=True):
        with box:
            names = dataset.relations if part == "relation" else dataset.entities
            search(f"Its {part}", names, draft[part], f"add {part}", partial(state[draft_key].__setitem__, part))
    time = moment.text_input("Its time", str(dataset.label(query.time - dataset.step)))
    if button.button("Add", icon=":material/add:", width="stretch"):
        with problems_shown():
            fact = scene.source.predictor.fact(draft["subject"], draft["relation"], draft["object"], time)
            if fact.time > latest:
                raise ChronopathError(f"This query sees nothing after {when(dataset, latest)}. Give an earlier time.")
            if view.row_of(fact) is not None or fact in scene.added:
                raise ChronopathError("The query can already see that fact.")
            scene.source.predict(query, TOP, added=(fact,))  # refuses names that are not known yet
            url.change(**_PATH | {"with": [*url.texts("with"), fact_code(fact)]})
            st.rerun()
