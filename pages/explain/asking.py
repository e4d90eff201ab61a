"""Putting a query: by hand, or from the examples."""

from contextlib import suppress
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from core.data.dataset import Dataset
from core.errors import ChronopathError
from core.graph.facts import TIME
from core.report.words import question

from ..shared import url
from ..shared.components import search, table
from ..shared.opened import Opened
from .scene import SELECTION, query_address
from .starters import MISSES, MISSING, Starter

_OF_ONE_QUERY = (*SELECTION, "without", "with")
_MARGIN_DAYS, _BLANK_WIDTH = 3650, 120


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
        frame = pd.DataFrame(
            rows, columns=["kind", "query", "likely answer" if MISSING in source.starters else "recorded answer"]
        )
        table(frame, "starters", range(len(rows)), choose, height=440)


def query_bar(dataset: Dataset) -> None:
    """It reads as the fact does, with a blank for the end that is asked for."""
    asks_subject = bool(url.text("object"))
    given, blank = ("object", "subject") if asks_subject else ("subject", "object")
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    widths: list[Any] = [_BLANK_WIDTH, "stretch", "stretch"]
    first, verb, last = (bar.container(width=width) for width in widths[:: 1 if asks_subject else -1])
    gap, named = (first, last) if asks_subject else (last, first)
    with named:
        search(given.title(), dataset.entities, url.text(given), "ask entity", lambda name: ask(**{given: name}))
    with verb:
        search("Relation", dataset.relations, url.text("relation"), "ask relation", lambda name: ask(relation=name))

    def swap() -> None:
        url.take_input()
        ask(**{given: None, blank: url.text(given)})

    label, about = "Who?" if asks_subject else "Whom?", f"Ask for the {given} instead"
    gap.button(label, icon=":material/swap_horiz:", help=about, width="stretch", on_click=swap)
    if dataset.clock:
        with bar.container(width=time_width(dataset)):
            _time_box(dataset)


def time_width(dataset: Dataset) -> int:
    """Pixels for a box that shows a whole time, down to its seconds if it has them."""
    return max(150, 40 + 8 * len(str(dataset.label(dataset.next_time))))


def _time_box(dataset: Dataset) -> None:
    """A calendar for data in days. Any other time, and one that cannot be read, is a text."""
    assert dataset.clock
    if dataset.clock.unit == "day":
        with suppress(ChronopathError, ValueError):
            asked = dataset.clock.parse(url.text("time"))
            times = asked, dataset.starts[0] - _MARGIN_DAYS, int(dataset.facts[-1, TIME]) + _MARGIN_DAYS
            days = [date.fromisoformat(str(dataset.label(time))) for time in times]
            limits: dict[str, Any] = {"min_value": min(days), "max_value": max(days)}
            st.date_input("When", format="YYYY-MM-DD", **limits, **url.tie("time", days[0], _OF_ONE_QUERY))
            return
    st.text_input("When", **url.tie("time", url.text("time"), _OF_ONE_QUERY))
