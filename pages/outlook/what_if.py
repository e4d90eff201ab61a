"""Leaving facts out and adding others. Nothing is fitted again or stored."""

from functools import partial

import pandas as pd
import streamlit as st

from core.errors import ChronopathError
from core.graph.facts import Fact
from core.report.words import counted, fact_words
from core.tasks.outlook.forecasts import Grounds, Triple

from ..explain.asking import time_width
from ..shared import url
from ..shared.components import search, table
from ..shared.fact_codes import fact_code
from ..shared.text import hint, problems_shown, say
from .scene import PARTS, Scene

_FACTS_OFFERED, _OF_A_GROUND = 40, 6


def banner(scene: Scene) -> None:
    if scene.sight.is_what_if:
        say(f"What if: {counted(len(scene.sight.without + scene.sight.added), 'change')}", "note", "content")
        st.button("Restore the facts", type="tertiary", on_click=url.change, kwargs={"without": None, "with": None})


def what_if_view(scene: Scene, before: Grounds) -> None:
    """The facts stay in the order that they had before any change, so none moves from under the pointer."""
    (_, without, added), chosen = scene.sight, before.forecast.triple
    evidence = list(dict.fromkeys(fact for ground in before.evidence for fact in ground.facts[:_OF_A_GROUND]))
    if facts := list(dict.fromkeys([*added, *evidence[:_FACTS_OFFERED], *without])):
        hint("The latest facts of its evidence. Click one to switch it off or on. Nothing is fitted again or stored.")
        states = ["☐ off" if fact in without else "☑ added" if fact in added else "☑ on" for fact in facts]
        frame = pd.DataFrame({"switch": states, "fact": [fact_words(scene.dataset, fact) for fact in facts]})
        lit = [row for row, fact in enumerate(facts) if fact in without + added]
        table(frame, "switches", list(map(list, facts)), lambda fact: _switch(scene, chosen, Fact(*fact)), lit, 215)
    else:
        say("No fact is evidence for it, so there is none to switch off. Add one.")
    _adding(scene, chosen)


def _switch(scene: Scene, chosen: Triple, fact: Fact) -> None:
    """Off if it is on, and on if it is off. An added fact is taken away again."""
    name, facts = ("with", scene.sight.added) if fact in scene.sight.added else ("without", scene.sight.without)
    url.change(**{name: sorted(map(fact_code, set(facts) ^ {fact})), "fact": fact_code(chosen)})


def _adding(scene: Scene, chosen: Triple) -> None:
    dataset, origin = scene.dataset, scene.sight.origin
    key = f"new fact {scene.kept.run.name} {origin} {chosen}"
    typed: dict[str, str] = st.session_state.setdefault(key, {})
    kinds = dataset.entities, dataset.relations, dataset.entities
    draft = [typed.get(part, names[number]) for part, names, number in zip(PARTS, kinds, chosen, strict=True)]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for part, names, name in zip(PARTS, kinds, draft, strict=True):
            if len(names) > 1:
                search(f"Add: {part}", names, name, f"add {part}", partial(typed.__setitem__, part), any_text=True)
        time = st.text_input("Its time", str(dataset.label(origin)), key=f"{key} time", width=time_width(dataset) - 35)
        adding = st.button("Add", icon=":material/add:")
    if adding:
        with problems_shown():
            fact = dataset.find_fact(draft[0], draft[1], draft[2], time)
            scene.outlook.edited(added=[fact])  # refuses one from after the origin
            if fact in scene.sight.without:
                _switch(scene, chosen, fact)
            elif fact in scene.outlook.timeline(fact.subject, fact.object):
                raise ChronopathError("The outlook can already see that fact.")
            else:
                url.change(**{"with": [*url.texts("with"), fact_code(fact)], "fact": fact_code(chosen)})
            st.rerun()
