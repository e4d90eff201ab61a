"""Putting a query: by hand, or from the examples."""

from datetime import date, timedelta
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.data.dataset import Dataset
from core.errors import ChronopathError
from core.graph.facts import TIME
from core.insight.starters import MISSES, Starter
from core.insight.words import question

from .. import url
from ..components import search, table
from ..opened import Opened
from .scene import SELECTION, query_address

_OF_ONE_QUERY = (*SELECTION, "without", "with")
_EPOCH, _MARGIN_DAYS = date(1970, 1, 1), 3650


def ask(**changes: Any) -> None:
    """A new query lets go of the old one's selection and what-if."""
    url.change(**dict.fromkeys(_OF_ONE_QUERY) | changes)


def ask_starter(dataset: Dataset, kind: str, starter: Starter) -> None:
    answer = None if kind == MISSES else dataset.entities[starter.answer]
    ask(**{"subject": None, "object": None} | query_address(dataset, starter.query), answer=answer)


def examples(source: Opened) -> None:
    menu = st.popover("Examples", icon=":material/lightbulb:", key="examples", on_change="rerun")
    if not menu.open:
        return
    dataset = source.dataset
    listed = [(kind, starter) for kind, starters in source.starters.items() for starter in starters]
    rows = [(kind, question(dataset, starter.query), dataset.entities[starter.answer]) for kind, starter in listed]

    def choose(row: int) -> None:
        ask_starter(dataset, *listed[row])
        st.session_state["examples"] = False

    with menu, st.container(width=660):
        frame = pd.DataFrame(rows, columns=["kind", "query", "recorded answer"])
        table(frame, "starters", range(len(rows)), choose, height=440)


def query_bar(dataset: Dataset) -> None:
    """It reads as the fact does, with a blank for the end that is asked for."""
    asks_subject = bool(url.text("object"))
    given, blank = ("object", "subject") if asks_subject else ("subject", "object")
    if asks_subject:
        gap, verb, named, moment = st.columns([1.5, 4, 3.5, 1.8], vertical_alignment="bottom")
    else:
        named, verb, gap, moment = st.columns([3.5, 4, 1.5, 1.8], vertical_alignment="bottom")
    with named:
        search(given.title(), dataset.entities, url.text(given), "ask entity", lambda name: ask(**{given: name}))
    with verb:
        search("Relation", dataset.relations, url.text("relation"), "ask relation", lambda name: ask(relation=name))
    gap.button(
        "Who?" if asks_subject else "Whom?",
        icon=":material/swap_horiz:",
        help=f"Ask for the {given} instead",
        width="stretch",
        on_click=partial(ask, **{given: None, blank: url.text(given)}),
    )
    with moment:
        _time_box(dataset)


def _time_box(dataset: Dataset) -> None:
    assert dataset.clock
    try:
        day = _EPOCH + timedelta(dataset.clock.parse(url.text("time"))) if dataset.clock.unit == "day" else None
        ends = dataset.starts[0] - _MARGIN_DAYS, int(dataset.facts[-1, TIME]) + _MARGIN_DAYS
        first, last = (_EPOCH + timedelta(end) for end in ends)
    except (ChronopathError, OverflowError):
        day = None
    if day:
        limits: dict[str, Any] = {"min_value": min(first, day), "max_value": max(last, day)}
        st.date_input("When", format="YYYY-MM-DD", **limits, **url.tie("time", day, _OF_ONE_QUERY))
    else:
        st.text_input("When", **url.tie("time", url.text("time"), _OF_ONE_QUERY))
