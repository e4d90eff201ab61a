"""A list of forecasts, and the evidence for the one that is chosen."""

from collections.abc import Collection, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from core.graph.facts import TIME
from core.report.outlook import shares_table
from core.report.outlook_words import forecast_words, groups_words, outcome_words
from core.report.pictures.neighbours import Neighbours
from core.report.pictures.network import Network
from core.report.pictures.outlook import grounds_network, pair_chart
from core.report.tables import facts_table
from core.tasks.outlook.forecasts import Forecast, Grounds, Triple

from ..shared import url
from ..shared.components import as_table, chart, table
from ..shared.fact_codes import fact_code
from ..shared.network import network
from ..shared.text import hint, say
from .scene import Scene
from .what_if import what_if_view

_SHARES_SHOWN = 3


def facts_list(
    frame: pd.DataFrame, listed: Sequence[Forecast], chosen: Triple, name: str, key: str, height: int
) -> None:
    """A click puts the row's fact in the address, under `name`."""
    lit = [row for row, each in enumerate(listed) if each.triple == chosen]
    table(frame, key, [fact_code(each.triple) for each in listed], lambda fact: url.change(**{name: fact}), lit, height)


def evidence_panel(scene: Scene, fact: Triple, what_if: bool = True) -> None:
    with st.spinner("Gathering the evidence"):
        (grounds,), (before,) = scene.explain(fact), scene.untouched.explain(fact)
    was = before.forecast.probability if scene.sight.is_what_if else None
    say(outcome_words(scene.dataset, grounds.forecast, scene.outlook.checked, was), "reading")
    views = {"Why": partial(_why, scene, grounds), "Network": partial(_network, scene, grounds)}
    url.tabs(views | ({"What if": partial(what_if_view, scene, before)} if what_if else {}), "part")


def _why(scene: Scene, grounds: Grounds) -> None:
    dataset, forecast = scene.dataset, grounds.forecast
    table(shares_table(dataset, grounds, _SHARES_SHOWN), "shares")
    if between := scene.outlook.timeline(forecast.subject, forecast.object):
        figure = pair_chart(dataset, grounds, between, scene.outlook.window)
        chart(figure, "pair", f"{scene.kept.run.name} {scene.sight.origin} {forecast.triple}")
        subject, object_ = dataset.entities[forecast.subject], dataset.entities[forecast.object]
        hint(f"Each mark is a fact: → runs from {subject} to {object_}, and ← the other way. The window is shaded.")
        as_table("timeline", lambda: facts_table(dataset, between[::-1]), "The timeline as a table")
    else:
        say("No fact has linked the two, so they have no timeline.")
    as_table("evidence", lambda: shares_table(dataset, grounds), "Every piece of evidence")
    if any(ground.kind == "group" for ground in grounds.evidence):
        hint(groups_words(dataset))


def _network(scene: Scene, grounds: Grounds) -> None:
    dataset, sight = scene.dataset, scene.sight

    def expand(entity: int, shown: Collection[int], until: int | None) -> Network:
        seen = dataset.facts[dataset.facts[:, TIME] <= sight.origin]
        return Neighbours.by_time(dataset, seen).expand(entity, shown, until)

    network(
        grounds_network(dataset, grounds),
        "grounds",
        f"A network of the evidence for: {forecast_words(dataset, grounds.forecast)}",
        expand=None if sight.is_what_if else expand,
        subject=f"{scene.kept.run.folder} {grounds.forecast.triple}",
        sight=str(sight),
    )
