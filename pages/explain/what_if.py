"""Switching facts off and adding others. Nothing is retrained or stored."""

from functools import partial

import pandas as pd
import streamlit as st

from core.errors import ChronopathError
from core.graph.facts import Edge, Fact
from core.report.tables import moves_table
from core.report.words import counted, fact_words, rank_words, when

from ..shared import url
from ..shared.components import downloads, search, table
from ..shared.fact_codes import fact_code
from ..shared.text import hint, problems_shown, say
from .asking import time_width
from .scene import TOP, Scene

_FACTS_OFFERED, _OF_A_PATH = 40, 5
_PATH = dict.fromkeys(("path", "edge", "rule"))  # paths are renumbered by any change


def switch(scene: Scene, *facts: Fact) -> None:
    """Off if it is on, and on if it is off. An added fact is taken away again."""
    without, added = list(scene.without), list(scene.added)
    for fact in dict.fromkeys(facts):
        listed = added if fact in added else without
        (listed.remove if fact in listed else listed.append)(fact)
    codes = {"without": list(map(fact_code, without)), "with": list(map(fact_code, added))}
    url.change(**_PATH | codes, answer=scene.dataset.entities[scene.focus.answer.entity])


def banner(scene: Scene) -> None:
    changes = [f"{counted(len(scene.without), 'fact')} switched off"] * bool(scene.without)
    changes += [f"{counted(len(scene.added), 'fact')} added"] * bool(scene.added)
    say(f"What if: {', '.join(changes)}", "note", "content")
    st.button("Restore the facts", type="tertiary", on_click=url.change, kwargs=_PATH | {"without": None, "with": None})


def changed_ranks(scene: Scene) -> list[str]:
    before = {answer.entity: answer for answer in scene.before.answers}
    pairs = ((before[answer.entity], answer) for answer in scene.prediction.answers)
    moves = [0 if old.in_graph or new.in_graph else old.rank - new.rank for old, new in pairs]
    return [f" {'▲' if move > 0 else '▼'}{rank_words(abs(move))}" if move else "" for move in moves]


def what_if_view(scene: Scene) -> None:
    left, right = st.columns([1.25, 1], gap="medium")
    with left:
        _switches(scene)
    with right:
        say("How the answers move", "title")
        moves = moves_table(scene.dataset, scene.before, scene.prediction)
        name = scene.dataset.entities[scene.focus.answer.entity]
        table(moves, "moves", lit=moves.index[moves["answer"] == name].tolist(), height=330)
        downloads("what-if", lambda: moves)
    _adding(scene)


def _switches(scene: Scene) -> None:
    """The facts stay in the order that they had before any change, so none moves from under the pointer."""
    answer = next(each for each in scene.before.answers if each.entity == scene.focus.answer.entity)
    evidence = [edge.fact for path in (*answer.paths, *scene.focus.answer.paths) for edge in path.edges[:_OF_A_PATH]]
    own = [Edge(scene.query.subject, scene.query.relation, answer.entity, scene.query.time).fact] * answer.in_graph
    facts = list(dict.fromkeys([*own, *list(dict.fromkeys(evidence))[:_FACTS_OFFERED], *scene.without, *scene.added]))
    say(f"Facts behind {scene.dataset.entities[answer.entity]}", "title")
    if not facts:
        say("There are none to switch off. Add one below.")
        return
    states = ["☐ off" if fact in scene.without else "☑ added" if fact in scene.added else "☑ on" for fact in facts]
    frame = pd.DataFrame({"switch": states, "fact": [fact_words(scene.dataset, fact) for fact in facts]})
    lit = [row for row, fact in enumerate(facts) if fact in (*scene.without, *scene.added, scene.focus.fact)]
    table(frame, "switches", [list(fact) for fact in facts], lambda fact: switch(scene, Fact(*fact)), lit, height=330)
    hint("Click a fact to switch it off or on. Nothing is retrained or stored.")


def _adding(scene: Scene) -> None:
    dataset, query, state = scene.dataset, scene.query, st.session_state
    view = scene.source.predictor.view(query.time)
    latest = query.time if view.same_time else query.time - 1
    ends = [dataset.entities[query.subject], dataset.entities[scene.focus.answer.entity]]
    suggested = dict(zip(("subject", "object"), ends[::-1] if query.relation % 2 else ends, strict=True))
    draft_key = f"new fact {scene.source.run.name} {query}"
    draft = suggested | {"relation": dataset.relations[query.relation // 2]} | state.setdefault(draft_key, {})
    say("Add a fact", "title")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for part in ("subject", "relation", "object"):
            names = dataset.relations if part == "relation" else dataset.entities
            keep = partial(state[draft_key].__setitem__, part)
            search(f"Its {part}", names, draft[part], f"add {part}", keep, any_text=True)
        time = None
        if dataset.clock:
            before, width = str(dataset.label(query.time - dataset.step)), time_width(dataset)
            time = st.text_input("Its time", before, key=f"{draft_key} time", persist_state="page", width=width)
        adding = st.button("Add", icon=":material/add:")
    if adding:
        with problems_shown():
            fact = scene.source.predictor.dataset.find_fact(draft["subject"], draft["relation"], draft["object"], time)
            if fact.time > latest:
                raise ChronopathError(f"This query sees nothing after {when(dataset, latest)}. Give an earlier time.")
            if view.row_of(fact) is not None or fact in scene.added:
                raise ChronopathError("The query can already see that fact.")
            scene.source.predict(query, TOP, added=(fact,))  # refuses names that are not known yet
            url.change(**_PATH | {"with": [*url.texts("with"), fact_code(fact)]})
            st.rerun()
